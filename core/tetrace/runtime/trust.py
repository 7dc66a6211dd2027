"""How far a game can be trusted. This alone decides `exact`.

A doubt about one game, whether it arises in play or comes with its movie, is an event of the kind
"warning", and sets the state's `warned`. A doubt about its rules is the caveat.
"""

from tetrace.engine.contract.schema import SCORING, TIMING
from tetrace.engine.parts.ledger import Entry
from tetrace.runtime.setup import Setup


def caveat(setup: Setup) -> str | None:
    """One line for rules that rest on an assumption, or that no recording shows."""
    variant = setup.variant
    # What is assumed of the randomizer is moot where the pieces are supplied.
    assumed = variant.caveat(*((TIMING, SCORING) if "pieces" in setup.supplied else ()))
    if assumed or not variant.frame_exact:
        return assumed
    for name, rule in variant.machine.schema.items():
        value = None if rule.recorded else variant.stored.get(name)
        if value is not None and rule.kind and value != rule.kind.parse(name, rule.default):
            return f"No recording of {variant.id} shows the setting {name}"
    return None


def exact_rules(setup: Setup) -> bool:
    """Whether a game of this set-up is exact for as long as it raises no warning."""
    return setup.variant.frame_exact and caveat(setup) is None


def doubts(setup: Setup, warnings: list[Entry], row: int | None = None) -> list[str]:
    """What limits the trust in a game with these warnings, or up to `row`: a line a cause."""
    first = [entry for entry in warnings if entry.frame == warnings[0].frame]
    lines = [
        f"not certain from frame {entry.frame:,} on: {entry.reason}"
        for entry in first
        if row is None or entry.frame <= row
    ]
    return lines + list(filter(None, [caveat(setup)]))

"""The verdict on a claimed score, over all the levels and line counts that it leaves open."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import islice
from typing import Any, NamedTuple

from tetrace import variants
from tetrace.engine.contract.traits import NO_LIMIT, Loophole
from tetrace.errors import require_int
from tetrace.tools.calculator import calculator
from tetrace.tools.calculator.events import spell_run
from tetrace.tools.possible.case import Case
from tetrace.tools.possible.routes import CELLS, Routes
from tetrace.tools.possible.scorer import MAX_SCORE, Scorer

POSSIBLE, IMPOSSIBLE, UNDECIDED = "possible", "impossible", "undecided"
MAX_LINES = 5000  # the calculator takes no more pieces than that needs in the widest field

USUAL_LEVELS = 30  # tried when no level is given; higher ones only if the score needs them
MOST_LEVELS = 256
MOST_OPEN_LINES = 2000  # tried when no line count is given
_USUAL_LINES = 300
_MOST_EVENTS = 32_000  # scored from one level; past that, only some states are kept
_SHARING = 8
_MOST_EDGES = 400_000  # on all the levels together: a few seconds' work
_MOST_EXAMPLES_SOUGHT = 40
_WIDEST_STEP = 12  # the most lines that one clear counts for

_ASSUMPTIONS = (
    "One game, from a score of 0, in which nothing is left over from an interrupted game.",
    "The score and the lines were read at the same moment, with every clear paid.",
    "Any order of clears and any length of drop can be played. Only the count of cells is "
    "checked, so the bounds may be wider than real play, and an example may have no board.",
)


class Fit(NamedTuple):
    """The line counts with which ordinary clears and drops may give a score from one level.

    Attributes:
        level: The starting level.
        fewest_lines: With fewer, they cannot.
        most_lines: Nor with more; None if no end was found.
    """

    level: int
    fewest_lines: int
    most_lines: int | None


@dataclass(frozen=True)
class Possibility:
    """What `tetrace.possible` found.

    Attributes:
        lines: As given. If it was not, those of the example, or None.
        level: The starting level as given. If it was not, that of the example, or the first.
        verdict: "possible", "impossible" or "undecided".
        reason: Why, in words.
        least: No game with the lines and level that were given scores less, short of `exceptions`.
        greatest: Nor more; None if no bound is known.
        events: If it is possible, an example, for `tetrace.score`.
        exceptions: The ways in which a real game can pass those bounds.
        assumptions: What the verdict rests on.
        fits: Each starting level that is not ruled out, with its line counts.
    """

    variant: str
    score: int
    lines: int | None
    level: int
    verdict: str
    reason: str
    least: int
    greatest: int | None
    events: tuple[str, ...]
    exceptions: tuple[str, ...]
    assumptions: tuple[str, ...]
    fits: tuple[Fit, ...] = ()

    def __repr__(self) -> str:
        return f"<Possibility {self.variant}: {self.score:,} is {self.verdict}: {self.reason}>"


class _Level(NamedTuple):
    """What was found from one starting level.

    Attributes:
        cases: One for each line count that was tried.
        fitting: Those from the first that fits to the last.
        closed: Whether no other line count can fit.
    """

    cases: list[Case]
    fitting: list[Case]
    closed: bool

    @property
    def fit(self) -> Fit:
        first, last = self.fitting[0], self.fitting[-1]
        return Fit(first.level, first.lines, last.lines if self.closed else None)


def _with_lines(scorer: Scorer, level: int, score: int, lines: int, events: int) -> _Level:
    start = scorer.begin(level)
    overshot = 0 < start.s.lines < lines < start.s.lines + CELLS  # the last clear passed the goal
    lines = int(start.s.lines) if overshot else lines
    case = Case(Routes(scorer, start, events // max(lines, 1)), score, lines)
    return _Level([case], [case] if case.fits else [], True)


def _with_any_lines(scorer: Scorer, level: int, score: int, events: int) -> _Level:
    routes, cases = Routes(scorer, scorer.begin(level), events // _USUAL_LINES), []
    closed, beyond = False, 0
    for lines in range(MOST_OPEN_LINES + 1):
        cases.append(case := Case(routes, score, lines))
        if case.goal.edges:
            beyond = beyond + 1 if case.too_many_lines else 0
        closed = routes.ended or beyond >= _WIDEST_STEP or bool(case.flat_refusal([]))
        if closed or (case.at_cap and case.fits) or routes.size > _MOST_EDGES // 4:
            break
    near = [each for each in cases if not each.too_few_lines and not each.too_many_lines]
    first = next((number for number, case in enumerate(near) if case.fits), len(near))
    last = next((case for case in reversed(near[first:]) if case.fits), None)
    return _Level(cases, near[first : near.index(last) + 1] if last else [], closed)


def _survey(
    scorer: Scorer, score: int, lines: int | None, level: int | None
) -> tuple[list[_Level], bool]:
    """The levels in rising order, and whether all that could matter were tried."""
    found: list[_Level] = []
    r, size = scorer.rules, 0
    levels = range(r.lowest_level, r.highest_level + 1) if level is None else [level]
    # Where anything can be gained there is little to prove, so many levels share the work.
    unbounded = any(each.gain >= NO_LIMIT for each in scorer.hints.loopholes)
    events = _MOST_EVENTS // (_SHARING if unbounded and len(levels) > 1 else 1)
    for each in levels[:MOST_LEVELS]:
        if size > _MOST_EDGES:
            return found, False
        if lines is None:
            found.append(_with_any_lines(scorer, each, score, events))
        else:
            found.append(_with_lines(scorer, each, score, lines, events))
        last = found[-1].cases[-1]
        size += last.routes.size
        if last.flat_refusal(last.loopholes):
            break
        if len(found) >= USUAL_LEVELS and (
            any(f.fitting for f in found) or last.too_many_lines or not last.goal.edges
        ):
            break
    return found, True


def _likely_cases(found: list[_Level]) -> Iterator[Case]:
    """Where to look for an example. Few lines make a short one; more leave more ways."""
    for _, fitting, _ in found:
        places = (len(fitting) * eighths // 8 for eighths in (1, 4, 7, 0, 2, 6))
        yield from (fitting[place] for place in dict.fromkeys(places) if fitting)


def _refutation(case: Case, loopholes: list[Loophole]) -> str | None:
    if case.ruled_out and not loopholes:
        return (
            f"no order of clears gives it, with any drops of {case.most_pieces:,} pieces or fewer"
        )
    return case.refutation(loopholes)


def _disproof(found: list[_Level], ordinary: bool) -> str | None:
    """Why the score cannot be had on any of the levels; by `ordinary` play, or by any."""
    reasons = []
    for cases, _, closed in found:
        ways = [] if ordinary else cases[-1].loopholes
        if reason := cases[-1].flat_refusal(ways):
            return reason
        wraps = cases[0].scorer.wraps_after and not ordinary
        # More lines than were tried pay too much, unless some of their points can be lost.
        if not closed or (len(cases) > 1 and (wraps or any(way.loss for way in ways))):
            return None
        for case in cases:
            if not (reason := _refutation(case, [] if ordinary else case.loopholes)):
                return None
        reasons.append(reason if len(cases) == 1 else "no number of lines gives it")
    if len(set(reasons)) == 1:
        return reasons[0]
    first, last = found[0].cases[0].level, found[-1].cases[0].level
    between = "; and no level between gives it" if len(found) > 2 else ""
    return f"from level {first}, {reasons[0]}; from level {last}, {reasons[-1]}{between}"


def _without_example(found: list[_Level], complete: bool) -> tuple[str, str]:
    """The verdict and its reason."""
    if complete and (reason := _disproof(found, ordinary=False)):
        return IMPOSSIBLE, reason
    loopholes = found[0].cases[-1].loopholes
    if complete and loopholes and _disproof(found, ordinary=True):
        ways = "; or by ".join(each.text for each in loopholes)
        reason = f"ordinary clears and drops do not give it, but it might be explained by {ways}"
        return UNDECIDED, reason
    return UNDECIDED, "no example was found, and no proof that there is none"


def _bounds(found: list[_Level], lines: int | None) -> tuple[int, int | None]:
    if lines is None:
        return 0, found[0].cases[0].scorer.cap
    lows, highs = zip(*(each.cases[0].bounds() for each in found), strict=True)
    return min(lows), None if None in highs else max(highs)


def _limits(found: list[_Level], lines: int | None, level: int | None) -> Iterator[str]:
    """What was assumed in place of the figures that were not given."""
    first, last = found[0].cases[-1], found[-1].cases[-1]
    if level is None and first.level != last.level:
        levels = f"from {first.level} to {last.level}"
        yield f"The game began on a level {levels}, though its menu may offer fewer."
    if lines is None or level is None:
        if ways := "; ".join(each.text for each in last.loopholes):
            yield f"The ranges are for ordinary clears and drops, and leave out: {ways}."
        if not all(each.cases[-1].whole for each in found):
            yield "Only some orders of clears were tried, so the ranges may be wider."


def possible(
    variant: variants.Name,
    score: int,
    lines: int | None = None,
    *,
    level: int | None = None,
    settings: Mapping[str, Any] | None = None,
    **switches: Any,
) -> Possibility:
    """Judge a claimed score, and find the levels and line counts that fit it.

    Args:
        variant: An id, an alias or the path of a .toml file.
        score: As the game showed it.
        lines: As the game counted them, if that is known. Where its count runs down or starts
            again: those cleared.
        level: The level that the game started on, if that is known.
        settings: The variant's switches, such as `{"score_cap": False}`.
        switches: The same, as keywords.
    """
    rules = variants.find(variant, variants.merged(settings, switches))
    scorer, score = Scorer(rules, level), require_int("score", score, 0, MAX_SCORE)
    if lines is not None:
        lines = require_int("lines", lines, 0, MAX_LINES)
    elif scorer.hints.score_is_lines and score <= MAX_LINES:
        lines = score
    found, complete = _survey(scorer, score, lines, level)

    shown, events, caveat = found[0].cases[-1], None, rules.caveat("scoring")
    for case in islice(_likely_cases(found), _MOST_EXAMPLES_SOUGHT):
        if (moves := case.example()) is not None:
            shown, events = case, spell_run(moves)
            caveat = calculator.score(rules, events, level=case.level).caveat
            break
    if events is None:
        verdict, reason = _without_example(found, complete)
    else:
        verdict, reason = POSSIBLE, "the calculator confirms these events"
    least, greatest = _bounds(found, lines)
    # An unlimited gain is no exception, since the bounds allow for it.
    exceptions = (each for each in shown.loopholes if each.gain < NO_LIMIT)
    return Possibility(
        variant=rules.id,
        score=score,
        lines=shown.lines if lines is None and events is not None else lines,
        level=shown.level,
        verdict=verdict,
        reason=reason,
        least=least,
        greatest=greatest,
        events=events or (),
        exceptions=tuple(each.text for each in exceptions),
        assumptions=(*_ASSUMPTIONS, *_limits(found, lines, level), *filter(None, [caveat])),
        fits=tuple(each.fit for each in found if not all(c.ruled_out for c in each.fitting)),
    )

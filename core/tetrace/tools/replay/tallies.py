"""Folding a tally, which pays a few points on each of hundreds of frames, into one entry."""

from collections.abc import Iterable

from tetrace.engine.parts.ledger import Entry


def fold_tallies(events: Iterable[Entry]) -> list[Entry]:
    """The events, with the payments of each tally as one, on the frame of the last.

    A tally empties the bank, or pays the bonus of a game that has been won.
    """
    folded: list[Entry] = []
    tally: list[Entry] = []
    won, end = False, 0  # `end` is the place in `folded` of the tally's latest payment

    def close() -> None:
        if tally:
            folded.insert(end, _total(tally))
            tally.clear()

    for entry in events:
        instalment = entry.points == -entry.banked or (won and not entry.quirk)
        if entry.points > 0 and instalment:
            tally.append(entry)
            end = len(folded)
            continue
        if entry.points or entry.banked or entry.kind not in ("warning", "max-out"):
            close()
        folded.append(entry)
        won = entry.kind == "won" or (won and entry.kind != "start")
    close()
    return folded


def _total(payments: list[Entry]) -> Entry:
    first, last = payments[0], payments[-1]
    if len(payments) == 1:
        return last
    name = "tally" if first.banked else first.reason
    return last._replace(
        reason=f"{name}, in {len(payments):,} steps from frame {first.frame:,}",
        points=sum(entry.points for entry in payments),
        banked=sum(entry.banked for entry in payments),
    )

"""The page of quirks, made by demonstrating them."""

import textwrap

from tetrace.formats.typed import spell_buttons
from tetrace.tools.quirks.quirks import BASES, Quirk, quirks, spell

_INTRODUCTION = """\
# Quirks

<!-- Made from research/quirks/quirks.toml by `python golden/regenerate.py`. Do not edit it. -->

`tetrace quirks` demonstrates {count} bugs and oddities. Each is played frame by frame from a
prepared position, beside a contrast: the same play with the quirk switched off, in a sibling game,
or with its trigger removed. A quirk is *reproduced* when every play gives its expected result; if
one does not, the exit status is 1. A name in a replay's summary or a ledger can be looked up here.
Nothing is compiled, so all of them take a few seconds.

```console
$ tetrace quirks
$ tetrace quirks bcd-soft-drop --movie bcd.csv -o bcd.png
$ tetrace replay bcd.csv --ledger
```

`--movie` saves the first play, `-o` a picture of the position before and after each play, and
`--set` changes a rule of the first play.

```python
import tetrace

(quirk,) = tetrace.quirks("award-overflow")
assert quirk.reproduced and quirk.plays[0].game.score == 464
assert not tetrace.quirks("award-overflow", award_wrap=0)[0].reproduced
```

| Basis | The first play's expected result is |
|---|---|
{bases}

A contrast's expected result is worked out from the rule. The recordings are under
`golden/recorded/`. In a game that is not frame-exact, the frames on which things happen are not
those of the original. In the buttons, `.` is an idle frame, `T` is Start, `S` is Select and `*`
repeats. In the results, `blocks` counts the locked cells, and other names are columns of a trace.

| Name | Shown in | What happens |
|---|---|---|
{index}
"""


def _fill(text: str) -> str:
    return textwrap.fill(text, 100, break_long_words=False, break_on_hyphens=False)


def _section(quirk: Quirk) -> str:
    rows = [
        f"| {play.label} | `{play.game.variant.id}`"
        + "".join(f" `{name}={value!r}`" for name, value in play.movie.settings.items())
        + f" | `{spell_buttons(play.movie.buttons)}` | {spell(play.expected)} |"
        for play in quirk.plays
    ]
    table = ["| Play | Rules | Buttons | Result |", "|---|---|---|---|", *rows]
    parts = [f"## {quirk.name}", _fill(f"**{quirk.title}.** {quirk.what}")]
    parts += [_fill(f"Why: {quirk.why}"), "\n".join(table)]
    parts.append(_fill(f"Basis: {quirk.basis}. Evidence: {'; '.join(quirk.sources)}"))
    return "\n\n".join(parts) + "\n"


def page() -> str:
    """The page, as Markdown."""
    found = quirks()
    bases = "\n".join(f"| {name} | {meaning} |" for name, meaning in BASES.items())
    index = "\n".join(f"| [{q.name}](#{q.name}) | `{q.variant}` | {q.title} |" for q in found)
    introduction = _INTRODUCTION.format(count=len(found), bases=bases, index=index)
    return "\n".join([introduction, *map(_section, found)])

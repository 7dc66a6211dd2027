"""Tables for notebooks: what a result's `_repr_html_` returns."""

import html
import itertools
from collections.abc import Iterable, Sequence

MOST_ROWS = 60  # a notebook's cell is no place for more


def spell_cell(cell: object) -> str:
    """A table's cell as text. Ints get thousands commas."""
    return f"{cell:,}" if type(cell) is int else str(cell)


def html_table(
    caption: str,
    headings: Sequence[str],
    rows: Iterable[Sequence[object]],
    notes: Iterable[str] = (),
) -> str:
    """A table of at most `MOST_ROWS` rows, in which all text stays text.

    A heading that starts with `>` is aligned right. `notes`, such as doubts, go underneath.
    """
    sides = ["right" if heading.startswith(">") else "left" for heading in headings]

    def line(tag: str, cells: Iterable[object]) -> str:
        texts = (html.escape(spell_cell(cell)) for cell in cells)
        aligned = zip(sides, texts, strict=True)
        return "".join(f'<{tag} style="text-align:{side}">{text}</{tag}>' for side, text in aligned)

    remaining = iter(rows)
    body = "".join(f"<tr>{line('td', row)}</tr>" for row in itertools.islice(remaining, MOST_ROWS))
    more = sum(1 for _ in remaining)
    under = [f"and {more:,} more"] * bool(more) + list(notes)
    # Jupyter would read what stands between two dollar signs as TeX.
    return (
        f'<div class="tex2jax_ignore mathjax_ignore">'
        f"<table><caption>{html.escape(caption)}</caption>"
        f"<thead><tr>{line('th', (heading.lstrip('>') for heading in headings))}</tr></thead>"
        f"<tbody>{body}</tbody></table>"
        f"{''.join(f'<p>{html.escape(note)}</p>' for note in under)}</div>"
    )

"""Showing how far a long run has come."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager

Progress = bool | Callable[[float], None]  # True for a bar, or a function of the share that is done


@contextmanager
def reporting(progress: Progress, label: str) -> Iterator[Callable[[float], None]]:
    """A function to tell the share that is done. The bar is on standard error, and then wiped."""
    if callable(progress):
        yield progress
    elif not progress:
        yield lambda share: None
    else:
        from rich import console
        from rich import progress as bars

        shown = console.Console(file=sys.stderr)
        with bars.Progress(console=shown, transient=True, disable=not shown.is_interactive) as bar:
            task = bar.add_task(label, total=1.0)
            yield lambda share: bar.update(task, completed=share)

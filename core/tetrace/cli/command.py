"""The classes through which typer runs the commands."""

from typing import Any

from typer.core import TyperCommand, TyperGroup


def _plain_help(parameters: list[Any]) -> list[Any]:
    """typer would show Python's types, and `--json <bool>` reads as if it took a value."""
    for parameter in parameters:
        if getattr(parameter, "is_flag", False):
            parameter.metavar = ""
    return parameters


class Group(TyperGroup):
    """`tetrace` itself."""

    def get_params(self, ctx: Any) -> list[Any]:
        return _plain_help(super().get_params(ctx))


class Command(TyperCommand):
    """Any command whose module does not name a subclass as its `COMMAND_CLASS`."""

    def get_params(self, ctx: Any) -> list[Any]:
        return _plain_help(super().get_params(ctx))

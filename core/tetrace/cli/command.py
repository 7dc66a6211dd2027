"""The classes through which typer runs the commands."""

from typing import Any

from typer.core import TyperCommand, TyperGroup

from tetrace.files import one_job, will_write

OUTPUT = "OUT"  # the metavar of every parameter that names a file to write begins with this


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

    def invoke(self, ctx: Any) -> Any:
        """Run it as one job, whose outputs are checked before any work."""
        outputs = [each.name for each in self.params if str(each.metavar).startswith(OUTPUT)]
        with one_job():
            will_write(*map(ctx.params.get, outputs), printing=True)
            return super().invoke(ctx)

    def get_params(self, ctx: Any) -> list[Any]:
        return _plain_help(super().get_params(ctx))

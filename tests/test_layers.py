"""Imports point one way."""

import ast

from support import ROOT

PACKAGE = ROOT / "core" / "tetrace"
# Each may import itself and those after it.
LAYERS = [
    *("__main__", "__init__", "cli", "gym", "research", "formats", "batch", "devices", "players"),
    *("game", "saves", "opening", "render", "variants", "engine", "progress", "files", "errors"),
]
HOMES = {"numba": {"engine", "devices"}, "PIL": {"render"}, "typer": {"cli"}}


def imports(path):
    """What the module imports when it runs, so not what it names for type checking only."""
    tree = ast.parse(path.read_text(encoding="utf-8"))
    tree.body = [node for node in tree.body if "TYPE_CHECKING:" not in ast.unparse(node)[:20]]
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            yield from (alias.name.split(".") for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield from ([*node.module.split("."), alias.name] for alias in node.names)


def test_imports_point_one_way():
    wrong = []
    for path in PACKAGE.rglob("*.py"):
        own = path.relative_to(PACKAGE).with_suffix("").parts
        for name in imports(path):
            upward = name[0] == "tetrace" and LAYERS.index(name[1]) < LAYERS.index(own[0])
            astray = own[0] not in HOMES.get(name[0], own)
            one_machine = name[:3] == ["tetrace", "engine", "machines"] and len(name) > 3
            if upward or astray or (one_machine and own[:3] != tuple(name[1:4])):
                wrong.append(f"{'/'.join(own)} imports {'.'.join(name)}")
    assert not wrong

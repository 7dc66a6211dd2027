"""Imports point one way, and the inside of a game is reached through `runtime/` alone."""

import ast

import tetrace
from support import ROOT

PACKAGE = ROOT / "core" / "tetrace"
# Each may import itself and those after it.
LAYERS = [
    *("__main__", "__init__", "cli", "gym", "tools", "batch", "players", "game", "runtime"),
    *("render", "formats", "variants", "engine", "progress", "text", "checks", "files", "errors"),
]
HOMES = {"numba": {"engine", "runtime"}, "PIL": {"render"}, "typer": {"cli"}}


def tree_of(path):
    return ast.parse(path.read_text(encoding="utf-8"))


def imports(path):
    """What the module imports when it runs, so not what it names for type checking only."""
    tree = tree_of(path)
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


def test_only_the_runtime_touches_private_members_of_a_game_or_a_batch():
    faces = [tetrace.new("nes"), tetrace.Batch("nes", games=1)]
    private = {name for face in faces for name in dir(face) if name[0] == "_" != name[-1]}
    assert "_stepper" in private
    wrong = []
    for path in [*PACKAGE.rglob("*.py"), *ROOT.glob("bench/*.py"), *ROOT.glob("golden/**/*.py")]:
        if path.is_relative_to(PACKAGE / "runtime"):
            continue
        for node in ast.walk(tree_of(path)):
            member = isinstance(node, ast.Attribute) and node.attr in private
            if member and ast.unparse(node.value) not in ("self", "cls"):
                wrong.append(f"{path.relative_to(ROOT)}:{node.lineno} {ast.unparse(node)}")
    assert not wrong

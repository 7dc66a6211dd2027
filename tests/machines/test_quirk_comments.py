"""Each quirk can be found in the engine, by a comment at the place where it happens."""

import re

from support import ROOT
from tetrace.tools.quirks.quirks import entries
from tetrace.variants import find

ENGINE = ROOT / "core" / "tetrace" / "engine"


def commented(*folders):
    sources = (path.read_text("utf-8") for folder in folders for path in folder.rglob("*.py"))
    return {name for text in sources for name in re.findall(r"# quirk: ([a-z0-9-]+)", text)}


def test_each_quirk_has_a_comment_in_its_machine_or_a_shared_part():
    missing = []
    for name, quirk in entries().items():
        machine = ENGINE / "machines" / find(quirk["variant"]).machine.name
        if name not in commented(machine, ENGINE / "parts"):
            missing.append(name)
    assert missing == []


def test_each_comment_names_a_quirk():
    assert commented(ENGINE) - entries().keys() == set()

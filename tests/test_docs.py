"""The manual's examples run, print what it says they print, and its links lead somewhere."""

import importlib.util
import re
import shlex
import shutil
from pathlib import Path

import pytest

from support import ROOT, command, needs

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
BLOCK = re.compile(r"^```(\w+)(?: (\S+))?\n(.*?)^```", re.MULTILINE | re.DOTALL)


def run_console(text):
    for example in re.split(r"^\$ ", text.replace("\\\n", " "), flags=re.MULTILINE)[1:]:
        line, *shown = example.splitlines()
        program, *words = shlex.split(line, comments=True)
        assert program == "tetrace", line
        arguments = [each for word in words for each in expanded(word)]
        result = command(*arguments)
        said = re.search(r"# exit status (\d)", line)
        status = int(said[1]) if said else 2 * ("error:" in example)
        assert result.status == status, f"{line}\n{result.err}"
        printed = " ".join((result.out + result.err).split())
        for part in (part for each in shown for part in each.split("...")):
            assert " ".join(part.split()) in printed, f"{line}\n{result.out}"


def expanded(word):
    return sorted(Path().glob(word)) if word.startswith("golden/") and "*" in word else [word]


SLOW_PAGES = ("for-runners.md", "manip.md", "policies.md", "possible.md", "search.md")
EXAMPLES = [pytest.param(p, marks=[pytest.mark.slow] * (p.name in SLOW_PAGES)) for p in PAGES]


@pytest.mark.parametrize("page", EXAMPLES, ids=lambda page: page.name)
def test_examples(page, tmp_path, monkeypatch):
    blocks = BLOCK.findall(page.read_text(encoding="utf-8"))
    if any("import gymnasium" in text for _, _, text in blocks):
        needs(importlib.util.find_spec("gymnasium"), "needs the gym extra")
    if any("golden/" in text for _, _, text in blocks):
        shutil.copytree(ROOT / "golden", tmp_path / "golden")
    monkeypatch.chdir(tmp_path)
    names = {}
    for language, file_name, text in blocks:
        if file_name:  # a block such as ```toml mine.toml is a file for the examples after it
            Path(file_name).write_text(text, encoding="utf-8")
        elif language == "python":
            exec(text, names)
        elif language == "console":
            run_console(text)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links(page):
    for target in re.findall(r"\]\((?!<?https?:|#)([^)#]+)", page.read_text(encoding="utf-8")):
        assert (page.parent / target).exists(), target


def test_the_readme_lists_every_page():
    readme = PAGES[0].read_text(encoding="utf-8")
    assert [
        page.name for page in PAGES[1:] if page.relative_to(ROOT).as_posix() not in readme
    ] == []

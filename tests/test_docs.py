"""The manual's examples work as shown.

A `prolog` block must load; if its first line is `% NAME.tac`, later examples can use that file.
A `console` block holds commands and what they print, and a `pycon` block is a doctest.
"""

import doctest
import re
import shlex
import shutil
from pathlib import Path

import pytest

import abduce
from abduce.cli import main

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
BLOCK = re.compile(r"^```(\w+)\n(.*?)^```", re.MULTILINE | re.DOTALL)
COMMAND = re.compile(r"^\$ abduce (.*)\n((?:(?!\$ ).*\n)*)", re.MULTILINE)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_examples_work(page, tmp_path, monkeypatch, capsys):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    blocks = BLOCK.findall(page.read_text(encoding="utf-8"))
    for language, text in blocks:
        if language == "prolog":
            abduce.loads(text)
            if name := re.match(r"% (\w+\.tac)\n", text):
                Path(name[1]).write_text(text, encoding="utf-8")
        for command, shown in COMMAND.findall(text):
            main(shlex.split(command))
            assert "".join(capsys.readouterr()).strip() == shown.strip(), command
    python = "\n".join(text for language, text in blocks if language == "pycon")
    examples = doctest.DocTestParser().get_doctest(python, {}, page.name, None, None)
    assert not doctest.DocTestRunner().run(examples).failed


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\(([^):#]*)#?([\w-]*)\)", page.read_text(encoding="utf-8")):
        target = page.parent / path if path else page
        assert target.exists()
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(encoding="utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w ]", "", h).lower().replace(" ", "-") for h in headings]

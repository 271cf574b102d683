"""The docs' examples: `pycon` blocks are doctests, and `bionen` lines must succeed."""

import doctest
import re
import runpy
import shlex
import shutil

import pytest
import srsly

from .conftest import ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def pages_with(pattern):
    pages = [page for page in PAGES if re.search(pattern, page.read_text("utf-8"), re.MULTILINE)]
    assert pages
    return pytest.mark.parametrize("page", pages, ids=lambda page: page.name)


@pytest.fixture
def beside_examples(tmp_path, monkeypatch):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)


@pages_with("^>>> ")
def test_python_examples(page, beside_examples):
    assert doctest.testfile(str(page), module_relative=False, encoding="utf-8").failed == 0


@pages_with("^bionen ")
def test_commands(page, bionen, beside_examples):
    for line in re.findall("^bionen (.*)", page.read_text("utf-8"), re.MULTILINE):
        assert bionen(*shlex.split(line))[0] == 0


@pages_with("spacy project run")
def test_project_commands_and_variables_exist(page):
    project = srsly.read_yaml(ROOT / "project.yml")
    names = {command["name"] for command in project["commands"]} | set(project["workflows"])
    text = page.read_text("utf-8")
    assert set(re.findall(r"spacy project run ([\w-]+)", text)) <= names
    assert set(re.findall(r"--vars\.(\w+)", text)) <= set(project["vars"])


def test_the_demo_prints_linked_entities(capsys):
    runpy.run_path(str(ROOT / "examples" / "demo.py"))
    assert re.search(r"DOX +CHEMICAL +MESH:D004317 .* Doxorubicin", capsys.readouterr().out)

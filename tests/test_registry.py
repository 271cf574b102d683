import ast
from importlib.metadata import distribution

import pytest
from spacy.util import registry

from .conftest import ROOT

PACKAGE = ROOT / "spacy_bionen"
ENTRY_POINTS = [
    e for e in distribution("spacy-bionen").entry_points if e.group != "console_scripts"
]


def test_every_registered_name_is_an_entry_point():
    registered = {
        decorator.args[0].value
        for path in PACKAGE.rglob("*.py")
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8")))
        for decorator in getattr(node, "decorator_list", [])
        if ast.unparse(decorator).startswith(("registry.", "Language.factory"))
    }
    assert registered == {entry.name for entry in ENTRY_POINTS}


@pytest.mark.parametrize("entry", ENTRY_POINTS, ids=lambda entry: entry.name)
def test_an_entry_point_is_the_registered_function(entry):
    function = entry.load()
    assert function is registry.get(entry.group.partition("_")[2], entry.name)


@pytest.mark.parametrize(
    ("folder", "forbidden"),
    [
        ("parsing", {"cli", "pipeline", "models", "kb", "formats"}),
        ("formats", {"cli", "pipeline", "models", "kb"}),
        ("scoring", {"cli", "pipeline", "models", "kb"}),
        ("kb", {"cli", "pipeline", "models"}),
        ("models", {"cli", "pipeline"}),
        ("indexing", {"cli", "pipeline"}),
        ("pipeline", {"cli"}),
    ],
)
def test_imports_point_one_way(folder, forbidden):
    imported = {
        (node.module or alias.name).split(".")[0]
        for path in (PACKAGE / folder).glob("*.py")
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8")))
        if isinstance(node, ast.ImportFrom) and node.level == 2
        for alias in node.names
    }
    assert imported and not imported & forbidden

import json
import shutil

import pytest

from scripts import fit
from scripts.papers import run, table
from scripts.papers.systems import BASELINE, metrics_file

from .. import toy
from ..conftest import ROOT

EMPTY_PAGE = "".join(
    f"<!-- {name} -->\n\n<!-- end of {name} -->\n" for name in ("figures", "claims", "rivals")
)


def write_spans(stem, rights):
    counts = {"spans": {str(i): [right, 10, 10] for i, right in enumerate(rights)}}
    path = metrics_file(stem, "ncbi", "test")
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps({"encoder": "a/b", "steps": 1, "counts": counts}))


def test_the_page_has_the_committed_figures(monkeypatch):
    monkeypatch.chdir(ROOT)
    page = table.PAGE.read_text("utf-8")
    assert table.with_tables(page) == page


def test_a_run_is_scored_and_serves_its_variant_too(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copy(ROOT / "project.yml", tmp_path)
    shutil.copytree(ROOT / "configs", "configs")
    toy.write_assets(tmp_path)
    runs, train = [], fit.train
    monkeypatch.setattr(fit, "train", lambda *given: runs.append(train(*given)))
    run.main("biosyn+biosyn_dense", "toy", "encoder", 3, "test")
    assert len(runs) == 1
    counts = json.loads(metrics_file("biosyn", "toy", "test").read_text())["counts"]
    assert [sum(own) for own in zip(*counts["chemical links"].values(), strict=True)] == [5, 5, 5]
    assert "| `biosyn_dense` | toy | disease links / chemical links |" in table.with_tables(
        EMPTY_PAGE
    )


@pytest.mark.parametrize(
    ("rights", "verdict"),
    [([9, 8] * 10, "helps"), ([1, 2] * 10, "hurts"), ([10, 1] * 10, "no difference")],
)
def test_a_claim_is_judged_by_its_interval(tmp_path, monkeypatch, rights, verdict):
    monkeypatch.chdir(tmp_path)
    write_spans("tagger_joint", rights)
    write_spans("tagger_ner", [5] * 20)
    page = table.with_tables(EMPTY_PAGE)
    assert f"| {sum(rights) / 2 - 50:+.1f} |" in page and f"| {verdict} |" in page
    assert "| `tagger_ner` | ncbi | spans | 50.0 | b | 84.7 |" in page


@pytest.mark.parametrize(
    ("right", "ending"),
    [
        (6, "+10.0 | +10.0 to +10.0 | better |"),
        (7, "+0.0 | +0.0 to +0.0 | no difference |"),
        (9, "-20.0 | -20.0 to -20.0 | worse |"),
    ],
)
def test_the_best_config_is_set_against_the_shipped_design(tmp_path, monkeypatch, right, ending):
    monkeypatch.chdir(tmp_path)
    for stem, own in (BASELINE, right), ("tagger_ner", 5), ("span_max", 7), ("span_average", 6):
        write_spans(stem, [own] * 20)
    page = table.with_tables(EMPTY_PAGE)
    assert f"| ncbi | spans | {right}0.0 | `span_max` | {ending}" in page
    assert f"`{BASELINE}`" not in page

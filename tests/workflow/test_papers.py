import json
import shutil
from pathlib import Path

import pytest

from scripts import fit
from scripts.papers import run, table
from scripts.papers.systems import metrics_file

from .. import toy
from ..conftest import ROOT

EMPTY_PAGE = "".join(
    f"<!-- {name} -->\n\n<!-- end of {name} -->\n" for name in ("figures", "claims")
)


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
    Path("metrics/papers/ncbi").mkdir(parents=True)
    for stem, own in ("tagger_joint", rights), ("tagger_ner", [5] * 20):
        counts = {"spans": {str(i): [right, 10, 10] for i, right in enumerate(own)}}
        facts = {"encoder": "a/b", "steps": 1, "counts": counts}
        metrics_file(stem, "ncbi", "test").write_text(json.dumps(facts))
    page = table.with_tables(EMPTY_PAGE)
    assert f"| {sum(rights) / 2 - 50:+.1f} |" in page and f"| {verdict} |" in page
    assert "| `tagger_ner` | ncbi | spans | 50.0 | b | 84.7 |" in page

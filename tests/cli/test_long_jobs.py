"""Folders of results, several processes and Ray."""

import json
import os
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path

import psutil
import pyarrow.parquet
import pytest
import srsly

from spacy_bionen.formats.records import Record
from spacy_bionen.jobs import worker
from spacy_bionen.jobs.batches import Batch

from .. import toy

TEXT = toy.record(toy.SENTENCES[0]).text
ABSTRACT = " ".join(toy.record(sentence).text for sentence in toy.SENTENCES * 3)


@pytest.fixture(scope="module")
def pipeline(train_nlp, tmp_path_factory):
    folder = tmp_path_factory.mktemp("pipeline")
    train_nlp("cnn").to_disk(folder)
    return str(folder)


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("a.txt").write_text(TEXT)
    srsly.write_jsonl("b.jsonl", [{"text": TEXT}] * 40)
    Path("empty.jsonl").touch()


def contents(folder):
    return {path.name: path.read_text() for path in Path(folder).iterdir()}


def ids_in(path):
    return [record["id"] for record in srsly.read_jsonl(path)]


def test_a_folder_gets_a_result_for_each_input(bionen):
    assert bionen("annotate", "a.txt", "b.jsonl", "empty.jsonl", "-o", "out") == (0, "")
    lines = {name: text.count("\n") for name, text in contents("out").items()}
    assert lines == {"a.jsonl": 1, "b.jsonl": 40, "empty.jsonl": 0}


def test_a_rerun_does_what_is_missing_or_changed(bionen):
    inputs = "a.txt", "b.jsonl", "empty.jsonl"
    bionen("annotate", *inputs, "-o", "out")
    first = contents("out")
    Path("out/b.jsonl").rename("out/.b.jsonl.123.part")
    for name in ("a.jsonl", "empty.jsonl"):
        Path("out", name).write_text("kept")
    os.utime("a.txt", (time.time() + 10,) * 2)
    assert bionen("annotate", *inputs, "-o", "out")[0] == 0
    assert contents("out") == first | {"empty.jsonl": "kept"}


def test_a_bad_input_costs_only_its_own_result(bionen, shipped):
    Path("cut.jsonl").write_text(Path("b.jsonl").read_text()[:-5])
    Path("huge.txt").write_text("a" * (shipped.max_length + 1))
    status, _ = bionen("annotate", "cut.jsonl", "huge.txt", "a.txt", "-o", "out")
    assert (status, list(contents("out"))) == ("2 of 3 inputs have no result", ["a.jsonl"])
    assert "cut.jsonl, line 40: not JSON" in bionen.stderr and "huge.txt: the doc" in bionen.stderr
    assert "documents/s" in bionen.stderr


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["b.jsonl", "-o", "."], "b.jsonl: is an input too"),
        (["b.jsonl", "B.txt", "-o", "out"], "b.jsonl and B.txt would both be written"),
        (["b.jsonl", "-o", "a.txt/"], "a.txt: is a file"),
        (["b.jsonl", "--address", "auto"], "add --engine ray"),
    ],
)
def test_a_job_that_cannot_work_is_refused(bionen, arguments, message):
    Path("B.txt").write_text(TEXT)
    assert message in bionen("annotate", *arguments)[0]


def test_parquet_says_what_json_lines_do(bionen):
    for name in ("out.jsonl", "out.parquet"):
        assert bionen("annotate", "a.txt", "b.jsonl", "-o", name)[0] == 0
    rows = pyarrow.parquet.read_table("out.parquet").to_pylist()
    lines = Path("out.jsonl").read_text().splitlines()
    assert len(rows) == 41 and rows == list(map(json.loads, lines))


def test_new_words_are_freed_once_the_vocabulary_is_full(pipeline, monkeypatch):
    annotate = worker.Worker(worker.Pipeline(pipeline))
    monkeypatch.setattr(worker, "MAX_KEPT_WORDS", -1)
    before = len(annotate._nlp.vocab.strings)
    batch = Batch(0, [Record("1", ABSTRACT)])
    freed = annotate(batch)
    assert len(annotate._nlp.vocab.strings) == before
    monkeypatch.undo()
    assert annotate(batch) == freed and freed.records[0].mentions


@contextmanager
def started_job(pipeline, n_documents, *options):
    """The command in a process of its own, once it has written its first documents."""
    srsly.write_jsonl("many.jsonl", ({"id": i, "text": ABSTRACT} for i in range(n_documents)))
    command = [Path(sys.executable).with_name("bionen"), "annotate", "many.jsonl", "a.txt"]
    job = subprocess.Popen([*command, "-o", "out", "-m", pipeline, *options])
    try:
        deadline = time.monotonic() + 300
        while not any(path.stat().st_size for path in Path().glob("out/.many*.part")):
            assert job.poll() is None and time.monotonic() < deadline
            time.sleep(0.02)
        yield job
    finally:
        job.kill()
        job.wait()


def assert_each_document_once(n_documents):
    records = list(srsly.read_jsonl("out/many.jsonl"))
    assert ids_in("out/many.jsonl") == list(map(str, range(n_documents)))
    assert records[0]["ents"] and all(record["ents"] == records[0]["ents"] for record in records)
    ents = json.loads(Path("out/a.jsonl").read_text())["ents"]
    assert [ent["kb_id"] for ent in ents] == ["MESH:D001241", "MESH:D006261"]
    assert sorted(contents("out")) == ["a.jsonl", "many.jsonl"]


def test_a_killed_run_of_two_processes_leaves_no_worker_and_is_made_good(pipeline):
    with started_job(pipeline, 400, "--processes", "2") as job:
        workers = psutil.Process(job.pid).children(recursive=True)
    _, alive = psutil.wait_procs(workers, timeout=10)
    assert len(workers) >= 2 and all(p.status() == psutil.STATUS_ZOMBIE for p in alive)
    assert not Path("out/many.jsonl").exists()
    subprocess.run(job.args, check=True)
    assert_each_document_once(400)


def test_on_ray_a_killed_worker_loses_and_repeats_nothing(pipeline):
    with started_job(pipeline, 600, "--engine", "ray", "--processes", "1") as job:
        own = psutil.Process(job.pid).children(recursive=True)
        (actor,) = [p for p in own if "MapWorker" in " ".join(p.cmdline())]
        actor.kill()
        (partial,) = Path().glob("out/.many*.part")
        assert partial.read_text().count("\n") < 500
        assert job.wait(timeout=300) == 0
    assert_each_document_once(600)

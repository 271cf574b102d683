import contextlib
import json
import os
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest
import spacy
import srsly

from scripts import distil, label

from .. import toy
from ..conftest import ROOT

VARIABLES = {
    "corpus": "toy",
    "splits": "train",
    "vocabulary": "toy",
    "dictionary": "toy",
    "encoder": "toy",
    "name_embeddings": "encoder",
    "steps": 200,
    "align_rounds": 1,
    "package": "toy",
}
OVERLAY = """
[components]
transformer = {"model": {"name": "encoder"}}

[training]
optimizer = {"learn_rate": {"peak_rate": 0.001}}
before_update = {"every": 20}
batcher = {"size": 120}
"""
RUN = "toy/train/toy/toy"


def command(name):
    overrides = [f"--vars.{key}={value}" for key, value in VARIABLES.items()]
    return [sys.executable, "-m", "spacy", "project", "run", name, ".", *overrides]


def run(project, name):
    done = subprocess.run(command(name), cwd=project, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture
def project(tmp_path):
    shutil.copy(ROOT / "project.yml", tmp_path)
    for folder in ("configs", "scripts"):
        shutil.copytree(ROOT / folder, tmp_path / folder)
    (tmp_path / "configs" / "encoders" / "toy.cfg").write_text(OVERLAY)
    toy.write_assets(tmp_path)
    return tmp_path


def check_distillation(project):
    teacher, student = f"training/{RUN}/pipeline", Path("student")
    texts = [toy.record(sentence).text for sentence in toy.SENTENCES]
    with contextlib.chdir(project):
        label.UNLABELLED.parent.mkdir()
        srsly.write_gzip_jsonl(label.UNLABELLED, [{"text": text} for text in texts])
        label.main(teacher, Path("labelled.spacy"))
        names = (
            "corpus/toy/train",
            "labelled.spacy",
            "corpus/toy.dictionary",
            "corpus/toy.stand-ins",
        )
        distil.main(teacher, *map(Path, names), student, steps=60)
        small = spacy.load(student / "pipeline")
        assert "tok2vec" in small.pipe_names
        assert toy.links(small(texts[0])) == toy.links(spacy.load(teacher)(texts[0])) != []


def test_the_whole_workflow_with_an_interruption(project):
    training = subprocess.Popen(command("train"), cwd=project, start_new_session=True)
    while training.poll() is None and not list(project.glob(f"training/{RUN}/checkpoint-*")):
        time.sleep(0.02)
    assert training.poll() is None
    os.killpg(training.pid, signal.SIGKILL)
    training.wait()

    output = run(project, "all")
    assert "Skipping 'build-kb'" in output and "Resuming after step" in output
    scores = json.loads((project / "metrics" / RUN / "toy.test.json").read_text())
    assert scores["spans_with_ids"]["all"]["all"]["f1"] > 0.8

    assert "base, toy test, chemical links: 100.0" in run(project, "paper-baseline")
    check_distillation(project)

    package = project / "packages" / "en_toy"
    requirement, _ = json.loads((package / "meta.json").read_text())["requirements"]
    assert requirement.startswith("spacy-bionen>=")
    for folder in ("encoder", "corpus"):
        shutil.rmtree(project / folder)
    nlp = spacy.load(package / "en_toy" / "en_toy-0.1.0")
    assert nlp(toy.record(toy.SENTENCES[0]).text).ents[0].kb_id_ == "MESH:D001241"
    assert "context alone" in run(project, "ablate")

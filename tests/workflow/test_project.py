import json
import os
import shutil
import signal
import subprocess
import sys
import time

import pytest
import spacy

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

    package = project / "packages" / "en_toy"
    requirement, _ = json.loads((package / "meta.json").read_text())["requirements"]
    assert requirement.startswith("spacy-bionen>=")
    for folder in ("encoder", "corpus"):
        shutil.rmtree(project / folder)
    nlp = spacy.load(package / "en_toy" / "en_toy-0.1.0")
    assert nlp(toy.record(toy.SENTENCES[0]).text).ents[0].kb_id_ == "MESH:D001241"
    assert "context alone" in run(project, "ablate")

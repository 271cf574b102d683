import contextlib
import sys
from functools import cache
from pathlib import Path

import pytest
import spacy
from hypothesis import settings
from spacy.training.initialize import init_nlp

from scripts import align, build_kb, convert, dictionary, fit, stand_ins
from spacy_bionen import cli

from . import toy

ROOT = Path(__file__).parent.parent

settings.register_profile("quick", derandomize=True, max_examples=40, deadline=None, database=None)
settings.load_profile("quick")


@pytest.fixture(scope="session")
def shared_data():
    folder = ROOT.parent / "shared" / "data"
    if not folder.is_dir():
        pytest.skip("the public corpora are not in ../shared/data")
    return folder


@pytest.fixture(scope="session")
def toy_project(tmp_path_factory):
    """A folder with all that `spacy train` needs."""
    folder = tmp_path_factory.mktemp("toy")
    toy.write_assets(folder)
    vocabulary = Path("assets/toy.jsonl")
    with contextlib.chdir(folder):
        dictionary.main("toy", Path("dictionary"))
        stand_ins.main("toy", Path("stand_ins"))
        convert.main("toy", "train", Path("dictionary"), Path())
        align.main(vocabulary, Path("names"), "encoder", rounds=1, width=16)
        build_kb.main(vocabulary, Path("names"), Path("train.spacy"), Path("kb"))
    return folder


@pytest.fixture(scope="session")
def make_nlp(toy_project):
    """Initializes base.cfg on the toy data, under an encoder's overlay and any overrides."""

    def make(encoder="minilm", **overrides):
        with contextlib.chdir(ROOT):
            config = fit.merged_config(encoder)
        names = {"train": "train.spacy", "dev": "dev.spacy", "name_encoder": "names"}
        for key in ("train", "dev", "name_encoder", "dictionary", "stand_ins", "kb"):
            config["paths"][key] = str(toy_project / names.get(key, key))
        if "transformer" in config["components"]:
            config["components"]["transformer"]["model"]["name"] = str(toy_project / "encoder")
        for path, value in overrides.items():
            *parents, key = path.split(".")
            section = config
            for parent in parents:
                section = section[parent]
            section[key] = value
        return init_nlp(config)

    return make


@pytest.fixture(scope="session")
def train_nlp(make_nlp):
    """Trains each encoder's toy pipeline once."""

    @cache
    def train(encoder):
        nlp = make_nlp(encoder)
        toy.train(nlp, steps=150)
        return nlp

    return train


@pytest.fixture(params=["minilm", "tok2vec", "cnn"])
def trained(request, train_nlp):
    return train_nlp(request.param)


@pytest.fixture(scope="session")
def shipped():
    return spacy.load("en_bionen_sci")


@pytest.fixture
def bionen(monkeypatch, capsys, shipped):
    """Runs the command in this process, and gives its exit status or message, and its output."""
    linker = shipped.get_pipe("bionen_linker")
    monkeypatch.setattr(spacy, "load", lambda name: shipped)

    def run(*arguments):
        before = dict(vars(linker))
        monkeypatch.setattr(sys, "argv", ["bionen", *map(str, arguments)])
        with pytest.raises(SystemExit) as stop:
            cli.main()
        # Options such as --kb change the linker, which the next command must find as it was.
        vars(linker).update(before)
        out, run.stderr = capsys.readouterr()
        return stop.value.code, out

    return run

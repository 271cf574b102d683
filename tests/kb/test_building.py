"""A user's own vocabulary in the shipped pipeline."""

import hashlib
import io
import json
import shutil

import faiss
import numpy
import pytest
import spacy

from spacy_bionen import build_kb
from spacy_bionen.errors import InputError
from spacy_bionen.kb import vectors
from spacy_bionen.kb.concepts import Concept
from spacy_bionen.kb.growing import with_entries
from spacy_bionen.kb.knowledge_base import KnowledgeBase
from spacy_bionen.kb.vocabulary import Entry

from ..formats.test_pubtator import saved
from ..pipeline.test_shipped import TEXT
from .test_knowledge_base import random_vectors

OWN = "id,name,synonyms\nOWN:1,Cisplatin,CDDP\nOWN:2,Loss of hearing,\nOWN:3,Liver,\n"


@pytest.fixture(scope="module")
def own_kb(shipped, tmp_path_factory):
    folder = tmp_path_factory.mktemp("own")
    build_kb(saved(folder, OWN, "own.csv"), folder / "kb", model=shipped, progress=False)
    return folder / "kb"


@pytest.fixture
def link_in(shipped):
    linker = shipped.get_pipe("bionen_linker")
    original = linker.kb

    def link(kb, *names):
        linker.set_kb(kb)
        return [found["kb_id"] for found in linker.link_names(names)]

    yield link
    linker.set_kb(original)


def test_one_config_value_takes_it_and_a_saved_pipeline_keeps_it(own_kb, tmp_path):
    copy = shutil.copytree(own_kb, tmp_path / "kb")
    nlp = spacy.load("en_bionen_sci_sm", config={"components.bionen_linker.kb": str(copy)})
    nlp.to_disk(tmp_path / "saved")
    shutil.rmtree(copy)
    for pipeline in nlp, spacy.load(tmp_path / "saved"):
        assert [ent.kb_id_ for ent in pipeline(TEXT).ents] == ["OWN:1", "OWN:2", "NIL"]


def test_what_the_corpora_taught_holds_for_shared_ids(shipped, link_in, tmp_path):
    path = saved(tmp_path, "D007674\tKidney Diseases\nD009503\tNeutropenia\n", "v.tsv")
    kb = build_kb(path, tmp_path / "kb", model=shipped, progress=False)
    assert link_in(kb, "nephrotoxicity", "patients") == ["D007674", "NIL"]


def test_concepts_and_names_are_added_in_place(shipped, own_kb, link_in, tmp_path):
    kb = shutil.copytree(own_kb, tmp_path / "kb")
    more = saved(tmp_path, "OWN:4,Amifostine\nOWN:1,Platinol\nOWN:5,Patients\n", "more.csv")
    assert link_in(kb, "amifostine", "Platinol", "patients") == ["NIL"] * 3
    build_kb(more, kb, model=shipped, add_to=kb, progress=False)
    names = "amifostine", "Platinol", "patients", "CDDP", "liver"
    assert link_in(kb, *names) == ["OWN:4", "OWN:1", "OWN:5", "OWN:1", "OWN:3"]
    assert KnowledgeBase.from_disk(kb).cui_to_entity["OWN:1"].aliases == ["CDDP", "Platinol"]


def test_adding_embeds_only_what_is_new_and_keeps_composites(monkeypatch):
    def entries(*numbers):
        return [Entry(Concept(f"A:{n}", f"name {n}")) for n in numbers]

    def embed(names):
        embedded.extend(names)
        return random_vectors(names)

    embedded = []
    old = KnowledgeBase.build(entries(0, 1), random_vectors, "x", [[("both", ["A:0", "A:1"])]])
    monkeypatch.setattr(vectors, "MAX_EXACT", 299)
    monkeypatch.setattr(vectors, "LISTS", 2)
    kb = with_entries(old, entries(*range(1, 300)), embed)
    assert embedded == [f"name {n}" for n in range(2, 300)]
    assert isinstance(kb.vectors.index, faiss.IndexIVF) and old.vectors.index.ntotal == 3
    for text, ids in ("both", ["A:0", "A:1"]), ("name 1", ["A:1"]), ("name 77", ["A:77"]):
        (row,) = kb.names.names_like(text)
        assert kb.target_ids(kb.names.targets[row]) == ids
        assert kb.ngrams.search(text, 1) == [row]


def test_a_folder_with_other_files_is_not_replaced(tmp_path):
    with pytest.raises(InputError, match="holds own.csv, which is no part of a knowledge base"):
        build_kb(saved(tmp_path, OWN, "own.csv"), tmp_path)


def test_an_interrupted_save_leaves_the_old_one(own_kb, tmp_path, monkeypatch):
    def interrupt(path, data):
        raise KeyboardInterrupt

    kb = KnowledgeBase.from_disk(shutil.copytree(own_kb, tmp_path / "kb"))
    monkeypatch.setattr(type(tmp_path), "write_bytes", interrupt)
    with pytest.raises(KeyboardInterrupt):
        kb.to_disk(tmp_path / "kb")
    assert list(tmp_path.iterdir()) == [tmp_path / "kb"]
    assert len(KnowledgeBase.from_disk(tmp_path / "kb").cui_to_entity) == 3


def test_a_pickle_is_refused_even_with_its_checksum(own_kb):
    files = KnowledgeBase.from_disk(own_kb).to_files()
    numpy.savez(buffer := io.BytesIO(), targets=numpy.array([{}], object))
    meta = json.loads(files["meta.json"])
    meta["sha256"]["names.npz"] = hashlib.sha256(buffer.getvalue()).hexdigest()
    with pytest.raises(InputError, match=r"is damaged \(ValueError\)"):
        KnowledgeBase.from_files(
            files | {"names.npz": buffer.getvalue(), "meta.json": json.dumps(meta).encode()}
        )

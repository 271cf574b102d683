import json
import pickle
import shutil

import faiss
import numpy
import pytest

from spacy_bionen.errors import InputError
from spacy_bionen.kb import vectors
from spacy_bionen.kb.candidates import Query, search_by_text
from spacy_bionen.kb.dictionary import Dictionary
from spacy_bionen.kb.knowledge_base import KnowledgeBase
from spacy_bionen.kb.names import key_hash
from spacy_bionen.kb.ngrams import NgramIndex
from spacy_bionen.kb.supervision import forget_document
from spacy_bionen.kb.vocabulary import Concept, Entry


def random_vectors(names):
    found = numpy.random.default_rng(0).normal(size=(len(names), 16)).astype("float32")
    faiss.normalize_L2(found)
    return found


@pytest.fixture
def kb_folder(toy_project, tmp_path):
    return shutil.copytree(toy_project / "kb", tmp_path / "kb")


def test_holds_concepts_as_scispacy_does(kb_folder):
    kb = pickle.loads(pickle.dumps(KnowledgeBase.from_disk(kb_folder)))
    concept = kb.cui_to_entity["MESH:D004317"]
    assert (concept.canonical_name, concept.aliases) == ("Doxorubicin", ["adriamycin"])
    assert (concept.types, concept.definition) == (["CHEMICAL"], None)
    assert "MESH:D0" not in kb.cui_to_entity
    assert faiss.read_index(str(kb_folder / "vectors.faiss")).ntotal == len(kb.names.targets)


@pytest.mark.parametrize("name", ["meta.json", "vectors.faiss", "names.npz", "concepts.jsonl.gz"])
def test_a_damaged_or_missing_file_is_named(kb_folder, name):
    (kb_folder / name).write_bytes((kb_folder / name).read_bytes()[:-9])
    with pytest.raises(InputError, match=f"{kb_folder} .* {name}: reinstall"):
        KnowledgeBase.from_disk(kb_folder)
    (kb_folder / name).unlink()
    with pytest.raises(InputError, match=name):
        KnowledgeBase.from_disk(kb_folder)


def test_a_newer_format_is_refused(kb_folder):
    (kb_folder / "meta.json").write_text(json.dumps({"format_version": 99}))
    with pytest.raises(InputError, match="has format 99.*upgrade"):
        KnowledgeBase.from_disk(kb_folder)


def test_unlisted_names_and_mentions_are_found_but_not_stored():
    entries = [
        Entry(Concept("A:1", "alpha"), unlisted_names=["secret"]),
        Entry(Concept("A:2", "b")),
    ]
    kb = KnowledgeBase.build(entries, random_vectors, "x", [[("private", ["A:2"])]])
    for text, concept_id in (("secret", "A:1"), ("private", "A:2")):
        (row,) = kb.ngrams.search(text, 1)
        assert kb.target_ids(kb.names.targets[row]) == [concept_id]
        assert text not in repr(dict(kb.cui_to_entity))


def test_a_training_mention_does_not_find_itself():
    corpus = [[("once", ["A:1"]), ("twice", ["A:1"])], [("twice", ["A:1"]), ("listed", ["A:1"])]]
    kb = KnowledgeBase.build([Entry(Concept("A:1", "listed"))], random_vectors, "x", corpus)
    queries = [Query(text, text, "") for text in ("once", "twice", "listed")]
    candidates = search_by_text(kb, queries, random_vectors(queries), k=5, thorough=True)
    is_itself = candidates.present & (candidates.keys == [[key_hash(q.text)] for q in queries])
    forget_document(candidates, corpus[0])
    assert candidates.present[is_itself].tolist() == [False, True, True]
    assert candidates.documents[is_itself].tolist() == [0, 1, 1]


def test_names_of_other_things_stand_for_nil_unless_a_concept_has_them():
    entries = [
        Entry(Concept("G:1", "liver", ["insulin"]), is_linked=False),
        Entry(Concept("A:1", "Insulin")),
    ]
    corpus = [[("patients", []), ("insulin", [])]] * 3 + [[("rarity", [])]]
    kb = KnowledgeBase.build(entries, random_vectors, "x", corpus)
    assert list(kb.cui_to_entity) == ["A:1"]
    pairs = zip(kb.names.keys, map(kb.target_ids, kb.names.targets), strict=True)
    assert list(pairs) == [
        (key_hash("insulin"), ["A:1"]),
        (key_hash("liver"), []),
        (key_hash("patient"), []),
    ]


@pytest.mark.parametrize(
    ("text", "found"),
    [
        ("pnuemonia", [0]),
        ("viral pneumonnia", [1]),
        ("pneu monia", [0]),
        ("pneumonia", []),
        ("mneumonia", []),
        ("pnuemonie", []),
    ],
)
def test_names_one_slip_away(text, found):
    entries = [Entry(Concept("A:1", "Pneumonia", ["Pneumonia, Viral"]))]
    kb = KnowledgeBase.build(entries, random_vectors, "x")
    assert kb.names.names_one_slip_away(text).tolist() == found


def test_ngram_search_ranks_by_spelling():
    index = NgramIndex.from_bytes(NgramIndex.build(["aspirin", "heparin", "asparagine"]).to_bytes())
    assert index.search("asprin", 1).tolist() == [0]
    assert index.search("?!", 3).tolist() == []
    exact, near = index.similarity("Heparins", numpy.array([1, 0]))
    assert exact == pytest.approx(1) and 0 < near < 0.5


def test_ngrams_tell_a_missing_number_from_a_further_one():
    index = NgramIndex.build(["type 1 diabetes", "type 2 diabetes", "diabetes"])
    rows = numpy.array([[0, 1, 2], [2, 1, 0]])
    *_, text_has_more, name_has_more = index.compare(["diabetes type 2", "diabetes"], rows).tolist()
    assert (text_has_more, name_has_more) == ([[1, 0, 1], [0, 0, 0]], [[1, 0, 0], [0, 1, 1]])


def test_a_large_index_is_quantized_and_finds_its_vectors(monkeypatch, tmp_path):
    monkeypatch.setattr(vectors, "MAX_EXACT", 1000)
    monkeypatch.setattr(vectors, "LISTS", 16)
    names = random_vectors(range(2000))
    saved = vectors.VectorIndex.build(range(2000), names.__getitem__).to_bytes()
    (tmp_path / "index").write_bytes(saved)
    index = vectors.VectorIndex.from_disk(tmp_path / "index")
    assert isinstance(index.index, faiss.IndexIVFPQ) and index.to_bytes() == saved
    for quick in (False, True):
        assert all(row in found for row, found in enumerate(index.search(names[:50], 5, quick)))
    assert ((index.vectors(numpy.arange(50)) * names[:50]).sum(axis=1) > 0.8).all()


def test_the_dictionary_matches_spans_however_they_are_typed():
    names = [("Crohn's Disease", "disease"), ("5-HT", "chemical"), ("5HT", "gene")]
    dictionary = Dictionary.from_bytes(Dictionary.build(names).to_bytes())
    tokens = ["(", "CROHN", "’", "s", "diseases", "5", "-", "ht"]
    starts, ends = numpy.array([(1, 5), (0, 5), (5, 8), (4, 8)]).T
    assert dictionary.lookup(tokens, starts, ends).astype(int).tolist() == [
        [1, 0, 0],
        [0, 0, 0],
        [0, 1, 1],
        [0, 0, 0],
    ]

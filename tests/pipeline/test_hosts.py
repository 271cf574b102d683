"""The pretrained linker in pipelines made with scispaCy."""

import pickle
import shutil

import numpy
import pytest
import spacy
from scispacy.abbreviation import AbbreviationDetector  # noqa: F401
from scispacy.candidate_generation import MentionCandidate
from scispacy.custom_tokenizer import combined_rule_tokenizer
from scispacy.linking import EntityLinker
from scispacy.linking_utils import Entity
from scispacy.linking_utils import KnowledgeBase as ScispacyKnowledgeBase
from spacy.tokens import Doc, DocBin, Span
from spacy.training import Example

from spacy_bionen.errors import InputError

from ..toy import links, results
from .test_shipped import in_new_process

TEXT = "Multiple sclerosis (MS) after Cisplatin-based care. Patients with MS took aspirin."
LABELS = {"Multiple sclerosis": "ENTITY", "MS": "ENTITY", "Patients": "ENTITY", "aspirin": "Drug"}
MS, ASPIRIN = ["MESH:D009103"], ["MESH:D001241"]
LINKS = [
    ("Multiple sclerosis", "ENTITY", MS),
    ("MS", "ENTITY", MS),
    ("Patients", "ENTITY", []),
    ("MS", "ENTITY", MS),
    ("aspirin", "Drug", ASPIRIN),
]


def make_host():
    host = spacy.blank("en")
    host.tokenizer = combined_rule_tokenizer(host)
    patterns = [{"label": label, "pattern": text, "id": "own"} for text, label in LABELS.items()]
    host.add_pipe("entity_ruler").add_patterns(patterns)
    return host


@pytest.fixture(scope="module")
def host():
    host = make_host()
    host.add_pipe("bionen_linker", config={"pretrained": "en_bionen_sci"})
    return host


@pytest.fixture(scope="module")
def toy_pipeline(train_nlp, tmp_path_factory):
    folder = tmp_path_factory.mktemp("toy_pipeline")
    train_nlp("minilm").to_disk(folder)
    return str(folder)


def test_links_and_leaves_the_rest_as_it_was(host):
    doc, before = host(TEXT), make_host()(TEXT)
    assert links(doc) == LINKS
    assert [ent.kb_id_ for ent in doc.ents] == [(ids or ["NIL"])[0] for *_, ids in LINKS]
    attributes = ["ORTH", "SPACY", "ENT_IOB", "ENT_TYPE", "ENT_ID", "SENT_START"]
    assert numpy.array_equal(doc.to_array(attributes), before.to_array(attributes))
    assert not doc.spans and not doc.tensor.size
    assert {key[1] for key, value in doc.user_data.items() if value} == {
        "kb_ids",
        "kb_ents",
        "kb_score",
    }


def test_links_are_those_of_the_whole_pipeline(host, shipped):
    own = shipped(TEXT)
    doc = Doc(host.vocab, [t.text for t in own], [bool(t.whitespace_) for t in own])
    doc.ents = [Span(doc, ent.start, ent.end, ent.label_.title()) for ent in own.ents]
    linked = host.get_pipe("bionen_linker")(doc)
    assert [ent._.kb_ents for ent in linked.ents] == [ent._.kb_ents for ent in own.ents] != []


def test_an_entity_may_cut_through_the_linkers_tokens(host):
    doc = Doc(host.vocab, ["5mg", "aspirin", "\n", "😀"], [False, True, False, False])
    doc.ents = [Span(doc, i, i + 1, "ENTITY") for i in range(1, 4)]
    assert [ids for *_, ids in links(host.get_pipe("bionen_linker")(doc))] == [ASPIRIN, [], []]


def test_a_batch_a_memory_zone_and_a_doc_bin_change_nothing(host):
    alone = results(host(TEXT))
    with host.memory_zone():
        docs = list(host.pipe(["", "No entity.", TEXT, "aspirin"]))
        assert results(docs[2]) == alone
        data = DocBin(docs=docs, store_user_data=True).to_bytes()
    assert links(list(DocBin().from_bytes(data).get_docs(host.vocab))[2]) == LINKS


def test_code_written_for_scispacys_linker_works(host, monkeypatch):
    linker = host.get_pipe("bionen_linker")
    cui, score = host(TEXT).ents[-1]._.kb_ents[0]
    entity = Entity(*linker.kb.cui_to_entity[cui])
    assert (entity.canonical_name, entity.types) == ("Aspirin", ["CHEMICAL"]) and score > 0.7
    assert linker.kb.cui_to_entity["D001241"][1] == "Aspirin"
    monkeypatch.setattr(linker, "max_entities_per_mention", 2)
    assert len(host(TEXT).ents[-1]._.kb_ents) == 2
    monkeypatch.setattr(linker, "threshold", 0.7)
    assert [len(ent._.kb_ents) for ent in host(TEXT).ents] == [1, 1, 0, 1, 1]
    monkeypatch.setattr(linker, "resolve_abbreviations", False)
    assert host("Mitral stenosis (MS).").ents[0].kb_id_ != "MESH:D008946"


@pytest.mark.parametrize("serializable", [False, True])
def test_the_hosts_abbreviations_count(host, serializable, monkeypatch):
    # The linker's own finder is silenced, or it would find the same.
    monkeypatch.setattr("spacy_bionen.pipeline.abbreviations.find_definitions", lambda doc: [])
    other = make_host()
    other.add_pipe("abbreviation_detector", config={"make_serializable": serializable})
    doc = other("Mitral stenosis (MS) is rare. We saw MS.")
    abbreviations = list(doc._.abbreviations)
    assert host.get_pipe("bionen_linker")(doc).ents[-1].kb_id_ == "MESH:D008946"
    assert doc._.abbreviations == abbreviations


class OneCandidate:
    """scispaCy's own generator cannot build its index on current SciPy."""

    kb = ScispacyKnowledgeBase([Entity("C0004057", "Aspirin", [], [], "A drug.")])

    def __call__(self, texts, k):
        return [[MentionCandidate("C0004057", ["Aspirin"], [1.0])] for _ in texts]


@pytest.mark.parametrize("place", [{"first": True}, {"last": True}])
def test_two_linkers_and_a_limit_on_labels(toy_pipeline, place):
    host = make_host()
    config = {"pretrained": toy_pipeline, "labels": ["drug"], "candidates_attribute": "mesh_ents"}
    ours = host.add_pipe("bionen_linker", config=config)
    theirs = EntityLinker(candidate_generator=OneCandidate())
    doc = make_host()(TEXT)
    *others, aspirin = (ours(theirs(doc)) if "last" in place else theirs(ours(doc))).ents
    assert (aspirin._.kb_ents[0][0], [aspirin._.mesh_ents[0][0]]) == ("C0004057", ASPIRIN)
    assert {(ent.kb_id_, ent._.kb_score) for ent in others} == {("", None)}


def test_a_host_keeps_its_own_transformer_and_can_train(toy_pipeline, toy_project):
    host = make_host()
    model = {"@architectures": "spacy-transformers.TransformerModel.v3"}
    encoder = host.add_pipe(
        "transformer", first=True, config={"model": model | {"name": str(toy_project / "encoder")}}
    )
    host.add_pipe("bionen_linker", config={"pretrained": toy_pipeline})
    with host.select_pipes(disable="entity_ruler"):
        host.initialize()
    host.update([Example.from_dict(host.make_doc(TEXT), {})])
    doc = host("We gave aspirin.")
    assert links(doc) == [("aspirin", "Drug", ASPIRIN)] and not encoder.listeners
    assert doc._.trf_data.wordpieces.strings[0]


def test_a_saved_host_needs_its_original_no_more(toy_pipeline, tmp_path):
    host, original = make_host(), shutil.copytree(toy_pipeline, tmp_path / "original")
    host.add_pipe("bionen_linker", config={"pretrained": str(original)})
    expected = results(host(TEXT))
    host.to_disk(tmp_path / "host")
    from_bytes = type(host).from_config(host.config).from_bytes(host.to_bytes())
    shutil.rmtree(original)
    for copy in from_bytes, pickle.loads(pickle.dumps(host)):
        assert results(copy.get_pipe("bionen_linker")(make_host()(TEXT))) == expected
    code = f"""
import spacy
(doc, _) = spacy.load({str(tmp_path / "host")!r}).pipe([{TEXT!r}] * 2, n_process=2, batch_size=1)
print([(e.start_char, e.end_char, e.label_, e.kb_id_, [*map(tuple, e._.kb_ents)])
    for e in doc.ents])
"""
    assert in_new_process(code) == str(expected)


def test_a_pipeline_that_cannot_serve_is_refused(tmp_path):
    make_host().to_disk(tmp_path)
    for name, message in ("en_gone", "neither installed"), (str(tmp_path), "no trained linker"):
        with pytest.raises(InputError, match=message):
            make_host().add_pipe("bionen_linker", config={"pretrained": name})

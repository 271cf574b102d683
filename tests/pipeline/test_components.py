import shutil

import pytest
import spacy
from scispacy.abbreviation import AbbreviationDetector
from spacy.tokens import Span

from spacy_bionen.errors import InputError
from spacy_bionen.kb.knowledge_base import KnowledgeBase
from spacy_bionen.kb.vocabulary import read_vocabulary
from spacy_bionen.models import span_encoder
from spacy_bionen.models.name_encoder import fingerprint, start_from_transformer
from spacy_bionen.pipeline.abbreviations import AbbreviationFinder, LongForms
from spacy_bionen.pipeline.selection import Scored, follow_long_forms

from .. import toy
from ..test_text import tokenize


def link(nlp, text, start, end, label="ENTITY"):
    doc = nlp.make_doc(text)
    doc.ents = [Span(doc, start, end, label)]
    (doc,) = nlp.pipe([doc], disable=["bionen_ner"])
    return doc.ents[0]


def test_only_the_context_shifts_an_ambiguous_name(trained, monkeypatch):
    def chances_of_lung_disease():
        child = link(trained, "A sneezing child caught a cold in winter.", 5, 6)
        smoker = link(trained, "The old smoker with cold needed oxygen.", 4, 5)
        return [dict(ent._.kb_ents)["MESH:D029424"] for ent in (child, smoker)]

    in_child, in_smoker = chances_of_lung_disease()
    assert in_smoker > in_child + 0.05
    monkeypatch.setattr(trained.get_pipe("bionen_linker"), "context_weight", 0.0)
    in_child, in_smoker = chances_of_lung_disease()
    assert in_smoker == in_child


@pytest.mark.parametrize("setting", ["use_ngrams", "use_text"])
def test_links_by_vectors_alone(trained, monkeypatch, setting):
    linker = trained.get_pipe("bionen_linker")
    monkeypatch.setattr(linker, setting, False)
    monkeypatch.setattr(linker.kb, "ngrams", None)
    assert link(trained, "We saw kidney failure after lithium.", 2, 4).kb_id_ == "MESH:D051437"


def test_a_threshold_turns_a_link_to_nil(trained, monkeypatch):
    monkeypatch.setattr(trained.get_pipe("bionen_linker"), "threshold", 1.1)
    ent = link(trained, "Aspirin helps.", 0, 1)
    assert (ent.kb_id_, ent._.kb_ids, ent._.kb_ents) == ("NIL", [], [])


def test_a_composite_that_no_corpus_had_is_split(trained, monkeypatch):
    text = "They took aspirin or lithium daily."
    assert sorted(link(trained, text, 2, 5)._.kb_ids) == ["MESH:D001241", "MESH:D008094"]
    monkeypatch.setattr(trained.get_pipe("bionen_linker"), "split_composites", False)
    assert len(link(trained, text, 2, 5)._.kb_ids) < 2


def test_any_span_can_be_given(trained):
    for text in ("?", "\n", "病"):
        ent = link(trained, text, 0, 1)
        assert ent.label_ == "ENTITY" and ent.kb_id_ and 0 <= ent._.kb_score <= 1


def test_spans_in_blocks_score_the_same(trained, monkeypatch):
    text = " ".join(toy.record(sentence).text for sentence in toy.SENTENCES)
    whole = trained(text).spans["sc"].attrs["scores"]
    monkeypatch.setattr(span_encoder, "SPANS_PER_CALL", 7)
    assert whole and trained(text).spans["sc"].attrs["scores"] == pytest.approx(whole, abs=1e-5)


def test_a_disabled_encoder_is_an_error(trained):
    with pytest.raises(InputError, match="encoder has not run"):
        trained("Aspirin helps.", disable=["transformer", "tok2vec"])


def test_a_knowledge_base_of_another_encoder_is_refused(trained, toy_project, tmp_path):
    other = start_from_transformer(str(toy_project / "encoder"), width=16, depth=2)
    entries = read_vocabulary(toy_project / "assets" / "toy.jsonl")
    trained.to_disk(tmp_path)
    folder = tmp_path / "bionen_linker" / "kb"
    KnowledgeBase.build(entries, other.predict, fingerprint(other)).to_disk(folder)
    with pytest.raises(InputError, match=f"{folder} does not fit the encoder.*run build-kb"):
        spacy.load(tmp_path)
    shutil.rmtree(folder)
    with pytest.raises(InputError, match=f"{folder} is missing"):
        spacy.load(tmp_path)


def test_an_abbreviation_means_its_latest_definition():
    text = "MS: multiple sclerosis (MS) and MS lesions. Mitral stenosis (MS) and MSs."
    doc = AbbreviationFinder()(tokenize(text))
    long_forms = LongForms(doc)
    spans = [doc[0:1], doc[8:10], doc[2:7], doc[14:15], doc[17:18]]
    assert [long_forms.spell_out(span) for span in spans] == [
        "multiple sclerosis",
        "multiple sclerosis lesions",
        "multiple sclerosis ()",
        "Mitral stenosis",
        "Mitral stenosis",
    ]
    assert long_forms.meant_span(doc[17:18]).text == "Mitral stenosis"


def test_a_short_form_is_what_its_long_form_is():
    text = "Heart failure (HF), mass spectrometry (MS), lithium levels (LL). HF, MS, LL, HF pain."
    doc = AbbreviationFinder()(tokenize(text))

    def scored(words, label):
        start = text.rindex(words)
        return Scored(doc.char_span(start, start + len(words), label), 0.9)

    guesses = {"Heart failure": "D", "MS": "D", "lithium": "C", "LL": "C", "HF pain": "D"}
    found = follow_long_forms(doc, [scored(*guess) for guess in guesses.items()])
    assert [(item.span.text, item.span.label_) for item in found] == [
        ("Heart failure", "D"),
        ("HF", "D"),
        ("lithium", "C"),
        ("HF", "D"),
        ("LL", "C"),
        ("HF pain", "D"),
    ]


@pytest.mark.parametrize("make_serializable", [False, True])
def test_scispacy_abbreviations_serve_too(make_serializable):
    host = spacy.blank("en")
    detector = AbbreviationDetector(host, make_serializable=make_serializable)
    doc = detector(host("Heart failure (HF) kills. Treat HF early."))
    assert LongForms(doc).spell_out(doc[8:9]) == "Heart failure"

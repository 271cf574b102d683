import json
import random

import numpy
import pytest
from hypothesis import given
from hypothesis import strategies as st

from scripts.convert import add_doubts
from scripts.dictionary import head_words
from spacy_bionen.formats.records import Mention
from spacy_bionen.kb.dictionary import Dictionary
from spacy_bionen.pipeline.documents import DOUBTS_KEY, set_gold
from spacy_bionen.training.chunks import Chunk
from spacy_bionen.training.swapping import StandIn, create_name_swapper, swap

from .. import toy
from ..test_text import tokenize


def annotated(marked_up, labels):
    record = toy.record(marked_up)
    return set_gold(tokenize(record.text), record.mentions, labels)


def test_only_what_looks_like_an_entity_stays_in_doubt():
    leading = annotated("[Head pain=D006261] after [lithium=D008094].", ["CHEMICAL", "DISEASE"])
    text = "In BRCA1 [heart failure=D006333] with head pain, zinc acetate (ZA) helped. ZA, lithium."
    diseases_only = annotated(text, ["DISEASE"])
    names = [("zinc acetate", "chemical"), ("In", "formula chemical"), ("BRCA1", "gene")]
    add_doubts([[leading], [diseases_only]], Dictionary.build(names))
    assert list(leading.spans[DOUBTS_KEY]) == []
    assert [(span.text, span.label_[0]) for span in diseases_only.spans[DOUBTS_KEY]] == [
        ("zinc acetate", "C"),
        ("ZA", "C"),
        ("ZA", "C"),
        ("lithium", "C"),
        ("head pain", "D"),
    ]


def test_outside_its_doubts_a_corpus_teaches_none(make_nlp):
    nlp = make_nlp()
    ner = nlp.get_pipe("bionen_ner")
    example = toy.example(nlp, "BRCA1 zinc", marked_labels=["DISEASE"])
    example.y.spans[DOUBTS_KEY] = [example.y.char_span(6, 10, "CHEMICAL")]
    spans = ner.suggester([example.x])
    _, gradient = ner.get_loss([example], (spans, numpy.tile([30.0, 0, 0], (3, 1))))
    is_corrected = dict(zip(map(tuple, spans.data.tolist()), gradient[:, 0] > 0.5, strict=True))
    assert is_corrected == {(0, 1): True, (0, 2): False, (1, 2): False}


@given(st.text("abc -", min_size=1, max_size=20), st.sampled_from(["DISEASE", None]))
def test_a_swap_keeps_all_other_offsets(name, label):
    record = toy.record("So [aspirin=D001241] eased [headache=D006261], zinc (Z) [cold=D003139].")
    zinc = Mention(27, 31, "CHEMICAL")
    definition = {"short_text": "Z", "long_text": "zinc", "start": 27, "end": 31}
    chunk = Chunk(record.text, record.mentions, None, [zinc], [definition])
    new = swap(chunk, record.mentions[1], StandIn(name, "DISEASE", label, ["A:1"]))
    texts = [new.text[m.start : m.end] for m in new.mentions + new.doubts]
    assert texts == ["aspirin", "cold", *([name] if label else []), "zinc"]
    assert new.text[new.definitions[0]["start"] : new.definitions[0]["end"]] == "zinc"


@pytest.mark.parametrize(("rate", "n_texts"), [(0, 1), (1, 2)])
def test_a_long_form_is_never_swapped(tmp_path, rate, n_texts):
    stand_in = StandIn("STAT3", "CHEMICAL", None, [])
    (tmp_path / "names").write_text(json.dumps(stand_in._asdict()))
    record = toy.record("[Doxorubicin=D004317] ([DOX=D004317]) or [aspirin=D001241]")
    definition = {"short_text": "DOX", "long_text": "Doxorubicin", "start": 0, "end": 11}
    chunk = Chunk(record.text, record.mentions, None, None, [definition])
    vary = create_name_swapper(str(tmp_path / "names"), rate, capitals_rate=0)
    random.seed(0)
    texts = sorted({vary(chunk).text for _ in range(30)}, reverse=True)
    assert texts == [record.text, "Doxorubicin (DOX) or STAT3"][:n_texts]


def test_a_word_that_ends_names_of_one_kind_stands_for_it():
    names = [(f"{start} dysplasia", "related disease") for start in "abc"]
    names += [(f"{start} factor", kind) for kind in ("disease", "protein") for start in "abc"]
    assert list(head_words(names)) == [("dysplasia", "ending disease")]

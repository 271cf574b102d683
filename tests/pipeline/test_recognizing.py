"""How `bionen_ner` goes from its model's scores to entities."""

import numpy
import pytest
from spacy.tokens import Span
from thinc.types import Ragged

from spacy_bionen.pipeline.agreement import agree

from ..test_text import tokenize


@pytest.fixture
def choose(trained, monkeypatch):
    """Annotates as if the model had given these probabilities, of CHEMICAL and DISEASE."""
    ner = trained.get_pipe("bionen_ner")

    def annotate(doc, chances, **settings):
        for key, value in ({"threshold": 0.5, "link_weight": 0.0} | settings).items():
            monkeypatch.setattr(ner, key, value)
        spans = Ragged(numpy.array(list(chances)), numpy.array([len(chances)]))
        rows = [[*pair, 1 - sum(pair)] for pair in chances.values()]
        ner.set_annotations([doc], (spans, numpy.log(rows)))
        return [(ent.text, ent.label_) for ent in doc.ents]

    return annotate


def test_spans_nest_and_the_best_score_wins_a_collision(trained, choose):
    doc = trained.make_doc("a b c d e")
    doc.ents = [Span(doc, 4, 5, "OWN")]
    chances = {
        (0, 2): (0.7, 0.1),
        (1, 2): (0.05, 0.9),
        (2, 3): (0.1, 0.1),
        (3, 4): (0.6, 0.1),
        (3, 5): (0.98, 0.01),
    }
    assert choose(doc, chances) == [("b", "DISEASE"), ("d", "CHEMICAL"), ("e", "OWN")]
    assert [span.text for span in doc.spans["sc"]] == ["a b", "b", "d", "d e"]
    assert doc.spans["sc"].attrs["scores"] == pytest.approx([0.7, 0.9, 0.6, 0.98])


@pytest.mark.parametrize(("weight", "labels"), [(0.0, "CD"), (0.5, "CCC")])
def test_a_name_keeps_its_label_throughout_a_document(trained, choose, weight, labels):
    doc = trained.make_doc("Lithium , lithium , LITHIUM")
    chances = {(0, 1): (0.98, 0.01), (2, 3): (0.44, 0.01), (4, 5): (0.4, 0.5)}
    assert "".join(label[0] for _, label in choose(doc, chances, document_weight=weight)) == labels


def test_nested_spans_and_short_words_in_another_case_stay_apart():
    doc = tokenize("breast cancer , cancer , NO , no")
    ranges = numpy.array([(0, 2), (1, 2), (3, 4), (5, 6), (7, 8)])
    chances = numpy.array([[0.9], [0.1], [0.8], [0.9], [0.0]])
    assert agree(doc, ranges, chances, weight=1.0) == pytest.approx(chances)


@pytest.mark.parametrize(("weight", "text"), [(0.0, "budget"), (1.5, "aspirin")])
def test_the_link_score_settles_a_doubtful_span(trained, choose, weight, text):
    doc = trained.make_doc("aspirin budget")
    chances = {(0, 1): (0.44, 0.01), (1, 2): (0.54, 0.01)}
    assert choose(doc, chances, link_weight=weight) == [(text, "CHEMICAL")]

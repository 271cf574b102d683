import math
import shutil

import numpy
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from spacy_bionen.errors import InputError
from spacy_bionen.models.losses import marginal_nll, with_gradient
from spacy_bionen.models.name_encoder import build_name_encoder
from spacy_bionen.models.pooling import build_scaled_span_pooler, build_span_pooler
from spacy_bionen.models.pretrained import load_pretrained
from spacy_bionen.models.ranker import Lesson, build_ranker, fit_ranker
from spacy_bionen.models.shim import shim_of
from spacy_bionen.models.suggesters import build_span_suggester, word_spans
from spacy_bionen.models.windows import cut_windows

from ..test_text import tokenize


def test_marginal_likelihood_of_a_worked_example():
    logits = numpy.log([[1, 2, 5, 100], [1, 1, 1, 1]]).astype("float32")
    right = numpy.array([[1, 1, 0, 1], [0, 0, 0, 0]], bool)
    allowed = numpy.array([[1, 1, 1, 0], [1, 1, 1, 1]], bool)
    loss, gradient = with_gradient(marginal_nll, logits, right, allowed)
    assert loss == pytest.approx(-math.log(3 / 8))
    assert gradient[0] == pytest.approx([1 / 8 - 1 / 3, 2 / 8 - 2 / 3, 5 / 8, 0])
    assert not gradient[1].any()


def test_a_ranker_learns_probabilities_and_none():
    # Of two candidates the flagged one is right in 3 of 5 mentions, the other in 1, none in 1.
    features = numpy.tile(numpy.array([[1], [0]], "float32"), (1000, 1, 1))
    right = numpy.tile(numpy.array([[1, 0]] * 3 + [[0, 1], [0, 0]], bool), (200, 1))
    ranker = build_ranker("ranker", n_features=1, width=8, start=[0], bias=0).initialize()
    fit_ranker(ranker, [Lesson(features, numpy.ones_like(right), right, numpy.ones(1000))], True)
    assert numpy.exp(ranker.predict(features[0])) == pytest.approx([3, 1], rel=0.15)


@pytest.mark.parametrize("name", ["first", "last", "average", "max", "attention", "cls"])
def test_a_pooling_equals_its_definition(name):
    torch.manual_seed(0)
    rows = torch.randn(6, 8)
    pooler = build_span_pooler([name], 3)(8)
    spans = [(0, 1), (1, 5), (2, 6)]
    for (start, end), pooled in zip(spans, pooler(rows, *torch.tensor(spans).T), strict=True):
        tokens = rows[start:end]
        projected = pooler.projections[name](tokens[:, 4:] if name == "cls" else tokens)
        if name == "attention":
            expected = pooler.attention(tokens)[:, 0].softmax(0) @ projected
        else:
            choices = {
                "last": projected[-1],
                "average": projected.mean(0),
                "max": projected.amax(0),
            }
            expected = choices.get(name, projected[0])
        assert torch.allclose(pooled, expected, atol=1e-6)


def test_scaled_attention_divides_the_scores_by_the_root_of_the_width():
    torch.manual_seed(0)
    tokens = 5 * torch.randn(4, 16)
    pooler = build_scaled_span_pooler(["attention"], 3)(16)
    weights = (pooler.attention(tokens)[:, 0] / 4).softmax(0)
    [pooled] = pooler(tokens, torch.tensor([0]), torch.tensor([4]))
    assert torch.allclose(pooled, weights @ pooler.projections["attention"](tokens), atol=1e-5)


def test_width_pooling_sees_only_the_width():
    pooler = build_span_pooler(["width"], 3)(4)
    two, other_two, wide = pooler(torch.randn(40, 4), *torch.tensor([(0, 2), (5, 7), (0, 40)]).T)
    assert torch.equal(two, other_two) and not torch.equal(two, wide)


def test_white_space_neither_counts_in_a_span_nor_bounds_it():
    doc = tokenize("a\nb c")
    assert [doc[s:e].text for s, e in word_spans(doc, 2)] == ["a", "a\nb", "b", "b c", "c"]


@pytest.fixture(scope="module")
def encoder(make_nlp):
    return shim_of(make_nlp().get_pipe("transformer").model).module


@given(text=st.text("ab Z.\n\u200b病", max_size=80), size=st.integers(3, 12))
def test_windows_hold_every_piece_once(encoder, text, size):
    doc = tokenize(text)
    cut, whole = (cut_windows(doc, encoder.splitter, encoder.special, n) for n in (size, 1000))
    assert cut.pieces.shape[1] <= size
    assert cut.pieces.flat[cut.places].tolist() == whole.pieces.flat[whole.places].tolist()
    assert set(cut.tokens) == {token.i for token in doc if not token.is_space}


@given(n_pieces=st.integers(0, 30), room=st.integers(4, 9), stride=st.integers(1, 4))
def test_with_a_stride_a_piece_counts_where_it_has_most_context(encoder, n_pieces, room, stride):
    doc = tokenize(" ".join("abcdefghij"[i % 10] for i in range(n_pieces)))
    cut = cut_windows(doc, encoder.splitter, encoder.special, room + 2, stride)
    assert cut.owners.flat[cut.places].tolist() == list(range(n_pieces))
    assert [row[1] for row in cut.owners] == [stride * row for row in range(len(cut.owners))]
    for token, place in enumerate(cut.places):
        offsets = abs(numpy.nonzero(cut.owners == token)[1] - (room + 1) / 2)
        assert abs(place % cut.pieces.shape[1] - (room + 1) / 2) <= offsets.min() + 2


def test_windows_end_with_sentences(encoder):
    doc = tokenize("We saw rats. We saw the old smoker.")
    assert cut_windows(doc, encoder.splitter, encoder.special, 10).lengths.tolist() == [6, 8]


def test_a_name_has_one_vector_whatever_its_batch(toy_project):
    model = build_name_encoder(str(toy_project / "names")).initialize()
    together = model.predict(["lithium", "heart failure", "", "aspirin"])
    assert together[1] == pytest.approx(model.predict(["Heart failure"])[0], abs=1e-6)


def test_a_folder_without_tokenizer_files_is_refused(toy_project, tmp_path):
    folder = shutil.copytree(
        toy_project / "encoder", tmp_path / "bare", ignore=shutil.ignore_patterns("*token*")
    )
    with pytest.raises(InputError, match="no tokenizer files"):
        load_pretrained(str(folder))


def test_a_barred_token_may_lie_inside_a_span_but_not_at_its_edge():
    doc = tokenize("Loss of vision, OF")
    suggested = build_span_suggester(3, never_at_edge=["of", ","])([doc])
    texts = [doc[start:end].text for start, end in suggested.data.tolist()]
    assert texts == ["Loss", "Loss of vision", "vision", "vision, OF", "OF"]

"""The papers' formulas, against brute force and worked examples."""

import math
from collections import Counter
from itertools import product

import numpy
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from scripts.papers.bootstrap import f1, interval
from spacy_bionen import tags
from spacy_bionen.kb.tfidf import CharacterTfidf
from spacy_bionen.models.losses import arcface, marginal_nll

SCHEMES = ["IOB", "IOBES", "BILOU"]


@pytest.mark.parametrize("scheme", SCHEMES)
@pytest.mark.parametrize("n_tokens", range(5))
def test_viterbi_finds_the_best_of_all_well_formed_paths(scheme, n_tokens):
    names = tags.tag_set("XY", scheme)

    def is_well_formed(path):
        own = [names[tag] for tag in path]
        return tags.to_tags(tags.to_mentions(own), n_tokens, scheme) == own

    paths = list(filter(is_well_formed, product(range(len(names)), repeat=n_tokens)))
    for scores in numpy.random.default_rng(0).normal(size=(20, n_tokens, len(names))):
        best = max(paths, key=lambda path: sum(row[t] for row, t in zip(scores, path, strict=True)))
        assert tags.viterbi(scores, tags.transitions(names, scheme)) == list(best)


@pytest.mark.parametrize(
    ("scheme", "expected"), [("IOB", "BBIIOB"), ("IOBES", "SBIEOS"), ("BILOU", "UBILOU")]
)
def test_tags_of_each_scheme(scheme, expected):
    mentions = [(0, 1, "X"), (1, 4, "X"), (5, 6, "Y")]
    found = tags.to_tags(mentions, 6, scheme)
    assert "".join(tag[0] for tag in found) == expected
    assert list(tags.to_mentions(found)) == mentions


def test_an_inner_tag_that_continues_nothing_starts_a_mention():
    assert list(tags.to_mentions(["O", "I-X", "I-X", "I-Y"])) == [(1, 3, "X"), (3, 4, "Y")]


@given(
    st.lists(
        st.lists(st.tuples(st.floats(-9, 9), st.booleans()), min_size=4, max_size=4), min_size=1
    )
)
def test_the_marginal_likelihood_is_that_of_the_thesis(rows):
    expected = 0
    for row in rows:
        if right := sum(math.exp(score) for score, is_right in row if is_right):
            expected -= math.log(right / sum(math.exp(score) for score, _ in row))
    cells = torch.tensor(rows, dtype=torch.float64)
    assert marginal_nll(cells[..., 0], cells[..., 1].bool()).item() == pytest.approx(
        expected, abs=1e-9
    )


def test_arcface_on_a_worked_example():
    # 60° and the margin of 30° make a cosine of 0. 170° stops at 180°.
    cosines = torch.tensor([[0.5, 0.25, -0.5], [0.0, 0.0, math.cos(math.radians(170))]])
    first, second = math.log(1 + math.exp(1) + math.exp(-2)), 4 + math.log(2 + math.exp(-4))
    loss = arcface(4, math.pi / 6, cosines, torch.tensor([0, 2]), torch.tensor([1, 0.5]))
    assert loss.item() == pytest.approx(first + second / 2, abs=1e-5)


def test_the_sparse_score_is_the_cosine_of_tf_idf_vectors():
    names, text = ["abba", "cab", "", "b c"], "babc"

    def grams(name):
        return Counter([*name, *(name[i : i + 2] for i in range(len(name) - 1))])

    def vector(name):
        idf = {g: math.log(5 / (1 + sum(g in n for n in names))) + 1 for g in grams(name)}
        weights = {gram: count * idf[gram] for gram, count in grams(name).items()}
        return {gram: w / math.hypot(*weights.values()) for gram, w in weights.items()}

    expected = [sum(w * vector(text).get(g, 0) for g, w in vector(n).items()) for n in names]
    assert CharacterTfidf(names).scores([text], range(4))[0] == pytest.approx(expected, abs=1e-6)


def test_the_bootstrap_is_paired():
    better = {str(i): [1 + i, 100, 100] for i in range(90)}
    worse = {document: [right - 1, 100, 100] for document, (right, *_) in better.items()}
    assert f1(better) == pytest.approx(45.5)
    assert interval(better, worse) == pytest.approx((1, 1))
    low, high = interval(better, dict(zip(better, reversed(worse.values()), strict=True)))
    assert low < -5 and high > 5

"""The default method: a small network over each candidate's features."""

from collections.abc import Iterator, Sequence
from typing import Any

import faiss
import numpy
from spacy.util import registry

from ..models.heading_ranker import build_heading_ranker, fit_heading_ranker, predict_chances
from .article import Article
from .associations import Associations, cues_of
from .candidates import Candidates, Knowledge
from .headings import Headings
from .method import Indexed, Method, Scores
from .sources import Sources

N_TOPICS = 8
N_FOLDS = 3


class RankerMethod(Method):
    def __init__(self, width: int, epochs: int) -> None:
        self.model = build_heading_ranker(width)
        self.epochs = epochs

    def _learn(self, train: Sequence[Indexed], dev: Sequence[Indexed]) -> None:
        """An article's associations come from other articles: once from those of other topics, as
        for a new drug, and once from any."""
        headings = train[0].article.headings
        knowledge = Knowledge(headings)
        sources = [Sources.of(item.article) for item in train]
        cues = (cues_of(headings, own) for own in sources)
        lessons = list(zip(cues, (item.gold for item in train), strict=True))
        features, right = [], []
        for is_held in _held_out(headings, train):
            others = (lessons[i] for i in numpy.flatnonzero(~is_held))
            candidates = Candidates(knowledge, Associations.learn(headings, others))
            for i in numpy.flatnonzero(is_held):
                rows, own = candidates(train[i].article, sources[i])
                features.append(own)
                right.append(numpy.isin(rows, list(train[i].gold)))
        fit_heading_ranker(self.model, numpy.vstack(features), numpy.hstack(right), self.epochs)
        self._candidates = Candidates(knowledge, Associations.learn(headings, lessons))

    def scores(self, article: Article) -> Scores:
        rows, features = self._candidates(article, Sources.of(article))
        chances = predict_chances(self.model, features)
        return dict(zip(rows.tolist(), chances.tolist(), strict=True))

    def state(self) -> dict[str, Any]:
        associations = self._candidates.associations.state()
        return super().state() | {"associations": associations, "model": self.model.to_bytes()}

    def set_state(self, state: dict[str, Any], headings: Headings) -> None:
        super().set_state(state, headings)
        self.model.from_bytes(state["model"])
        associations = Associations.from_state(state["associations"])
        self._candidates = Candidates(Knowledge(headings), associations)


def _held_out(headings: Headings, train: Sequence[Indexed]) -> Iterator[numpy.ndarray]:
    """Topics are clusters of the articles, by the vectors of their headings."""
    themes = numpy.array([headings.vectors[list(item.gold)].sum(axis=0) for item in train])
    faiss.normalize_L2(themes)
    n_topics = min(N_TOPICS, len(train))
    clusters = faiss.Kmeans(themes.shape[1], n_topics, spherical=True, min_points_per_centroid=1)
    clusters.train(themes)
    for groups in clusters.assign(themes)[1], numpy.arange(len(train)) % N_FOLDS:
        yield from (groups == group for group in numpy.unique(groups))


@registry.misc("spacy_bionen.RankerIndexer.v1")
def create_ranker_method(width: int = 32, epochs: int = 3) -> Method:
    return RankerMethod(width, epochs)

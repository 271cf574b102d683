"""What every indexing method has: scores for an article's candidates, and a threshold."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy

from .article import Article
from .headings import Headings

# By a heading's row, from 0 to 1.
Scores = dict[int, float]


class Indexed(NamedTuple):
    article: Article
    # The rows of the headings that its indexers gave it.
    gold: frozenset[int]


class Method:
    threshold = 0.5

    def fit(self, train: Sequence[Indexed], dev: Sequence[Indexed]) -> None:
        """Learn from `train`, and choose the threshold on `dev`."""
        self._learn(train, dev)
        self.threshold = best_threshold([self.scores(item.article) for item in dev], dev)

    def _learn(self, train: Sequence[Indexed], dev: Sequence[Indexed]) -> None:
        raise NotImplementedError

    def scores(self, article: Article) -> Scores:
        raise NotImplementedError

    def state(self) -> dict[str, Any]:
        """Plain data, for msgpack."""
        return {"threshold": self.threshold}

    def set_state(self, state: dict[str, Any], headings: Headings) -> None:
        self.threshold = state["threshold"]


def best_threshold(scores: Sequence[Scores], indexed: Sequence[Indexed]) -> float:
    """The least score to choose for the best F1."""
    values = numpy.array([score for own in scores for score in own.values()])
    if not len(values):
        return Method.threshold
    pairs = zip(scores, indexed, strict=True)
    right = [row in item.gold for own, item in pairs for row in own]
    levels, places = numpy.unique(-values, return_inverse=True)
    chosen = numpy.bincount(places).cumsum()
    n_gold = sum(len(item.gold) for item in indexed)
    f1 = 2 * numpy.bincount(places, right).cumsum() / (chosen + n_gold)
    # Halfway to the next score, so that rounding moves no heading across.
    lower = numpy.append(levels[1:], 0.0)
    return float(-(levels + lower)[f1.argmax()] / 2)

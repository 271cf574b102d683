"""The mean of two methods' scores."""

from collections.abc import Sequence
from typing import Any

from spacy.util import registry

from .article import Article
from .headings import Headings
from .method import Indexed, Method, Scores


class EnsembleMethod(Method):
    def __init__(self, *members: Method) -> None:
        self.members = members

    def _learn(self, train: Sequence[Indexed], dev: Sequence[Indexed]) -> None:
        for member in self.members:
            member.fit(train, dev)

    def scores(self, article: Article) -> Scores:
        mean: Scores = {}
        for member in self.members:
            for row, score in member.scores(article).items():
                mean[row] = mean.get(row, 0.0) + score / len(self.members)
        return mean

    def state(self) -> dict[str, Any]:
        return super().state() | {"members": [member.state() for member in self.members]}

    def set_state(self, state: dict[str, Any], headings: Headings) -> None:
        super().set_state(state, headings)
        for member, own in zip(self.members, state["members"], strict=True):
            member.set_state(own, headings)


@registry.misc("spacy_bionen.EnsembleIndexer.v1")
def create_ensemble_method(first: Method, second: Method) -> Method:
    return EnsembleMethod(first, second)

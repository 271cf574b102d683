"""The TTI-COIN paper's candidates: the linked headings, and the parents of all linked concepts."""

from collections import defaultdict
from collections.abc import Sequence

from spacy.util import registry

from .article import Article
from .method import Indexed, Method, Scores

# By a heading's row, the numbers of the article's mentions that speak for it.
Mentioned = dict[int, list[int]]


def linked_candidates(article: Article) -> tuple[Mentioned, Mentioned]:
    """The headings that are linked to, and those that are parents."""
    direct, as_parent = defaultdict(list), defaultdict(list)
    for number, row in enumerate(article.mentions.rows.tolist()):
        if row < len(article.headings):
            direct[row].append(number)
        for parent in article.headings.parents(row):
            as_parent[parent].append(number)
    return dict(direct), dict(as_parent)


class LinkedMethod(Method):
    def _learn(self, train: Sequence[Indexed], dev: Sequence[Indexed]) -> None:
        """There is nothing to learn."""

    def scores(self, article: Article) -> Scores:
        return dict.fromkeys(linked_candidates(article)[0], 1.0)


@registry.misc("spacy_bionen.LinkedIndexer.v1")
def create_linked_method() -> Method:
    """The baseline: every linked chemical that is a heading."""
    return LinkedMethod()

"""The TTI-COIN paper's neural method: a bag of sentences for each candidate (section III.C.2)."""

import random
from collections.abc import Sequence
from typing import Any

import numpy
from scipy.special import expit
from spacy.util import registry
from thinc.api import Adam, warmup_linear

from ..bars import progress_bar
from ..errors import InputError
from ..models.sentence_bags import Bag, Sentence, build_bag_classifier
from .article import Article
from .headings import Headings
from .linked import linked_candidates
from .method import Indexed, Method, Scores


class BagMethod(Method):
    def __init__(
        self, model: Any, max_sentences: int, steps: int, batch_size: int, learn_rate: float
    ) -> None:
        self.model = model
        self.max_sentences = max_sentences
        self.steps = steps
        self.batch_size = batch_size
        self.learn_rate = learn_rate

    def bags(self, article: Article) -> dict[int, Bag]:
        """Of more mentions than a bag holds, it takes the first and others evenly spread."""
        direct, as_parent = linked_candidates(article)
        mentions, bags = article.mentions, {}
        for row in sorted(direct.keys() | as_parent.keys()):
            name = article.headings.names[row]
            own = [(number, "") for number in direct.get(row, [])]
            own = sorted(own + [(number, name) for number in as_parent.get(row, [])])
            picks = numpy.linspace(0, len(own) - 1, min(len(own), self.max_sentences), dtype=int)
            bags[row] = [
                Sentence(article.tokens, mentions.starts[number], mentions.ends[number], term)
                for number, term in map(own.__getitem__, picks)
            ]
        return bags

    def _learn(self, train: Sequence[Indexed], dev: Sequence[Indexed]) -> None:
        lessons = [
            (bag, row in item.gold)
            for item in train
            for row, bag in self.bags(item.article).items()
        ]
        if not lessons:
            raise InputError("No training document has a mention that is linked to MeSH")
        self.model.initialize()
        rates: Any = warmup_linear(self.learn_rate, self.steps // 10, self.steps)
        optimizer, rng = Adam(rates, use_averages=False), random.Random(0)
        with progress_bar("steps") as bar:
            for _ in range(self.steps):
                bags, right = zip(*rng.choices(lessons, k=self.batch_size), strict=True)
                logits, backprop = self.model.begin_update(bags)
                gradient = (expit(self.model.ops.to_numpy(logits)) - right) / len(right)
                backprop(self.model.ops.asarray1f(gradient))
                self.model.finish_update(optimizer)
                optimizer.step_schedules()
                bar.update()

    def scores(self, article: Article) -> Scores:
        if not (bags := self.bags(article)):
            return {}
        logits = self.model.ops.to_numpy(self.model.predict(list(bags.values())))
        return dict(zip(bags, expit(logits).tolist(), strict=True))

    def state(self) -> dict[str, Any]:
        return super().state() | {"model": self.model.to_bytes()}

    def set_state(self, state: dict[str, Any], headings: Headings) -> None:
        super().set_state(state, headings)
        self.model.from_bytes(state["model"])


@registry.misc("spacy_bionen.BagIndexer.v1")
def create_bag_method(
    name: str,
    context: int = 16,
    max_mention: int = 13,
    heads: int = 8,
    dropout: float = 0.43,
    max_sentences: int = 4,
    steps: int = 1500,
    batch_size: int = 8,
    learn_rate: float = 1e-4,
) -> Method:
    """`name` is a Hugging Face model or a folder, read at initialization only. `context` and
    `max_mention` count wordpieces."""
    model = build_bag_classifier(name, context, max_mention, heads, dropout)
    return BagMethod(model, max_sentences, steps, batch_size, learn_rate)

"""Precision, recall and F1 of sets."""

from collections.abc import Set
from dataclasses import dataclass

from ..formats.records import Mention


def span_key(mention: Mention) -> tuple:
    return mention.start, mention.end, mention.label


def span_with_ids_key(mention: Mention) -> tuple:
    return *span_key(mention), frozenset(mention.ids)


@dataclass
class Overlap:
    right: int = 0
    gold: int = 0
    predicted: int = 0

    def add(self, gold: Set, predicted: Set) -> None:
        self.right += len(gold & predicted)
        self.gold += len(gold)
        self.predicted += len(predicted)

    @property
    def precision(self) -> float:
        return self.right / max(1, self.predicted)

    @property
    def recall(self) -> float:
        return self.right / max(1, self.gold)

    @property
    def f1(self) -> float:
        return 2 * self.right / max(1, self.gold + self.predicted)

"""BioCreative VII's approximate measures: spans that overlap, and ids near each other in MeSH."""

from collections.abc import Callable, Iterable, Sequence, Set
from functools import cache
from statistics import fmean

import numpy

from ..formats.records import Mention
from .counts import Overlap

Parents = Callable[[str], Iterable[str]]
# By ancestor, the shortest way up to it, with both ends.
Ways = dict[str, tuple[str, ...]]


def span_scores(pairs: Iterable[tuple[Sequence[Mention], Sequence[Mention]]]) -> dict[str, float]:
    """Each pair is a text's gold and predicted mentions. One may overlap several of the others,
    so precision and recall have counts of their own."""
    found: list[bool] = []
    right: list[bool] = []
    for gold, predicted in pairs:
        found += _overlapped(gold, predicted)
        right += _overlapped(predicted, gold)
    precision, recall = (fmean(hits or [0]) for hits in (right, found))
    f1 = 2 * precision * recall / (precision + recall or 1)
    return {"precision": precision, "recall": recall, "f1": f1, "gold": len(found)}


def _overlapped(mentions: Sequence[Mention], others: Sequence[Mention]) -> list[bool]:
    length = max((mention.end for mention in mentions), default=0)
    covered = {mention.label: numpy.zeros(length, bool) for mention in mentions}
    for other in others:
        if other.label in covered:
            covered[other.label][other.start : other.end] = True
    distinct = {(mention.start, mention.end, mention.label) for mention in mentions}
    return [bool(covered[label][start:end].any()) for start, end, label in distinct]


class Hierarchy:
    def __init__(self, parents: Parents) -> None:
        self._parents = parents
        self._ways_up = cache(self._find_ways_up)

    def _find_ways_up(self, concept_id: str) -> Ways:
        ways: Ways = {concept_id: (concept_id,)}
        queue = [concept_id]
        for child in queue:
            for parent in sorted(set(self._parents(child)) - ways.keys()):
                ways[parent] = (*ways[child], parent)
                queue.append(parent)
        return ways

    def extended(self, gold: Set[str], predicted: Set[str]) -> tuple[set[str], set[str]]:
        """Each id meets the nearest id of the other set in their lowest common ancestor, and each
        of the two sets gains the way up there (Kosmopoulos et al. 2015)."""
        sets = set(gold), set(predicted)
        for ids, others, (own, other) in (gold, predicted, sets), (predicted, gold, sets[::-1]):
            reached = self._shortest_ways(others)
            for concept_id in ids:
                ways = self._ways_up(concept_id)
                lengths = {a: len(ways[a]) + len(reached[a]) for a in ways if a in reached}
                if lengths:
                    lowest = min(lengths, key=lengths.__getitem__)
                    own.update(ways[lowest])
                    other.update(reached[lowest])
        return sets

    def _shortest_ways(self, ids: Set[str]) -> Ways:
        ways = (way for concept_id in ids for way in self._ways_up(concept_id).values())
        return {way[-1]: way for way in sorted(ways, key=lambda w: (len(w), w), reverse=True)}

    def id_scores(self, pairs: Iterable[tuple[Set[str], Set[str]]]) -> dict[str, float]:
        """Each pair is a document's gold and predicted ids. As in the track, each figure is the
        mean over the documents, so F1 does not follow from the other two."""
        overlaps, n_gold = [], 0
        for gold, predicted in pairs:
            if gold or predicted:
                overlaps.append(Overlap())
                overlaps[-1].add(*self.extended(gold, predicted))
                n_gold += len(gold)
        names = "precision", "recall", "f1"
        means = {name: fmean([getattr(own, name) for own in overlaps] or [0]) for name in names}
        return means | {"gold": n_gold}

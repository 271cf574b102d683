"""Which headings the indexers gave to the training articles that name a concept."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy

from .headings import Headings, Tie
from .sources import Sources

# Of articles with no heading, added to each concept's own.
SMOOTHING = 2.0
MIN_RATE = 0.1

# A concept's row, and whether it is only the parent or the class of one that is named.
Cue = tuple[int, bool]


def kin(headings: Headings, row: int) -> set[int]:
    return {target for target, kind, _ in headings.ties(row) if kind != Tie.BROADER_ACTION}


@dataclass
class Associations:
    # The share of a cue's articles that have each other heading.
    rates: dict[Cue, dict[int, float]]
    # For each heading: how many articles name it, and how many of those have it as a heading.
    counts: numpy.ndarray

    @classmethod
    def learn(
        cls, headings: Headings, lessons: Iterable[tuple[dict[Cue, float], frozenset[int]]]
    ) -> "Associations":
        totals: dict[Cue, float] = defaultdict(float)
        together: dict[Cue, dict[int, float]] = defaultdict(lambda: defaultdict(float))
        counts = numpy.zeros((len(headings), 2), "float32")
        for cues, gold in lessons:
            for cue, weight in cues.items():
                totals[cue] += weight
                for heading in gold:
                    together[cue][heading] += weight
        rates = {}
        for (row, is_kin), total in totals.items():
            own = together[row, is_kin]
            if row < len(headings):
                chosen = own.pop(row, 0)
                if not is_kin:
                    counts[row] = total, chosen
            shares = {heading: own[heading] / (total + SMOOTHING) for heading in sorted(own)}
            rates[row, is_kin] = {h: share for h, share in shares.items() if share >= MIN_RATE}
        return cls({cue: own for cue, own in rates.items() if own}, counts)

    @property
    def features(self) -> numpy.ndarray:
        """A row for each heading."""
        named, chosen = self.counts.T
        return numpy.column_stack([chosen, named - chosen]) / (named[:, None] + SMOOTHING)

    def state(self) -> dict[str, Any]:
        rates = [[*cue, *pair] for cue, own in self.rates.items() for pair in own.items()]
        return {"rates": rates, "counts": self.counts}

    @classmethod
    def from_state(cls, state: dict[str, Any]) -> "Associations":
        rates: dict[Cue, dict[int, float]] = defaultdict(dict)
        for row, is_kin, heading, rate in state["rates"]:
            rates[row, is_kin][heading] = rate
        return cls(dict(rates), state["counts"])


def cues_of(headings: Headings, sources: Sources) -> dict[Cue, float]:
    cues: dict[Cue, float] = {}
    for row, salience in zip(sources.rows.tolist(), sources.salience.tolist(), strict=True):
        for cue in (row, False), *((target, True) for target in kin(headings, row)):
            cues[cue] = max(salience, cues.get(cue, 0))
    return cues

"""From the texts of mentions to the probabilities of their concepts."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from math import prod

import numpy
from scipy.special import softmax
from thinc.api import Model

from ..composites import readings
from ..kb.candidates import Candidates, LabelTypes, Query, gather_candidates, search_by_text
from ..kb.choices import NO_CONCEPT, NOT_FOUND, Choices, list_choices
from ..kb.knowledge_base import KnowledgeBase
from ..models.linker import CONTEXT_SCALE

# Of the composites whose parts all have a name, the share that corpora read by those parts.
SPLIT_SHARE = 0.9
# The rankers never see the parts, so they overrate the whole by about this factor.
SPLIT_ODDS = 3.0
# The context is not asked when the runner-up has less than this share of the best's probability.
IN_DOUBT = 0.02


@dataclass
class Odds:
    """The probabilities that a mention means just these ids, and that it has no concept.
    What is left over is that of a concept that no search found."""

    of_ids: dict[tuple[str, ...], float]
    of_nil: float

    @property
    def best(self) -> tuple[tuple[str, ...], float]:
        return max(self.of_ids.items(), key=lambda item: item[1], default=((), 0.0))


@dataclass
class Ranking:
    kb: KnowledgeBase
    model: Model
    label_types: LabelTypes
    k: int
    use_ngrams: bool
    use_document: bool
    use_hierarchy: bool
    thorough: bool = False

    def embed(self, queries: Sequence[Query]) -> numpy.ndarray:
        return self._predict("name_encoder", [query.text for query in queries])

    def search(self, queries: Sequence[Query], vectors: numpy.ndarray) -> Candidates:
        if self.use_ngrams:
            return search_by_text(self.kb, queries, vectors, self.k, self.thorough)
        return gather_candidates(self.kb, queries, [self.kb.vectors.search(vectors, self.k)])

    def choices(
        self, candidates: Candidates, features: numpy.ndarray, vectors: numpy.ndarray
    ) -> Choices:
        logits = self._predict("name_ranker", features)
        switches = self.use_document, self.use_hierarchy
        return list_choices(candidates, logits, vectors, self.label_types, *switches)

    def by_text(
        self, queries: Sequence[Query], context: numpy.ndarray | None = None, weight: float = 0.0
    ) -> list[Odds]:
        """The text decides whether there is a concept; text and context together decide which."""
        vectors = self.embed(queries)
        candidates = self.search(queries, vectors)
        features = candidates.features(vectors, self.use_ngrams, self.label_types)
        choices = self.choices(candidates, features, vectors)
        logits = self._predict("choice_ranker", choices.features).astype(float)
        odds = []
        for i, row in enumerate(softmax(numpy.where(choices.present, logits, -numpy.inf), axis=1)):
            present = choices.present[i, :NO_CONCEPT]
            targets, probabilities = choices.targets[i, present], row[:NO_CONCEPT][present]
            if (
                context is not None
                and (probabilities > IN_DOUBT * probabilities.max(initial=0)).sum() > 1
            ):
                (near,) = self.kb.vectors.search(context[i : i + 1], self.k, quick=True)
                rows = numpy.concatenate([candidates.rows[i, candidates.present[i]], near])
                fits = _context_logits(self.kb, rows, context[i], targets)
                shares = softmax(numpy.log(probabilities + 1e-30) + weight * fits)
                probabilities = shares * (1 - row[NO_CONCEPT] - row[NOT_FOUND]).clip(min=0)
            odds.append(self._odds(targets, probabilities, float(row[NO_CONCEPT])))
        return odds

    def by_context(self, context: numpy.ndarray) -> list[Odds]:
        odds = []
        for vector, rows in zip(context, self.kb.vectors.search(context, self.k), strict=True):
            targets = numpy.setdiff1d(self.kb.names.targets[rows], [self.kb.names.nil])
            fits = _context_logits(self.kb, rows, vector, targets)
            odds.append(self._odds(targets, softmax(fits) if len(fits) else fits, 0.0))
        return odds

    def add_split(self, query: Query, whole: Odds) -> Odds:
        """The best reading as several names takes its share of what the whole leaves open."""
        options = readings(query.text)
        texts = sorted({part for parts in options for part in parts})
        if not texts:
            return whole
        alone = replace(self, use_document=False)
        odds = alone.by_text([Query(text, text, query.label) for text in texts])
        best = {text: found.best for text, found in zip(texts, odds, strict=True)}
        parts = max(options, key=lambda parts: prod(best[part][1] for part in parts))
        ids = tuple(dict.fromkeys(concept_id for part in parts for concept_id in best[part][0]))
        share = SPLIT_SHARE * prod(best[part][1] for part in parts)
        kept, certainty = whole.best
        split = SPLIT_ODDS * share * (1 - certainty)
        total = certainty + split + (1 - share) * (1 - certainty)
        of_ids = defaultdict(float, {key: p * (1 - share) for key, p in whole.of_ids.items()})
        of_ids[kept] = certainty
        of_ids[kept if set(kept) == set(ids) else ids] += split
        of_nil = whole.of_nil * (1 - share) / total
        return Odds({key: p / total for key, p in of_ids.items() if key}, of_nil)

    def _odds(self, targets: numpy.ndarray, probabilities: numpy.ndarray, nil: float) -> Odds:
        ids = (tuple(self.kb.target_ids(target)) for target in targets.tolist())
        return Odds(dict(zip(ids, probabilities.tolist(), strict=True)), nil)

    def _predict(self, part: str, inputs: object) -> numpy.ndarray:
        return self.model.ops.to_numpy(self.model.get_ref(part).predict(inputs))


def _context_logits(
    kb: KnowledgeBase, rows: numpy.ndarray, context: numpy.ndarray, targets: numpy.ndarray
) -> numpy.ndarray:
    """By a target's nearest name: two concepts may share the name that the text matches, and the
    context tells them apart by their other names. One that only the document offers is neutral."""
    is_member = targets[:, None] == kb.names.targets[rows]
    nearest = numpy.where(is_member, kb.vectors.vectors(rows) @ context, -1).max(axis=1, initial=-1)
    return CONTEXT_SCALE * numpy.where(is_member.any(axis=1), nearest, nearest.max(initial=-1))

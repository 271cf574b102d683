"""From the texts of mentions to the probabilities of their concepts."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from math import prod

import numpy
from spacy.util import minibatch
from thinc.api import Model

from ..arrays import softmax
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
# Each step is taken for so many groups in a row, while its code and weights are in the CPU's cache.
GROUPS_IN_STEP = 16


@dataclass
class Group:
    """Names that inform each other. Each group has arrays of its own, since the rounding of a
    matrix product depends on its shape, and a result must not depend on other documents."""

    queries: Sequence[Query]
    contexts: numpy.ndarray | None = None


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
        return self.embed_texts([query.text for query in queries])

    def embed_texts(self, texts: list[str]) -> numpy.ndarray:
        return self._predict("name_encoder", texts)

    def search(self, queries: Sequence[Query], vectors: numpy.ndarray) -> Candidates:
        if self.use_ngrams:
            return search_by_text(self.kb, queries, vectors, self.k, self.thorough)
        return gather_candidates(self.kb, queries, [self.kb.vectors.search(vectors, self.k)])

    def name_logits(self, features: numpy.ndarray) -> numpy.ndarray:
        return self._predict("name_ranker", features)

    def choices(
        self, candidates: Candidates, name_logits: numpy.ndarray, vectors: numpy.ndarray
    ) -> Choices:
        switches = self.use_document, self.use_hierarchy
        return list_choices(candidates, name_logits, vectors, self.label_types, *switches)

    def by_text(self, groups: Sequence[Group], context_weight: float = 0.0) -> list[Odds]:
        """For the queries of all groups, end to end."""
        odds: list[Odds] = []
        for batch in minibatch(groups, GROUPS_IN_STEP):
            queries = [group.queries for group in batch]
            vectors = list(map(self.embed, queries))
            found = list(map(self.search, queries, vectors))
            features = [
                candidates.features(own, self.use_ngrams, self.label_types)
                for candidates, own in zip(found, vectors, strict=True)
            ]
            name_logits = list(map(self.name_logits, features))
            choices = list(map(self.choices, found, name_logits, vectors))
            logits = [self._predict("choice_ranker", own.features) for own in choices]
            for parts in zip(batch, found, choices, logits, strict=True):
                odds += self._weigh(*parts, context_weight)
        return odds

    def _weigh(
        self,
        group: Group,
        candidates: Candidates,
        choices: Choices,
        logits: numpy.ndarray,
        context_weight: float,
    ) -> Iterator[Odds]:
        """The text decides whether there is a concept; text and context together decide which."""
        by_text = softmax(numpy.where(choices.present, logits.astype(float), -numpy.inf))
        of_targets = by_text[:, :NO_CONCEPT]
        rivals = (of_targets > IN_DOUBT * of_targets.max(axis=1, keepdims=True)).sum(axis=1)
        for i, row in enumerate(by_text):
            present = choices.present[i, :NO_CONCEPT]
            targets, probabilities = choices.targets[i, present], of_targets[i, present]
            if group.contexts is not None and context_weight and rivals[i] > 1:
                (near,) = self.kb.vectors.search(group.contexts[i : i + 1], self.k, quick=True)
                rows = numpy.concatenate([candidates.rows[i, candidates.present[i]], near])
                fits = _context_logits(self.kb, rows, group.contexts[i], targets)
                shares = softmax(numpy.log(probabilities + 1e-30) + context_weight * fits)
                probabilities = shares * (1 - row[NO_CONCEPT] - row[NOT_FOUND]).clip(min=0)
            nil = float(row[NO_CONCEPT])
            # The rankers learned to doubt "heart" and "CDDP". A user who lists one means it.
            if len(named := candidates.named_by_user(i)):
                shares = numpy.isin(targets, named) * (probabilities + 1e-30)
                if shares.any():
                    left = max(0, 1 - probabilities.sum())
                    probabilities, nil = probabilities + left * shares / shares.sum(), 0.0
            yield self._odds(targets, probabilities, nil)

    def by_context(self, group: Group) -> list[Odds]:
        contexts, odds = group.contexts, []
        assert contexts is not None
        for vector, rows in zip(contexts, self.kb.vectors.search(contexts, self.k), strict=True):
            targets = numpy.setdiff1d(self.kb.names.targets[rows], [self.kb.names.nil])
            fits = _context_logits(self.kb, rows, vector, targets)
            odds.append(self._odds(targets, softmax(fits) if len(fits) else fits, 0.0))
        return odds

    def with_splits(self, queries: Sequence[Query], wholes: Sequence[Odds]) -> list[Odds]:
        """Each composite is also read as several names."""
        options = [readings(query.text) for query in queries]
        texts = [sorted({part for parts in own for part in parts}) for own in options]
        groups = [
            Group([Query(text, text, query.label) for text in own])
            for query, own in zip(queries, texts, strict=True)
            if own
        ]
        of_parts = iter(replace(self, use_document=False).by_text(groups))
        return [
            _add_split(whole, own, {part: next(of_parts).best for part in parts}) if own else whole
            for whole, own, parts in zip(wholes, options, texts, strict=True)
        ]

    def _odds(self, targets: numpy.ndarray, probabilities: numpy.ndarray, nil: float) -> Odds:
        ids = (tuple(self.kb.target_ids(target)) for target in targets.tolist())
        return Odds(dict(zip(ids, probabilities.tolist(), strict=True)), nil)

    def _predict(self, part: str, inputs: object) -> numpy.ndarray:
        return self.model.ops.to_numpy(self.model.get_ref(part).predict(inputs))


def _add_split(
    whole: Odds, options: list[tuple[str, ...]], best: dict[str, tuple[tuple[str, ...], float]]
) -> Odds:
    """The best reading as several names takes its share of what the whole leaves open."""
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


def _context_logits(
    kb: KnowledgeBase, rows: numpy.ndarray, context: numpy.ndarray, targets: numpy.ndarray
) -> numpy.ndarray:
    """By a target's nearest name: two concepts may share the name that the text matches, and the
    context tells them apart by their other names. One that only the document offers is neutral."""
    is_member = targets[:, None] == kb.names.targets[rows]
    nearest = numpy.where(is_member, kb.vectors.vectors(rows) @ context, -1).max(axis=1, initial=-1)
    return CONTEXT_SCALE * numpy.where(is_member.any(axis=1), nearest, nearest.max(initial=-1))

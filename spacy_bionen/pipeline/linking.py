"""What `bionen_linker` does with mentions, on a pipeline's shared encoder or on its own."""

from collections import defaultdict
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy
from spacy.language import Language
from spacy.tokens import Doc, Span
from thinc.api import Model

from ..kb.candidates import LabelTypes, Query
from ..kb.knowledge_base import KnowledgeBase
from ..models.suggesters import join_spans, split_rows
from ..threads import one_thread
from .abbreviations import LongForms
from .head import token_ranges
from .links import NAMES_PER_CALL, BaseLinker, Link, find_linker
from .phrases import merge_queries, queries_of
from .ranking import Group, Odds, Ranking


class Linking(BaseLinker):
    @property
    def kb(self) -> KnowledgeBase:
        raise NotImplementedError

    def set_kb(self, kb: KnowledgeBase | str | Path) -> None:
        raise NotImplementedError

    @property
    def network(self) -> Model:
        raise NotImplementedError

    @property
    def label_types(self) -> LabelTypes:
        raise NotImplementedError

    @property
    def ranking(self) -> Ranking:
        switches = self.use_ngrams, self.use_document, self.use_hierarchy
        return Ranking(self.kb, self.network, self.label_types, self.k, *switches)

    def _link_texts(self, texts: list[str], label: str) -> list[Link]:
        ranking = replace(self.ranking, use_document=False)
        queries = [Query(text, text, self._known_label(label)) for text in texts]
        odds = ranking.by_text([Group([query]) for query in queries])
        odds = ranking.with_splits(queries, odds) if self.split_composites else odds
        return list(map(self._decide, odds))

    def _known_label(self, label: str) -> str:
        """Another pipeline's "Disease" is the linker's "DISEASE"."""
        return next((own for own in self.label_types if own.lower() == label.lower()), label)

    @one_thread()
    def _link(self, docs: list[Doc], mentions: list[list[Span]]) -> list[list[Link]]:
        """The documents have been through the encoder."""
        if not any(mentions):
            return [[] for _ in docs]
        queries, inputs = self._prepare(docs, mentions)
        contexts = split_rows(self.network.predict(inputs), inputs[1], self.network.ops)
        by_doc = list(map(self._grouped, queries, contexts))
        links = map(self._decide, self._odds([group for groups, _ in by_doc for group in groups]))
        answers = []
        for groups, places in by_doc:
            own = [next(links) for group in groups for _ in group.queries]
            answers.append([own[place] for place in places])
        return answers

    def _prepare(
        self, docs: list[Doc], mentions: list[list[Span]]
    ) -> tuple[list[list[Query]], Any]:
        """The queries and the model's input. An abbreviation stands for its long form in both."""
        queries, ranges = [], []
        for doc, spans in zip(docs, mentions, strict=True):
            long_forms = LongForms(doc, self.resolve_abbreviations)
            queries.append(queries_of(doc, spans, long_forms))
            ranges.append(token_ranges(map(long_forms.meant_span, spans)))
        return queries, (docs, join_spans(ranges, self.network.ops))

    def _grouped(
        self, queries: list[Query], by_mention: numpy.ndarray
    ) -> tuple[list[Group], list[int]]:
        """A document's names, and the place of each mention among them."""
        places = list(range(len(queries)))
        if self.use_document:
            queries, places = merge_queries(queries)
        contexts = numpy.zeros((len(queries), by_mention.shape[1]), "float32")
        numpy.add.at(contexts, places, unit(by_mention))
        return [Group(queries[rows], unit(contexts[rows])) for rows in _calls(queries)], places

    def _odds(self, groups: list[Group]) -> list[Odds]:
        ranking = self.ranking
        if not self.use_text:
            return [odds for group in groups for odds in ranking.by_context(group)]
        odds = ranking.by_text(groups, self.context_weight)
        queries = [query for group in groups for query in group.queries]
        return ranking.with_splits(queries, odds) if self.split_composites else odds

    def _decide(self, odds: Odds) -> Link:
        """A concept's probability is that of all the answers that hold it."""
        concepts: dict[str, float] = defaultdict(float)
        for ids, probability in odds.of_ids.items():
            for concept_id in ids:
                concepts[concept_id] += probability
        ids, score = odds.best
        if not ids or score < self.threshold or 1 - sum(odds.of_ids.values()) > self.nil_threshold:
            ids, score = (), odds.of_nil
        ranked = sorted(concepts, key=lambda c: (c not in ids, -concepts[c]))
        ranking = [(c, min(1.0, concepts[c])) for c in ranked if concepts[c] >= self.threshold]
        return Link(ranked[: len(ids)], min(1.0, score), ranking[: self.max_entities_per_mention])


def link_scores(nlp: Language, spans: list[Span]) -> numpy.ndarray | None:
    """What the pipeline's linker, if it has one, would score each span by its text alone."""
    linker = find_linker(nlp)
    if not isinstance(linker, Linking):
        return None
    ranking = replace(linker.ranking, use_document=False)
    queries, places = merge_queries(queries_of(spans[0].doc, spans))
    odds = ranking.by_text([Group(queries[rows]) for rows in _calls(queries)])
    scores = numpy.array([own.best[1] for own in odds])[places]
    # That a user's own vocabulary lacks a name says nothing against the span.
    return scores.clip(min=0.5) if linker.kb.first_own_name == 0 else scores


def _calls(queries: list[Query]) -> list[slice]:
    return [slice(at, at + NAMES_PER_CALL) for at in range(0, len(queries), NAMES_PER_CALL)]


def unit(vectors: numpy.ndarray) -> numpy.ndarray:
    return vectors / numpy.linalg.norm(vectors, axis=1, keepdims=True).clip(min=1e-12)

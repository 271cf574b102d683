"""What `bionen_linker` does with mentions, on a pipeline's shared encoder or on its own."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy
from spacy.language import Language
from spacy.tokens import Doc, Span
from spacy.util import minibatch
from thinc.api import Model

from ..errors import InputError
from ..formats.names import MAX_NAME_LENGTH
from ..ids import NIL
from ..kb.candidates import LabelTypes, Query
from ..kb.knowledge_base import KnowledgeBase
from ..models.suggesters import join_spans, split_rows
from ..threads import one_thread
from .abbreviations import LongForms
from .head import token_ranges
from .phrases import merge_queries, queries_of
from .ranking import Group, Odds, Ranking

# So many of a document's distinct names inform each other, which keeps the time linear.
NAMES_PER_CALL = 128


@dataclass(kw_only=True, eq=False, repr=False)
class Settings:
    k: int
    max_entities_per_mention: int
    threshold: float
    nil_threshold: float
    context_weight: float
    use_text: bool
    use_ngrams: bool
    use_document: bool
    use_hierarchy: bool
    split_composites: bool
    resolve_abbreviations: bool
    # The config's `labels`. To spaCy, a component's `labels` are those that it predicts.
    linked_labels: list[str] | None
    candidates_attribute: str


@dataclass
class Link:
    ids: list[str]
    score: float
    ranking: list[tuple[str, float]]


class Linking(Settings):
    """The settings are attributes, as scispaCy's are, and may be changed at any time."""

    name: str

    def _configure(self, settings: Settings) -> None:
        if min(settings.k, settings.max_entities_per_mention) < 1:
            raise InputError(f"{self.name}: `k` and `max_entities_per_mention` must be 1 or more")
        if not (settings.use_text or settings.context_weight):
            raise InputError(
                f"{self.name} has nothing to link by: set `use_text` or `context_weight`"
            )
        vars(self).update(vars(settings))
        self._add_attribute()

    def _add_attribute(self) -> None:
        if not Span.has_extension(self.candidates_attribute):
            Span.set_extension(self.candidates_attribute, default=[], force=True)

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

    def set_annotations(self, docs: Iterable[Doc], scores: list[list[Link]]) -> None:
        # A process that unpickles the linker never runs its factory.
        self._add_attribute()
        for doc, links in zip(docs, scores, strict=True):
            for ent, link in zip(self._mentions(doc), links, strict=True):
                # An entity reads its id from its tokens; setting `ent.kb_id_` would be lost.
                for token in ent:
                    token.ent_kb_id_ = link.ids[0] if link.ids else NIL
                ent._.kb_ids = list(link.ids)
                ent._.kb_score = link.score
                ent._.set(self.candidates_attribute, list(link.ranking))

    @one_thread()
    def link_names(self, names: Iterable[str], label: str = "") -> list[dict[str, Any]]:
        """For each string, with no context: `text`, `kb_id`, `kb_ids`, `name`, `score`, and the
        ranked `candidates`, each with `kb_id`, `name` and `score`."""
        if isinstance(names, str):
            raise InputError(f"Give a list of names, such as [{names[:40]!r}]")
        names = list(names)
        for place, name in enumerate(names):
            if not isinstance(name, str) or len(name) > MAX_NAME_LENGTH:
                raise InputError(
                    f"Name {place + 1} ({str(name)[:40]}) must be a string of at most "
                    f"{MAX_NAME_LENGTH:,} characters"
                )
        ranking = replace(self.ranking, use_document=False)
        links: dict[str, Link] = defaultdict(lambda: Link([], 1.0, []))
        for batch in minibatch(dict.fromkeys(filter(None, map(str.strip, names))), NAMES_PER_CALL):
            queries = [Query(text, text, self._known_label(label)) for text in batch]
            odds = ranking.by_text([Group([query]) for query in queries])
            odds = ranking.with_splits(queries, odds) if self.split_composites else odds
            links.update(zip(batch, map(self._decide, odds), strict=True))
        return [self._described(name, links[name.strip()]) for name in names]

    def _described(self, text: str, link: Link) -> dict[str, Any]:
        concepts = self.kb.cui_to_entity
        return {
            "text": text,
            "kb_id": link.ids[0] if link.ids else NIL,
            "kb_ids": list(link.ids),
            "name": concepts[link.ids[0]].canonical_name if link.ids else None,
            "score": link.score,
            "candidates": [
                {"kb_id": concept_id, "name": concepts[concept_id].canonical_name, "score": score}
                for concept_id, score in link.ranking
            ],
        }

    def _known_label(self, label: str) -> str:
        """Another pipeline's "Disease" is the linker's "DISEASE"."""
        return next((own for own in self.label_types if own.lower() == label.lower()), label)

    def _mentions(self, doc: Doc) -> list[Span]:
        if self.linked_labels is None:
            return list(doc.ents)
        wanted = {label.casefold() for label in self.linked_labels}
        return [ent for ent in doc.ents if ent.label_.casefold() in wanted]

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


def find_linkers(nlp: Language) -> list[Linking]:
    pipes: list[object] = [pipe for _, pipe in nlp.pipeline]
    return [pipe for pipe in pipes if isinstance(pipe, Linking)]


def find_linker(nlp: Language) -> Linking | None:
    return next(iter(find_linkers(nlp)), None)


def required_linker(nlp: Language) -> Linking:
    if (linker := find_linker(nlp)) is None:
        raise InputError(f"The pipeline has no bionen_linker: its components are {nlp.pipe_names}")
    return linker


def link_scores(nlp: Language, spans: list[Span]) -> numpy.ndarray | None:
    """What the pipeline's linker, if it has one, would score each span by its text alone."""
    linker = find_linker(nlp)
    if linker is None:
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

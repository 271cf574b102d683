"""Running a pipeline over records, to annotate them or to be scored on them."""

from collections import ChainMap
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import tee
from typing import Any

from spacy.language import Language
from spacy.tokens import Doc, Span
from spacy.util import filter_spans

from ..errors import InputError
from ..formats.records import Heading, Mention, Record
from ..kb.concepts import Concept
from ..scoring.approximate import Hierarchy
from ..scoring.report import Outcome, score, score_indexing, seen_forms
from .documents import predicted_mentions, span_of
from .indexer import find_indexer
from .links import BaseLinker, find_linker, find_linkers
from .ner import SpanRecognizer
from .pretrained import names_before_linker
from .tagger import Tagger


def annotate(nlp: Language, records: Iterable[Record]) -> Iterator[Record]:
    """Each record, with the pipeline's mentions and headings in place of its own."""
    linkers, indexer = find_linkers(nlp), find_indexer(nlp)
    originals, copies = tee(records)
    docs = nlp.pipe(tokenized(nlp, record) for record in copies)
    for record, doc in zip(originals, docs, strict=True):
        mentions = [_named(mention, linkers) for mention in predicted_mentions(doc)]
        headings = None
        if indexer is not None:
            headings = [Heading(i, indexer.name_of(i), score) for i, score in doc._.mesh_index]
        yield replace(record, mentions=mentions, headings=headings)


def _named(mention: Mention, linkers: list[BaseLinker]) -> Mention:
    concepts: Mapping[str, Concept] = ChainMap(*(linker.kb.cui_to_entity for linker in linkers))
    found = map(concepts.get, mention.ids)
    name, *further = [None if concept is None else concept.canonical_name for concept in found] or [
        None
    ]
    return replace(mention, name=name, further_names=tuple(further))


def encode_gold_mentions(nlp: Language, records: Sequence[Record]) -> Iterator[tuple[Doc, int]]:
    """Documents as the linker would get them, but with the gold mentions for entities, each with
    its record's index. A mention that the tokenizer cannot mark is left out: a miss."""
    docs = ((doc, i) for i, record in enumerate(records) for doc in _with_gold_ents(nlp, record))
    return nlp.pipe(
        docs, as_tuples=True, disable=set(nlp.pipe_names) - set(names_before_linker(nlp))
    )


def link_encoded(
    nlp: Language, docs: Iterable[tuple[Doc, int]], n_records: int
) -> list[list[Mention]]:
    linked: list[list[Mention]] = [[] for _ in range(n_records)]
    linker: Any = find_linker(nlp)
    if linker is not None:
        for doc, i in docs:
            linked[i] += predicted_mentions(linker(doc))
    return linked


@dataclass
class Trial:
    """A pipeline's run over a corpus. Only labels that both have are scored."""

    outcomes: list[Outcome]
    labels: set[str]
    unscored_labels: set[str]
    hierarchy: Hierarchy
    has_headings: bool

    @classmethod
    def of(
        cls, nlp: Language, gold: Sequence[Record], parents: Mapping[str, list[str]] | None = None
    ) -> "Trial":
        """With no `parents`, those of the linker's knowledge base serve."""
        gold = with_main_ids(nlp, gold)
        marked = {mention.label for record in gold for mention in record.mentions}
        recognizers = [
            pipe for _, pipe in nlp.pipeline if isinstance(pipe, SpanRecognizer | Tagger)
        ]
        known = {label.upper() for pipe in recognizers for label in pipe.labels} or marked
        is_indexed = any(record.headings for record in gold)
        has_headings = is_indexed and find_indexer(nlp) is not None
        if not marked and not has_headings:
            raise InputError(
                f"{gold[0].place}: the corpus has only MeSH headings, and the pipeline has no "
                "bionen_indexer; give a pipeline with one"
            )
        if marked and not marked & known:
            raise InputError(
                f"{gold[0].place}: the corpus marks {sorted(marked)}, and the pipeline finds "
                f"{sorted(known)}; give a corpus with the pipeline's labels"
            )
        linked = link_encoded(nlp, encode_gold_mentions(nlp, gold), len(gold))
        outcomes = list(map(_outcome, gold, annotate(nlp, gold), linked))
        unscored = marked ^ known | ({"MeSH headings"} if is_indexed != has_headings else set())
        return cls(outcomes, marked & known, unscored, _hierarchy(nlp, parents), has_headings)

    def scores(self, training: Sequence[Record] | None = None) -> dict[str, Any]:
        seen = None if training is None else seen_forms(training)
        report = score(self.outcomes, self.labels, seen, self.hierarchy) if self.labels else {}
        if self.has_headings:
            report |= score_indexing(self.outcomes, self.hierarchy)
        return report | {"unscored_labels": sorted(self.unscored_labels)}


def _outcome(gold: Record, found: Record, linked: list[Mention]) -> Outcome:
    predicted = [replace(mention, label=mention.label.upper()) for mention in found.mentions]
    return Outcome(gold, predicted, linked, [heading.id for heading in found.headings or []])


def _hierarchy(nlp: Language, parents: Mapping[str, list[str]] | None) -> Hierarchy:
    if parents is not None:
        return Hierarchy(lambda concept_id: parents.get(concept_id, []))
    linker = find_linker(nlp)
    concepts = {} if linker is None else linker.kb.cui_to_entity
    return Hierarchy(lambda i: concepts[i].parents if i in concepts else [])


def with_main_ids(nlp: Language, records: Sequence[Record]) -> Sequence[Record]:
    """MEDIC knows one concept by a MeSH id and by OMIM ids, and a corpus may use any of them."""
    linker = find_linker(nlp)
    if linker is None:
        return records
    main_id = linker.kb.cui_to_entity.main_id

    def mapped(gold: Mention) -> Mention:
        return _named(replace(gold, ids=tuple(map(main_id, gold.ids)), score=None), [linker])

    return [replace(record, mentions=list(map(mapped, record.mentions))) for record in records]


def tokenized(nlp: Language, record: Record) -> Doc:
    if len(record.text) > nlp.max_length:
        raise InputError(
            f"{record.place}: the document has {len(record.text):,} characters, and the limit is "
            f"{nlp.max_length:,}; split it"
        )
    doc = nlp.make_doc(record.text)
    doc._.bionen_sections = record.sections()
    return doc


def _with_gold_ents(nlp: Language, record: Record) -> Iterator[Doc]:
    """Entities cannot overlap, so mentions that do go into further copies of the document."""
    plain = tokenized(nlp, record)
    spans = {span for mention in record.mentions if (span := span_of(plain, mention)) is not None}
    while spans:
        layer = filter_spans(spans)
        spans -= set(layer)
        doc = plain.copy()
        doc.ents = [Span(doc, span.start, span.end, span.label) for span in layer]
        yield doc

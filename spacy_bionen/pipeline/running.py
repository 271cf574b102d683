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
from ..formats.records import Mention, Record
from ..kb.concepts import Concept
from ..scoring.report import Outcome, score, seen_forms
from .documents import predicted_mentions, span_of
from .links import BaseLinker, find_linker, find_linkers
from .ner import SpanRecognizer
from .pretrained import names_before_linker
from .tagger import Tagger


def annotate(nlp: Language, records: Iterable[Record]) -> Iterator[Record]:
    """Each record, with the pipeline's mentions in place of its own."""
    linkers = find_linkers(nlp)
    originals, copies = tee(records)
    docs = nlp.pipe(_tokenized(nlp, record) for record in copies)
    for record, doc in zip(originals, docs, strict=True):
        yield replace(record, mentions=[_named(m, linkers) for m in predicted_mentions(doc)])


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

    @classmethod
    def of(cls, nlp: Language, gold: Sequence[Record]) -> "Trial":
        gold = with_main_ids(nlp, gold)
        marked = {mention.label for record in gold for mention in record.mentions}
        recognizers = [
            pipe for _, pipe in nlp.pipeline if isinstance(pipe, SpanRecognizer | Tagger)
        ]
        known = {label.upper() for pipe in recognizers for label in pipe.labels} or marked
        if not marked & known:
            raise InputError(
                f"{gold[0].place}: the corpus marks {sorted(marked)}, and the pipeline finds "
                f"{sorted(known)}; give a corpus with the pipeline's labels"
            )
        predicted = (
            [replace(mention, label=mention.label.upper()) for mention in record.mentions]
            for record in annotate(nlp, gold)
        )
        linked = link_encoded(nlp, encode_gold_mentions(nlp, gold), len(gold))
        return cls(list(map(Outcome, gold, predicted, linked)), marked & known, marked ^ known)

    def scores(self, training: Sequence[Record] | None = None) -> dict[str, Any]:
        seen = None if training is None else seen_forms(training)
        unscored = {"unscored_labels": sorted(self.unscored_labels)}
        return score(self.outcomes, self.labels, seen) | unscored


def with_main_ids(nlp: Language, records: Sequence[Record]) -> Sequence[Record]:
    """MEDIC knows one concept by a MeSH id and by OMIM ids, and a corpus may use any of them."""
    linker = find_linker(nlp)
    if linker is None:
        return records
    main_id = linker.kb.cui_to_entity.main_id

    def mapped(gold: Mention) -> Mention:
        return _named(replace(gold, ids=tuple(map(main_id, gold.ids)), score=None), [linker])

    return [replace(record, mentions=list(map(mapped, record.mentions))) for record in records]


def _tokenized(nlp: Language, record: Record) -> Doc:
    if len(record.text) > nlp.max_length:
        raise InputError(
            f"{record.place}: the document has {len(record.text):,} characters, and the limit is "
            f"{nlp.max_length:,}; split it"
        )
    return nlp.make_doc(record.text)


def _with_gold_ents(nlp: Language, record: Record) -> Iterator[Doc]:
    """Entities cannot overlap, so mentions that do go into further copies of the document."""
    plain = _tokenized(nlp, record)
    spans = {span for mention in record.mentions if (span := span_of(plain, mention)) is not None}
    while spans:
        layer = filter_spans(spans)
        spans -= set(layer)
        doc = plain.copy()
        doc.ents = [Span(doc, span.start, span.end, span.label) for span in layer]
        yield doc

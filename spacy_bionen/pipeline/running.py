"""Running a pipeline over records, to annotate them or to be scored on them."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import takewhile, tee
from typing import Any

from spacy.language import Language
from spacy.tokens import Doc, Span
from spacy.util import filter_spans

from ..errors import InputError
from ..formats.records import Mention, Record
from ..scoring.report import Outcome, score, seen_forms
from .documents import predicted_mentions, span_of
from .linker import Linker, find_linker
from .ner import SpanRecognizer


def annotate(nlp: Language, records: Iterable[Record]) -> Iterator[Record]:
    """Each record, with the pipeline's mentions in place of its own."""
    linker = find_linker(nlp)
    originals, copies = tee(records)
    docs = nlp.pipe(_tokenized(nlp, record) for record in copies)
    for record, doc in zip(originals, docs, strict=True):
        mentions = predicted_mentions(doc)
        for mention in mentions:
            if linker and mention.ids:
                mention.name = linker.kb.cui_to_entity[mention.ids[0]].canonical_name
        yield replace(record, mentions=mentions)


def encode_gold_mentions(nlp: Language, records: Sequence[Record]) -> Iterator[tuple[Doc, int]]:
    """Documents as the linker would get them, but with the gold mentions for entities, each with
    its record's index. A mention that the tokenizer cannot mark is left out: a miss."""
    names = nlp.pipe_names
    before = takewhile(lambda name: not isinstance(nlp.get_pipe(name), Linker), names)
    needed = {name for name in before if "doc.ents" not in nlp.get_pipe_meta(name).assigns}
    docs = ((doc, i) for i, record in enumerate(records) for doc in _with_gold_ents(nlp, record))
    return nlp.pipe(docs, as_tuples=True, disable=set(names) - needed)


def link_encoded(
    nlp: Language, docs: Iterable[tuple[Doc, int]], n_records: int
) -> list[list[Mention]]:
    linked: list[list[Mention]] = [[] for _ in range(n_records)]
    if linker := find_linker(nlp):
        for doc, i in docs:
            linked[i] += predicted_mentions(linker(doc))
    return linked


def evaluate(
    nlp: Language, gold: Sequence[Record], training: Sequence[Record] | None = None
) -> dict[str, Any]:
    """Only labels that both the corpus and the pipeline have are scored; the rest are named."""
    gold = with_main_ids(nlp, gold)
    marked = {mention.label for record in gold for mention in record.mentions}
    recognizers = [pipe for _, pipe in nlp.pipeline if isinstance(pipe, SpanRecognizer)]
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
    outcomes = list(map(Outcome, gold, predicted, linked))
    seen = None if training is None else seen_forms(training)
    return score(outcomes, marked & known, seen) | {"unscored_labels": sorted(marked ^ known)}


def with_main_ids(nlp: Language, records: Sequence[Record]) -> Sequence[Record]:
    """MEDIC knows one concept by a MeSH id and by OMIM ids, and a corpus may use any of them."""
    linker = find_linker(nlp)
    if linker is None:
        return records
    main_id = linker.kb.cui_to_entity.main_id
    return [
        replace(
            record, mentions=[replace(m, ids=tuple(map(main_id, m.ids))) for m in record.mentions]
        )
        for record in records
    ]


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

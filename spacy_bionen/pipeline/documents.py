"""Between spaCy's documents and the records of the file formats."""

from collections.abc import Iterable

from spacy.tokens import Doc, Span
from spacy.util import filter_spans

from ..formats.docbin import GOLD_SPANS_KEY
from ..formats.records import Mention
from ..ids import ID_SEPARATOR, NIL

# Spans that the corpus leaves unmarked, but that may well have their label.
DOUBTS_KEY = "bionen_doubts"


def gold_ids(span: Span) -> list[str]:
    return [] if span.kb_id_ in ("", NIL) else span.kb_id_.split(ID_SEPARATOR)


def span_of(doc: Doc, mention: Mention, kb_id: str = "") -> Span | None:
    """None if the mention does not fall on the boundaries of tokens."""
    return doc.char_span(mention.start, mention.end, mention.label, kb_id=kb_id)


def set_gold(doc: Doc, mentions: Iterable[Mention], marked_labels: Iterable[str] | None) -> Doc:
    spans = [span_of(doc, m, ID_SEPARATOR.join(m.ids) or NIL) for m in mentions]
    doc.spans[GOLD_SPANS_KEY] = [span for span in spans if span is not None]
    doc.ents = filter_spans(doc.spans[GOLD_SPANS_KEY])
    doc._.bionen_marked_labels = None if marked_labels is None else sorted(marked_labels)
    return doc


def gold_mentions(spans: Iterable[Span]) -> list[Mention]:
    return [Mention(s.start_char, s.end_char, s.label_, tuple(gold_ids(s))) for s in spans]


def predicted_mentions(doc: Doc) -> list[Mention]:
    """Another linker's entities have no `kb_ids`: their one id is taken."""
    return [
        Mention(
            ent.start_char,
            ent.end_char,
            ent.label_,
            tuple(ent._.kb_ids or gold_ids(ent)),
            score=ent._.kb_score,
            candidates=tuple(concept_id for concept_id, _ in ent._.kb_ents),
            candidate_scores=tuple(float(score) for _, score in ent._.kb_ents),
        )
        for ent in doc.ents
    ]

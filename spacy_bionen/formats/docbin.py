"""spaCy's DocBin. It is read and written whole."""

import zlib
from collections.abc import Iterable, Iterator
from dataclasses import asdict
from typing import Any, BinaryIO

import spacy
from spacy.tokens import Doc, DocBin, Span
from spacy.util import filter_spans

from ..errors import InputError
from ..ids import ID_SEPARATOR, NIL
from ..parsing.source import Source
from ..tokenizer import create_tokenizer, with_boundaries
from .records import Heading, Mention, Passage, Record

GOLD_SPANS_KEY = "sc"
# In `doc.user_data`, beside "id": what a record has and a document has no place for.
_LAYOUT = "bionen_layout"
_LAYOUT_VERSION = 1


def write_docbin(records: Iterable[Record], out: BinaryIO) -> None:
    tokenize = create_tokenizer()(spacy.blank("en"))
    docs = DocBin(["ORTH", "ENT_IOB", "ENT_TYPE", "ENT_KB_ID"], store_user_data=True)
    for record in records:
        ranges = [(mention.start, mention.end) for mention in record.mentions]
        docs.add(_annotated(with_boundaries(tokenize(record.text), ranges), record))
    out.write(docs.to_bytes())


def _annotated(doc: Doc, record: Record) -> Doc:
    """`doc.spans` has every mention, as training wants it. In `doc.ents`, a linker's mention is as
    the linker leaves it."""
    spans: list[Any] = []
    ents = {}
    for m in record.mentions:
        if any(ID_SEPARATOR in concept_id for concept_id in m.ids):
            raise InputError(
                f'{record.place}: a DocBin cannot hold the ids {list(m.ids)}, since "|" joins ids '
                "there; write JSON Lines"
            )
        ent_ids = m.ids if m.score is None else m.ids[:1]
        spans.append(doc.char_span(m.start, m.end, m.label, ID_SEPARATOR.join(m.ids) or NIL))
        ents[doc.char_span(m.start, m.end, m.label, ID_SEPARATOR.join(ent_ids) or NIL)] = m
    doc.spans[GOLD_SPANS_KEY] = spans
    doc.ents = filter_spans(span for span in ents if span is not None)
    for ent in doc.ents:
        m = ents[ent]
        ranking = list(zip(m.candidates, m.candidate_scores, strict=True))
        for name, value in ("kb_ids", list(m.ids)), ("kb_score", m.score), ("kb_ents", ranking):
            doc.user_data[extension_key(name, ent)] = value
    if sections := record.sections():
        doc.user_data[extension_key("bionen_sections")] = sections
    if record.headings is not None:
        doc.user_data[extension_key("mesh_index")] = [(h.id, h.score) for h in record.headings]
    doc.user_data["id"] = record.id
    doc.user_data[_LAYOUT] = {
        "version": _LAYOUT_VERSION,
        "title_end": record.title_end,
        "passages": list(map(asdict, record.passages)),
        "infons": record.infons,
        "links": [(m.name, m.score) for m in record.mentions],
        "heading_names": {heading.id: heading.name for heading in record.headings or []},
    }
    return doc


def extension_key(extension: str, span: Span | None = None) -> Any:
    """Where spaCy keeps `span._.extension`, or the document's. It need not be registered here."""
    edges = (None, None) if span is None else (span.start_char, span.end_char)
    return "._.", extension, *edges


def read_docbin(source: Source, with_mentions: bool) -> Iterator[Record]:
    try:
        docs = DocBin().from_bytes(source.stream.read()).get_docs(spacy.blank("en").vocab)
        for number, doc in enumerate(docs, 1):
            yield _record(doc, number, f"{source.name}, document {number}", with_mentions)
    except InputError:
        raise
    except (ValueError, KeyError, TypeError, AssertionError, zlib.error) as error:
        raise InputError(f"{source.name}: not a DocBin, or cut short") from error


def _record(doc: Doc, number: int, place: str, with_mentions: bool) -> Record:
    layout: Any = doc.user_data.get(_LAYOUT, {})
    if layout.get("version", 0) > _LAYOUT_VERSION:
        raise InputError(f"{place}: was written by a later release; upgrade spacy-bionen")
    index = doc.user_data.get(extension_key("mesh_index")) if with_mentions else None
    names = layout.get("heading_names", {})
    return Record(
        str(doc.user_data.get("id", number)),
        doc.text,
        _mentions(doc, layout.get("links", [])) if with_mentions else [],
        layout.get("title_end"),
        [Passage(**passage) for passage in layout.get("passages", [])],
        layout.get("infons", {}),
        place,
        headings=None if index is None else [Heading(i, names.get(i), score) for i, score in index],
    )


def _mentions(doc: Doc, links: list) -> list[Mention]:
    """A pipeline's `doc.spans` are scored guesses with no ids, so its `doc.ents` are taken."""
    spans: Any = doc.spans.get(GOLD_SPANS_KEY)
    is_gold = spans is not None and "scores" not in spans.attrs
    mentions = []
    for span in spans if is_gold else doc.ents:
        ids = [part for part in span.kb_id_.split(ID_SEPARATOR) if part not in ("", NIL)]
        mention = Mention(span.start_char, span.end_char, span.label_, tuple(ids))
        if not is_gold:
            mention.ids = tuple(doc.user_data.get(extension_key("kb_ids", span)) or ids)
            mention.score = doc.user_data.get(extension_key("kb_score", span))
        mentions.append(mention)
    if len(links) == len(mentions):
        for mention, link in zip(mentions, links, strict=True):
            mention.name, mention.score = link
    return mentions

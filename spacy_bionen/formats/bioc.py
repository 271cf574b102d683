"""BioC's documents, as the objects of its JSON form."""

import json
from bisect import bisect_right
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import Any, BinaryIO

from ..errors import InputError
from ..ids import split_ids
from ..parsing.source import check_size, field_key
from .records import Heading, Mention, Passage, Record

# Where a JSON file lists its documents.
LIST_KEYS = ("documents", "PubTator3")
COLLECTION = {"source": "spacy-bionen", "date": "", "key": ""}

# The infons under which corpora and tools give a mention's ids.
_ID_KEYS = ("identifier", "mesh", "conceptid", "kbid", "cui", "omim", "ncbigene", "normalizedid")
# BioC's tools expect these types. The label that one stands for goes into an infon of its own.
_TYPE_OF_LABEL = {"CHEMICAL": "Chemical", "DISEASE": "Disease"}
# BioCreative VII's type for a heading of the whole article.
_HEADING_TYPE = "MeSH_Indexing_Chemical"
_KNOWN_KEYS = {*_ID_KEYS, "type", "spacylabel", "name", "score", "compositerole"}

Part = dict[str, Any]


def read_document(document: Part, place: str, with_mentions: bool) -> Record:
    """The text has each passage at its offset. A gap of one is a space, as after PubTator's title,
    and a wider one is line breaks."""
    try:
        place = f"{place}, document {document['id']}"
        record = Record(str(document["id"]).strip(), "", infons=_infons(document), place=place)
        parts = [part for passage in document["passages"] for part in _parts(passage)]
        _lay_out(parts, record)
        if with_mentions:
            whole = Passage(0, len(record.text))
            for part, passage in [*zip(parts, record.passages, strict=True), (document, whole)]:
                record.left_out["relations"] += len(part.get("relations") or [])
                for annotation in part.get("annotations") or []:
                    _add_mention(annotation, passage, record)
    except InputError:
        raise
    except KeyError as error:
        raise InputError(f"{place}: this is not whole BioC: {error} is missing") from error
    except (TypeError, ValueError, AttributeError, OverflowError) as error:
        raise InputError(f"{place}: a value is not of the kind that BioC needs: {error}") from error
    return record


def _parts(passage: Part) -> list[Part]:
    """A passage has its text itself, or in its sentences."""
    sentences = passage.get("sentences") or []
    if sentences and not passage.get("text"):
        first, *rest = [s | {"infons": _infons(passage) | _infons(s)} for s in sentences]
        return [_with_annotations_of(first, [passage]), *rest]
    return [_with_annotations_of(passage, sentences)]


def _with_annotations_of(part: Part, others: list[Part]) -> Part:
    return part | {
        key: [item for owner in (part, *others) for item in owner.get(key) or []]
        for key in ("annotations", "relations")
    }


def _lay_out(parts: list[Part], record: Record) -> None:
    pieces, end, shift = [], 0, 0
    for part in parts:
        text, offset = part.get("text") or "", int(part["offset"])
        if offset > end + 1 and _fits(part, end + 1) and not _fits(part, offset):
            # CDR's files count the title's "&apos;" as six here, and as one in the annotations.
            offset = end + 1
        if offset - shift < end:
            shift = offset - end - (end > 0)
        start = offset - shift
        check_size(start + len(text), record.place)
        pieces += [" " if start - end == 1 else "\n" * (start - end), text]
        end = start + len(text)
        record.passages.append(Passage(start, end, _infons(part), shift))
    record.text = "".join(pieces)
    first, *rest = record.passages or [Passage(0, 0)]
    is_title = first.infons.get("type", "").lower() in ("title", "front")
    if is_title and (not rest or rest[0].start > first.end):
        record.title_end = first.end


def _fits(part: Part, offset: int) -> bool:
    """Whether the passage, at this offset, has an annotation's text at its location."""
    return any(
        annotation.get("text")
        and int(location["offset"]) >= offset
        and part["text"].startswith(annotation["text"], int(location["offset"]) - offset)
        for annotation in part["annotations"]
        for location in annotation.get("locations") or []
    )


def _add_mention(annotation: Part, passage: Passage, record: Record) -> None:
    infons = {field_key(key): value for key, value in _infons(annotation).items()}
    ids = split_ids(next((infons[key] for key in _ID_KEYS if infons.get(key)), ""))
    name, score = infons.get("name"), None
    with suppress(KeyError, ValueError):
        score = float(infons["score"])
    if field_key(infons.get("type", "")) == field_key(_HEADING_TYPE):
        headings = [Heading(i, name or infons.get("entryterm"), score) for i in ids]
        record.headings = [*(record.headings or []), *headings]
        return
    ranges = [
        (start := int(location["offset"]) - passage.shift, start + int(location["length"]))
        for location in annotation.get("locations") or []
    ]
    if infons.get("compositerole") == "IndividualMention":
        # The whole has the ids of its parts.
        record.left_out["parts of composite mentions"] += 1
        return
    if all(start == end for start, end in ranges):
        record.left_out["annotations with no place in the text"] += 1
        return
    if not (label := infons.get("spacylabel") or infons.get("type", "").strip()):
        raise InputError(f'{record.place}: annotation {annotation.get("id")} has no infon "type"')
    start, end = min(start for start, _ in ranges), max(end for _, end in ranges)
    if len(ranges) > 1:
        record.left_out["gaps within mentions"] += 1
    text = annotation.get("text") if len(ranges) == 1 else None
    start, end = _located(start, end, text, passage, record)
    record.mentions.append(Mention(start, end, label, ids, name, score))
    record.left_out.update(f'infons "{key}"' for key in infons.keys() - _KNOWN_KEYS)


def _located(
    start: int, end: int, text: str | None, passage: Passage, record: Record
) -> tuple[int, int]:
    """Most files count characters, and BioC's specification counts bytes. The text tells which."""
    found = record.text[start:end] if 0 <= start < end <= len(record.text) else ""
    if found and (not text or found.split() == text.split()):
        return start, end
    encoded, first = record.text[passage.start : passage.end].encode(), start - passage.start
    if text and first >= 0 and encoded[first : first + end - start] == text.encode():
        start = passage.start + len(encoded[:first].decode())
        return start, start + len(text)
    raise InputError(
        f'{record.place}: the mention "{text or ""}" does not match the text at '
        f'{start + passage.shift}-{end + passage.shift} ("{found}"); correct its location'
    )


def _infons(part: Part) -> dict[str, str]:
    infons = part.get("infons") or {}
    return {key: str(value) for key, value in infons.items() if value is not None}


def to_document(record: Record) -> Part:
    """A mention that no one passage holds goes to the document."""
    passages = record.passages or list(_plain_passages(record))
    parts: list[Part] = [
        {
            "offset": passage.start + passage.shift,
            "infons": passage.infons,
            "text": record.text[passage.start : passage.end],
            "sentences": [],
            "annotations": [],
            "relations": [],
        }
        for passage in passages
    ]
    document: Part = {"id": record.id, "infons": record.infons, "passages": parts}
    document |= {"annotations": [], "relations": []}
    starts = [passage.start for passage in passages]
    for number, mention in enumerate(record.mentions):
        at = bisect_right(starts, mention.start) - 1
        is_held = at >= 0 and mention.end <= passages[at].end
        owner, shift = (parts[at], passages[at].shift) if is_held else (document, 0)
        owner["annotations"].append(_to_annotation(mention, str(number), shift, record))
    for number, heading in enumerate(record.headings or [], len(record.mentions)):
        parts[0]["annotations"].append(_heading_annotation(heading, number, parts[0]["offset"]))
    return document


def _heading_annotation(heading: Heading, number: int, offset: int) -> Part:
    """It has no text. BioC's validators need a location all the same."""
    infons = {
        "type": _HEADING_TYPE,
        "identifier": heading.id,
        "entry_term": heading.name,
        "score": heading.score,
    }
    return {
        "id": str(number),
        "infons": _infons({"infons": infons}),
        "text": "",
        "locations": [{"offset": offset, "length": 0}],
    }


def _plain_passages(record: Record) -> Iterator[Passage]:
    length = len(record.text)
    if record.title_end is None:
        yield Passage(0, length, {"type": "paragraph"})
        return
    yield Passage(0, record.title_end, {"type": "title"})
    if record.title_end < length:
        yield Passage(record.title_end + 1, length, {"type": "abstract"})


def _to_annotation(mention: Mention, number: str, shift: int, record: Record) -> Part:
    infons = {
        "type": _TYPE_OF_LABEL.get(mention.label, mention.label),
        "spacy_label": mention.label if mention.label in _TYPE_OF_LABEL else None,
        "identifier": record.joined_ids(mention, ",", "BioC"),
        "name": mention.name,
        "score": mention.score,
    }
    return {
        "id": number,
        "infons": _infons({"infons": infons}),
        "text": record.text_of(mention),
        "locations": [{"offset": mention.start + shift, "length": mention.end - mention.start}],
    }


def write_bioc_json(records: Iterable[Record], out: BinaryIO) -> None:
    """A document a line, so that the collection is never in memory."""
    out.write(json.dumps(COLLECTION | {"infons": {}, "documents": []}).removesuffix("]}").encode())
    for number, record in enumerate(records):
        out.write((b",\n" if number else b"\n") + json.dumps(to_document(record)).encode())
    out.write(b"\n]}\n")

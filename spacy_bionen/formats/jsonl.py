"""JSON Lines: one object for each document."""

import json
import math
import re
from collections.abc import Iterable
from decimal import Decimal
from typing import Any, BinaryIO

from ..errors import InputError
from ..ids import NIL, split_ids, to_curie
from ..parsing.source import field_key
from .records import Fields, Heading, Mention, Record, section_at, titled


def read_object(
    given: dict[str, Any], place: str, number: int, fields: Fields, with_mentions: bool
) -> Record:
    by_key = {field_key(key): value for key, value in given.items()}

    def value_of(name: str, default: Any = None) -> Any:
        return given.get(name, by_key.get(field_key(name), default))

    texts = []
    for name in fields.texts:
        text = value_of(name, default=False)
        # A title may come with no abstract.
        if not isinstance(text, str) and not (text is None and len(fields.texts) > 1):
            raise InputError(
                f'{place}: expected a string under "{name}"; the fields here are {list(given)}, '
                "and --text-field names another"
            )
        texts.append(text or "")
    record_id = value_of(fields.id or "id")
    if fields.id and record_id is None:
        raise InputError(f'{place}: no id under "{fields.id}"; the fields here are {list(given)}')
    record = titled(str(number if record_id is None else record_id), texts, place)
    if with_mentions:
        if not isinstance(ents := value_of("ents", []), list):
            raise InputError(f'{place}: "ents" must be a list')
        record.mentions = [_read_mention(ent, record) for ent in ents]
        if (headings := value_of(fields.headings)) is not None:
            record.headings = read_headings(headings, f'{place}: "{fields.headings}"')
    return record


def read_headings(given: Any, place: str) -> list[Heading]:
    """A list of ids or of objects with a "kb_id", or the ids in one string."""
    headings: list[Heading] = []
    for item in given if isinstance(given, list) else [given]:
        match item:
            case str(ids):
                headings += map(Heading, split_ids(ids))
            case {"kb_id": str(heading_id)}:
                headings.append(Heading(to_curie(heading_id), *_name_and_score(item)))
            case _:
                raise InputError(f'{place} must list ids, or objects with a "kb_id", unlike {item}')
    return headings


def _read_mention(ent: Any, record: Record) -> Mention:
    if isinstance(ent, dict):
        ent = ent | {key: _whole(ent[key]) for key in ("start", "end") if key in ent}
    match ent:
        case {"start": int(start), "end": int(end), "label": str(label)} if (
            0 <= start < end <= len(record.text) and label
        ):
            found = record.text[start:end]
        case _:
            raise InputError(
                f'{record.place}: each of "ents" needs a "label", and a "start" and an "end" '
                f"within the text, unlike {ent}"
            )
    if ent.get("text", found) != found:
        raise InputError(
            f'{record.place}: the mention "{ent["text"]}" does not match the text at '
            f'{start}-{end} ("{found}"); count offsets in characters'
        )
    ids = ent.get("kb_ids", [ent.get("kb_id") or NIL])
    if not isinstance(ids, list) or not all(isinstance(item, str) for item in ids):
        raise InputError(f'{record.place}: "kb_id" must be a string, and "kb_ids" a list of them')
    ids = tuple(to_curie(item) for item in ids if item != NIL)
    section = ent["section"] if isinstance(ent.get("section"), str) else None
    return Mention(start, end, label, ids, *_name_and_score(ent), section=section)


def _name_and_score(given: dict[str, Any]) -> tuple[str | None, float | None]:
    name, score = given.get("name"), given.get("score")
    is_number = isinstance(score, int | float | Decimal) and math.isfinite(score)
    return name if isinstance(name, str) else None, float(given["score"]) if is_number else None


def _whole(offset: Any) -> Any:
    """After a trip through a data frame, 12 may be 12.0 or "12"."""
    found = re.fullmatch(r"([0-9]{1,18})(\.0+)?", str(offset))
    return int(found[1]) if found else offset


def write_jsonl(records: Iterable[Record], out: BinaryIO) -> None:
    write_objects(map(output_fields, records), out)


def write_objects(objects: Iterable[dict[str, Any]], out: BinaryIO) -> None:
    for item in objects:
        out.write(json.dumps(item).encode() + b"\n")
        out.flush()


def output_fields(record: Record) -> dict[str, Any]:
    sections = record.sections()
    ents = [
        {
            "start": mention.start,
            "end": mention.end,
            "text": record.text_of(mention),
            "label": mention.label,
            "kb_id": mention.ids[0] if mention.ids else NIL,
            "kb_ids": mention.ids,
            "name": mention.name,
            "score": mention.score,
            "section": mention.section or section_at(sections, mention.start),
        }
        for mention in record.mentions
    ]
    fields: dict[str, Any] = {"id": record.id, "text": record.text, "ents": ents}
    if record.headings is not None:
        fields["mesh_index"] = [
            {"kb_id": heading.id, "name": heading.name, "score": heading.score}
            for heading in record.headings
        ]
    return fields

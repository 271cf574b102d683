"""JSON Lines: one object for each document."""

import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any, TextIO

from ..errors import InputError
from ..files import read_json_lines
from ..ids import NIL, to_curie
from .records import Mention, Record

_SURROGATE = re.compile("[\ud800-\udfff]")


def read_jsonl(path: Path, with_mentions: bool = True) -> Iterator[Record]:
    """A record with no `id` gets its number in the file."""
    for number, (place, given) in enumerate(read_json_lines(path), 1):
        fields = {key.strip().lower(): value for key, value in given.items()} | given
        text, record_id = fields.get("text"), fields.get("id")
        if not isinstance(text, str):
            raise InputError(
                f'{place}: expected a string under "text"; the fields here are {list(given)}'
            )
        record = Record(str(number if record_id is None else record_id), text, place=place)
        if _SURROGATE.search(record.id + text):
            raise InputError(f"{place}: half of a surrogate pair (\\ud800 to \\udfff); remove it")
        if with_mentions:
            if not isinstance(ents := fields.get("ents", []), list):
                raise InputError(f'{place}: "ents" must be a list')
            record.mentions = [_read_mention(ent, record) for ent in ents]
        yield record


def _read_mention(ent: Any, record: Record) -> Mention:
    match ent:
        case {"start": int(start), "end": int(end), "label": str(label)} if (
            0 <= start < end <= len(record.text)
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
    return Mention(start, end, label, tuple(to_curie(item) for item in ids if item != NIL))


def write_jsonl(record: Record, out: TextIO) -> None:
    out.write(json.dumps(output_fields(record)) + "\n")


def output_fields(record: Record) -> dict[str, Any]:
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
        }
        for mention in record.mentions
    ]
    return {"id": record.id, "text": record.text, "ents": ents}

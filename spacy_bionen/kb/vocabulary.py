"""The vocabulary file: JSON Lines of concepts and their names, the input of a knowledge base."""

import json
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from enum import IntEnum
from pathlib import Path
from typing import Any

from ..errors import InputError
from ..files import replacing
from ..parsing.objects import check_surrogates, read_json_lines
from ..parsing.source import open_source
from ..spelling import name_key
from .concepts import Concept, merge_concepts

_TEXT_FIELDS = ("concept_id", "canonical_name", "definition")
_LIST_FIELDS = ("aliases", "types", "parents", "alt_ids", "unlisted_names", "related_names")


class Source(IntEnum):
    """Where a name comes from. The linker learns how far to trust each."""

    PREFERRED = 0
    SYNONYM = 1
    RELATED = 2
    CORPUS = 3


@dataclass
class Entry:
    """A concept with names that are matched, but stored only as vectors and hashes."""

    concept: Concept
    unlisted_names: list[str] = field(default_factory=list)
    related_names: list[str] = field(default_factory=list)
    # If not, its names stand for NIL: "liver" is then no near miss of "liver disease".
    is_linked: bool = True

    def own_names(self) -> list[str]:
        return [self.concept.canonical_name, *self.concept.aliases, *self.unlisted_names]

    def names(self) -> dict[str, tuple[str, Source]]:
        """One name for each `name_key`: the most trusted, and uninverted if there is a choice."""
        synonyms = sorted(self.concept.aliases + self.unlisted_names, key=lambda name: ", " in name)
        names: dict[str, tuple[str, Source]] = {}
        for source, texts in (
            (Source.PREFERRED, [self.concept.canonical_name]),
            (Source.SYNONYM, synonyms),
            (Source.RELATED, self.related_names),
        ):
            for text in texts:
                key = name_key(text)
                first_text, first_source = names.setdefault(key, (text, source))
                if ", " in first_text and ", " not in text:
                    names[key] = (text, first_source)
        return names


def merge_entries(entries: Iterable[Entry]) -> list[Entry]:
    """The first entry of each id, with what the later ones add."""
    by_id: dict[str, list[Entry]] = defaultdict(list)
    for entry in entries:
        by_id[entry.concept.concept_id].append(entry)
    return [same[0] if len(same) == 1 else _merged(same) for same in by_id.values()]


def _merged(entries: list[Entry]) -> Entry:
    return Entry(
        merge_concepts([entry.concept for entry in entries]),
        [name for entry in entries for name in entry.unlisted_names],
        [name for entry in entries for name in entry.related_names],
        any(entry.is_linked for entry in entries),
    )


def read_vocabulary(path: Path) -> Iterator[Entry]:
    seen = set()
    with open_source(path) as source:
        for place, record in read_json_lines(source):
            entry = entry_of(record, place)
            if entry.concept.concept_id in seen:
                raise InputError(
                    f"{place}: {entry.concept.concept_id} stands twice; merge its lines"
                )
            seen.add(entry.concept.concept_id)
            yield entry
    if not seen:
        raise InputError(f"{path}: holds no concept; write one JSON object a line")


def entry_of(record: dict[str, Any], place: str) -> Entry:
    record = {key.strip().lower(): value for key, value in record.items()}
    fields = {key: record[key] for key in _TEXT_FIELDS + _LIST_FIELDS if record.get(key)}
    if type(fields.get("concept_id")) is int:
        fields["concept_id"] = str(fields["concept_id"])
    for key in _TEXT_FIELDS[:2]:
        if key not in fields:
            raise InputError(f'{place}: no "{key}"; every concept needs an id and a name')
    for key, value in fields.items():
        if key in _TEXT_FIELDS and not isinstance(value, str):
            raise InputError(f'{place}: "{key}" must be a string')
        if key in _LIST_FIELDS and not _is_strings(value):
            raise InputError(f'{place}: "{key}" must be a list of strings')
        check_surrogates("".join(value), place)
    unlisted, related = fields.pop("unlisted_names", []), fields.pop("related_names", [])
    if not isinstance(is_linked := record.get("is_linked", True), bool):
        raise InputError(f'{place}: "is_linked" must be true or false')
    return Entry(Concept(**fields), unlisted, related, is_linked)


def _is_strings(value: object) -> bool:
    return isinstance(value, list) and all(isinstance(item, str) for item in value)


def write_vocabulary(entries: Iterable[Entry], path: Path) -> None:
    with replacing(path) as partial, partial.open("w", encoding="utf-8") as out:
        for entry in entries:
            record = entry.concept.filled_fields()
            record |= {"unlisted_names": entry.unlisted_names, "related_names": entry.related_names}
            out.write(json.dumps(record | {"is_linked": entry.is_linked}) + "\n")

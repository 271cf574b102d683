"""The vocabulary file: JSON Lines of concepts and their names, the input of a knowledge base."""

import json
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from enum import IntEnum
from pathlib import Path

from ..errors import InputError
from ..files import read_json_lines, replacing
from ..spelling import name_key
from .concepts import Concept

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


def read_vocabulary(path: Path) -> Iterator[Entry]:
    seen = set()
    for place, record in read_json_lines(path):
        fields = {key: record[key] for key in _TEXT_FIELDS + _LIST_FIELDS if record.get(key)}
        for key in _TEXT_FIELDS[:2]:
            if key not in fields:
                raise InputError(f'{place}: no "{key}"; every concept needs an id and a name')
        for key, value in fields.items():
            if key in _TEXT_FIELDS and not isinstance(value, str):
                raise InputError(f'{place}: "{key}" must be a string')
            if key in _LIST_FIELDS and not _is_strings(value):
                raise InputError(f'{place}: "{key}" must be a list of strings')
        if fields["concept_id"] in seen:
            raise InputError(f"{place}: {fields['concept_id']} stands twice; merge its lines")
        seen.add(fields["concept_id"])
        unlisted, related = fields.pop("unlisted_names", []), fields.pop("related_names", [])
        if not isinstance(is_linked := record.get("is_linked", True), bool):
            raise InputError(f'{place}: "is_linked" must be true or false')
        yield Entry(Concept(**fields), unlisted, related, is_linked)
    if not seen:
        raise InputError(f"{path}: holds no concept; write one JSON object a line")


def _is_strings(value: object) -> bool:
    return isinstance(value, list) and all(isinstance(item, str) for item in value)


def write_vocabulary(entries: Iterable[Entry], path: Path) -> None:
    with replacing(path) as partial, partial.open("w", encoding="utf-8") as out:
        for entry in entries:
            record = entry.concept.filled_fields()
            record |= {"unlisted_names": entry.unlisted_names, "related_names": entry.related_names}
            out.write(json.dumps(record | {"is_linked": entry.is_linked}) + "\n")

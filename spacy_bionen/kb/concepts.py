"""Concepts, and the table that finds one by its id."""

import gzip
import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import chain
from typing import Any

import numpy

from ..ids import other_spellings


@dataclass
class Concept:
    """The first five fields are those of scispaCy's `Entity`."""

    concept_id: str
    canonical_name: str
    aliases: list[str] = field(default_factory=list)
    types: list[str] = field(default_factory=list)
    definition: str | None = None
    parents: list[str] = field(default_factory=list)
    alt_ids: list[str] = field(default_factory=list)

    def filled_fields(self) -> dict:
        return {key: value for key, value in vars(self).items() if value}

    # scispaCy's `Entity` is a named tuple, and code written for it unpacks and indexes it.

    def _asdict(self) -> dict[str, Any]:
        return dict(list(vars(self).items())[:5])

    def __iter__(self) -> Iterator[Any]:
        return iter(self._asdict().values())

    def __getitem__(self, place: int) -> Any:
        return list(self)[place]


def merge_concepts(concepts: Sequence[Concept]) -> Concept:
    """The first, with what the others add."""

    def union(lists: Iterable[list[str]]) -> list[str]:
        return list(dict.fromkeys(chain.from_iterable(lists)))

    name, *aliases = union([c.canonical_name, *c.aliases] for c in concepts)
    return Concept(
        concepts[0].concept_id,
        name,
        aliases,
        union(c.types for c in concepts),
        next((c.definition for c in concepts if c.definition), None),
        union(c.parents for c in concepts),
        union(c.alt_ids for c in concepts),
    )


class ConceptTable(Mapping[str, Concept]):
    """Concepts by id. They stay packed as JSON Lines, and each is parsed when asked for."""

    def __init__(
        self,
        lines: bytes,
        ids: list[str],
        alternatives: dict[str, str],
        type_sets: list[list[str]],
        type_set_of_row: list[int],
    ) -> None:
        self.ids = ids
        self._type_sets = type_sets
        self._type_set_of_row = numpy.array(type_set_of_row, "int32")
        self._lines = lines
        self._alternatives = alternatives
        self._rows = {concept_id: row for row, concept_id in enumerate(ids)}
        self._parent_rows: dict[int, tuple[int, ...]] = {}
        line_ends = numpy.flatnonzero(numpy.frombuffer(lines, "uint8") == ord("\n"))
        self._offsets = numpy.concatenate([[0], line_ends + 1])

    @classmethod
    def build(cls, concepts: Iterable[Concept]) -> "ConceptTable":
        ids, lines, type_set_of_row = [], [], []
        type_sets: dict[tuple[str, ...], int] = {}
        alternatives: dict[str, str] = {}
        for concept in concepts:
            fields = concept.filled_fields()
            ids.append(fields.pop("concept_id"))
            lines.append(json.dumps(fields, separators=(",", ":")) + "\n")
            type_set_of_row.append(type_sets.setdefault(tuple(concept.types), len(type_sets)))
            for alternative in concept.alt_ids:
                alternatives.setdefault(alternative, concept.concept_id)
        packed = "".join(lines).encode()
        return cls(packed, ids, alternatives, list(map(list, type_sets)), type_set_of_row)

    def with_concepts(self, concepts: Iterable[Concept]) -> "ConceptTable":
        """Each old concept keeps its row."""
        given = {concept.concept_id: concept for concept in concepts}
        old = (merge_concepts([self[i], given[i]]) if i in given else self[i] for i in self.ids)
        return self.build(chain(old, (given[i] for i in given if i not in self._rows)))

    def rows(self, concept_ids: Iterable[str]) -> tuple[int, ...]:
        """The sorted rows of these concepts, or nothing unless the table has them all."""
        rows = {self._rows.get(self.main_id(concept_id), -1) for concept_id in concept_ids}
        return () if -1 in rows else tuple(sorted(rows))

    def main_id(self, concept_id: str) -> str:
        """The id under which the table lists a concept that is known by several. Corpora and
        scispaCy write MeSH's and UMLS's ids with or without their prefix."""
        if concept_id in self._rows:
            return concept_id
        if concept_id in self._alternatives:
            return self._alternatives[concept_id]
        return next((i for i in other_spellings(concept_id) if i in self._rows), concept_id)

    def parent_rows(self, row: int) -> tuple[int, ...]:
        if row not in self._parent_rows:
            parents = self[self.ids[row]].parents
            self._parent_rows[row] = tuple(self._rows[p] for p in parents if p in self._rows)
        return self._parent_rows[row]

    def lacks_types(self, rows: numpy.ndarray, types: Sequence[str]) -> numpy.ndarray:
        """Whether each concept has types, and none of these. Those that none has are ignored."""
        has_any = numpy.array([not set(types).isdisjoint(own) for own in self._type_sets])
        lacks = ~has_any & [bool(own) for own in self._type_sets]
        return lacks[self._type_set_of_row[rows]] & has_any.any()

    def __getitem__(self, concept_id: str) -> Concept:
        concept_id = self.main_id(concept_id) if isinstance(concept_id, str) else concept_id
        row = self._rows[concept_id]
        line = self._lines[self._offsets[row] : self._offsets[row + 1]]
        return Concept(concept_id, **json.loads(line))

    def __iter__(self) -> Iterator[str]:
        return iter(self.ids)

    def __len__(self) -> int:
        return len(self.ids)

    def to_bytes(self) -> bytes:
        header = {
            "ids": self.ids,
            "alternatives": self._alternatives,
            "type_sets": self._type_sets,
            "type_set_of_row": self._type_set_of_row.tolist(),
        }
        return gzip.compress(
            json.dumps(header).encode() + b"\n" + self._lines, compresslevel=6, mtime=0
        )

    @classmethod
    def from_bytes(cls, data: bytes) -> "ConceptTable":
        header, _, lines = gzip.decompress(data).partition(b"\n")
        return cls(lines, **json.loads(header))

"""What is known of each indexed name, short of its text."""

import zlib
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, fields

import numpy

from ..arrays import pack, unpack
from ..spelling import name_key
from .concepts import ConceptTable
from .vocabulary import Entry, Source

# The `(text, ids)` of the mentions in one annotated document.
DocumentMentions = Iterable[tuple[str, Sequence[str]]]


def key_hash(text: str) -> int:
    return zlib.crc32(name_key(text).encode())


@dataclass
class NameTable:
    """A name points to a *target*: one concept, or the several that a corpus gave to one mention.

    The first targets are the rows of the concept table, in order.
    """

    # By name:
    targets: numpy.ndarray
    keys: numpy.ndarray
    sources: numpy.ndarray
    documents: numpy.ndarray
    # By target:
    target_documents: numpy.ndarray
    member_offsets: numpy.ndarray
    members: numpy.ndarray

    def __post_init__(self) -> None:
        in_vocabulary = self.targets[self.sources != Source.CORPUS]
        self.target_names = numpy.bincount(in_vocabulary, minlength=len(self.target_documents))

    def concept_rows(self, target: int) -> list[int]:
        return self.members[self.member_offsets[target] : self.member_offsets[target + 1]].tolist()

    def to_bytes(self) -> bytes:
        return pack(**{field.name: getattr(self, field.name) for field in fields(self)})

    @classmethod
    def from_bytes(cls, data: bytes) -> "NameTable":
        return cls(**unpack(data))


def collect_names(
    entries: Sequence[Entry], concepts: ConceptTable, corpus: Iterable[DocumentMentions]
) -> tuple[NameTable, list[str]]:
    """The table and the texts of a vocabulary's names and a corpus's mentions of its concepts."""
    names = {
        (target, key): name
        for target, entry in enumerate(entries)
        for key, name in entry.names().items()
    }
    targets: dict[tuple[int, ...], int] = {(row,): row for row in range(len(entries))}
    name_documents: Counter[tuple[int, str]] = Counter()
    target_documents: Counter[int] = Counter()
    for mentions in corpus:
        found = set()
        for text, ids in mentions:
            rows = concepts.rows(ids)
            if rows:
                name = (targets.setdefault(rows, len(targets)), name_key(text))
                names.setdefault(name, (text, Source.CORPUS))
                found.add(name)
        name_documents.update(found)
        target_documents.update({target for target, _ in found})
    table = NameTable(
        targets=numpy.array([target for target, _ in names], "int32"),
        keys=numpy.array([key_hash(text) for text, _ in names.values()], "uint32"),
        sources=numpy.array([source for _, source in names.values()], "uint8"),
        documents=numpy.array([name_documents[name] for name in names], "int32"),
        target_documents=numpy.array([target_documents[t] for t in targets.values()], "int32"),
        member_offsets=numpy.cumsum([0, *map(len, targets)], dtype="int32"),
        members=numpy.array([row for rows in targets for row in rows], "int32"),
    )
    return table, [text for text, _ in names.values()]

"""What is known of each indexed name, short of its text."""

import re
import zlib
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, fields, replace
from functools import cached_property, lru_cache

import numpy

from ..arrays import pack, ranges, unpack
from ..spelling import name_key, plain_typography
from ..typos import keys_one_slip_away
from .concepts import ConceptTable
from .vocabulary import Entry, Source

# The `(text, ids)` of the phrases in one annotated document. One with no id is no entity.
DocumentPhrases = Iterable[tuple[str, Sequence[str]]]

# Rarer phrases are too many to index, and unlikely to come again.
MIN_DOCUMENTS_OF_NO_ENTITY = 3

_BY_NAME = ("targets", "keys", "spellings", "sources", "documents")


@lru_cache(maxsize=2**12)
def key_hash(text: str) -> int:
    return zlib.crc32(name_key(text).encode())


def spelling_hash(text: str) -> int:
    """Tells apart names with one key, such as "PB" and "Pb"."""
    return zlib.crc32(re.sub(r"[^\w+]", "", plain_typography(text)).encode()) % 256


@dataclass
class NameTable:
    """A name points to a *target*: one concept, the several that a corpus gave to one mention,
    or none. The targets are the rows of the concept table, then `nil`, then those of several.
    """

    # By name:
    targets: numpy.ndarray
    keys: numpy.ndarray
    spellings: numpy.ndarray
    sources: numpy.ndarray
    documents: numpy.ndarray
    # By target:
    target_documents: numpy.ndarray
    member_offsets: numpy.ndarray
    members: numpy.ndarray

    def __post_init__(self) -> None:
        self.nil = int(numpy.diff(self.member_offsets).argmin())
        in_vocabulary = self.targets[(self.sources != Source.CORPUS) & (self.targets != self.nil)]
        self.target_names = numpy.bincount(in_vocabulary, minlength=len(self.target_documents))

    def concept_rows(self, target: int) -> list[int]:
        return self.members[self.member_offsets[target] : self.member_offsets[target + 1]].tolist()

    def target_of(self, concept_rows: tuple[int, ...]) -> int:
        """-1 if no name stands for just these concepts."""
        return concept_rows[0] if len(concept_rows) == 1 else self._joint.get(concept_rows, -1)

    def names_of(self, target: int) -> numpy.ndarray:
        order, ends = self._by_target
        return order[ends[target] : ends[target + 1]]

    def names_like(self, text: str) -> numpy.ndarray:
        """Those with the text's words, in any order and spelling."""
        order, keys = self._by_key
        key = numpy.uint32(key_hash(text))
        return order[keys.searchsorted(key) : keys.searchsorted(key, "right")]

    def names_one_slip_away(self, text: str) -> numpy.ndarray:
        """None if the vocabulary has the text as it is."""
        if (self.sources[self.names_like(text)] != Source.CORPUS).any():
            return numpy.zeros(0, int)
        return self._names_with([zlib.crc32(key.encode()) for key in keys_one_slip_away(text)])

    def find(self, targets: numpy.ndarray, keys: numpy.ndarray) -> numpy.ndarray:
        """The row of the name with each target and key, or -1."""
        own, wanted = (
            t.astype("int64") << 32 | k for t, k in [(self.targets, self.keys), (targets, keys)]
        )
        order = numpy.argsort(own, kind="stable")
        rows = order.take(own.searchsorted(wanted, sorter=order), mode="clip")
        return numpy.where(own[rows] == wanted, rows, -1)

    def subset(self, rows: numpy.ndarray) -> "NameTable":
        return replace(self, **{name: getattr(self, name)[rows] for name in _BY_NAME})

    def joined(self, other: "NameTable") -> "NameTable":
        """With the names of another table, whose `targets` are already those of this one."""
        both = {name: [getattr(self, name), getattr(other, name)] for name in _BY_NAME}
        return replace(self, **{name: numpy.concatenate(pair) for name, pair in both.items()})

    def with_concepts(self, count: int) -> "NameTable":
        """A copy with targets for so many concepts, which moves those from `nil` on."""
        nil, more = self.nil, count - self.nil
        sizes = numpy.insert(numpy.diff(self.member_offsets), nil, numpy.ones(more))
        return replace(
            self.subset(numpy.arange(len(self.targets))),
            targets=numpy.where(self.targets < nil, self.targets, self.targets + more),
            target_documents=numpy.insert(self.target_documents, nil, numpy.zeros(more)),
            member_offsets=numpy.cumsum([0, *sizes], dtype="int32"),
            members=numpy.insert(self.members, nil, numpy.arange(nil, count)),
        )

    def with_joint_targets(self, joint: Sequence[tuple[int, ...]]) -> "NameTable":
        sizes = [*numpy.diff(self.member_offsets), *map(len, joint)]
        rows = numpy.array([row for rows in joint for row in rows], "int32")
        return replace(
            self,
            target_documents=numpy.pad(self.target_documents, (0, len(joint))),
            member_offsets=numpy.cumsum([0, *sizes], dtype="int32"),
            members=numpy.concatenate([self.members, rows]),
        )

    def _names_with(self, hashes: list[int]) -> numpy.ndarray:
        order, keys = self._by_key
        wanted = numpy.sort(numpy.array(hashes, "uint32"))
        wanted = wanted[keys.take(keys.searchsorted(wanted), mode="clip") == wanted]
        starts = keys.searchsorted(wanted)
        return order[ranges(starts, keys.searchsorted(wanted, "right") - starts)]

    @cached_property
    def _by_key(self) -> tuple[numpy.ndarray, numpy.ndarray]:
        order = numpy.argsort(self.keys).astype("int32")
        return order, self.keys[order]

    @cached_property
    def _joint(self) -> dict[tuple[int, ...], int]:
        targets = range(self.nil, len(self.target_documents))
        return {tuple(self.concept_rows(target)): target for target in targets}

    @cached_property
    def _by_target(self) -> tuple[numpy.ndarray, numpy.ndarray]:
        counts = numpy.bincount(self.targets + 1, minlength=len(self.target_documents) + 1)
        return numpy.argsort(self.targets, kind="stable"), counts.cumsum()

    def to_bytes(self) -> bytes:
        return pack(**{field.name: getattr(self, field.name) for field in fields(self)})

    @classmethod
    def from_bytes(cls, data: bytes) -> "NameTable":
        return cls(**unpack(data))


def collect_names(
    entries: Sequence[Entry], concepts: ConceptTable, corpus: Iterable[DocumentPhrases]
) -> tuple[NameTable, list[str]]:
    """The table and the texts of a vocabulary's names and a corpus's phrases."""
    nil = len(concepts)
    names = {
        (target, key): name
        for target, entry in enumerate(entry for entry in entries if entry.is_linked)
        for key, name in entry.names().items()
    }
    # "Insulin" is also a gene, and a word that CDR leaves unmarked. It still has its concept.
    firm = {
        key
        for (_, key), (_, source) in names.items()
        if source == Source.PREFERRED or (source == Source.SYNONYM and len(key) > 4)
    }
    for entry in entries:
        if not entry.is_linked:
            names |= {(nil, key): name for key, name in entry.names().items() if key not in firm}
    targets: dict[tuple[int, ...], int] = {(row,): row for row in range(nil)}
    targets[()] = nil
    texts: dict[tuple[int, str], str] = {}
    name_documents: Counter[tuple[int, str]] = Counter()
    target_documents: Counter[int] = Counter()
    for phrases in corpus:
        found = set()
        for text, ids in phrases:
            rows, key = concepts.rows(ids), name_key(text)
            if rows or not (ids or key in firm):
                name = (targets.setdefault(rows, len(targets)), key)
                texts.setdefault(name, text)
                found.add(name)
        name_documents.update(found)
        target_documents.update({target for target, _ in found} - {nil})
    for name, text in texts.items():
        if name[0] != nil or name_documents[name] >= MIN_DOCUMENTS_OF_NO_ENTITY:
            names.setdefault(name, (text, Source.CORPUS))
    table = NameTable(
        targets=numpy.array([target for target, _ in names], "int32"),
        keys=numpy.array([key_hash(text) for text, _ in names.values()], "uint32"),
        spellings=numpy.array([spelling_hash(text) for text, _ in names.values()], "uint8"),
        sources=numpy.array([source for _, source in names.values()], "uint8"),
        documents=numpy.array([name_documents[name] for name in names], "int32"),
        target_documents=numpy.array([target_documents[t] for t in targets.values()], "int32"),
        member_offsets=numpy.cumsum([0, *map(len, targets)], dtype="int32"),
        members=numpy.array([row for rows in targets for row in rows], "int32"),
    )
    return table, [text for text, _ in names.values()]

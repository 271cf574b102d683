"""What the indexer knows of MeSH: the chemical headings, and other concepts' ties to them."""

import json
from collections.abc import Iterable
from dataclasses import dataclass, field
from enum import IntEnum
from functools import cached_property

import numpy

from ..arrays import from_gaps, pack, to_gaps, unpack
from ..errors import InputError
from ..kb.dictionary import HashedNames, key_of
from .fields import field_bits, field_flags

FORMAT_VERSION = 1
# Shorter ones are mostly other words and abbreviations: "NO", "ACE".
MIN_TERM_LENGTH = 4


class Tie(IntEnum):
    # A descriptor's parent, or a heading that a supplementary record is mapped to.
    PARENT = 0
    # A drug's class of action, and a broader class than that.
    ACTION = 1
    BROADER_ACTION = 2


@dataclass
class Topic:
    """A concept of MeSH. It is a heading if it has a tree number among the chemicals."""

    id: str
    name: str
    tree_numbers: list[str] = field(default_factory=list)
    # Kept only as hashes.
    terms: list[str] = field(default_factory=list)
    # A heading's id, and how sure the tie is.
    ties: dict[tuple[Tie, str], float] = field(default_factory=dict)
    vector: numpy.ndarray | None = None

    @property
    def is_heading(self) -> bool:
        return any(number.startswith("D") for number in self.tree_numbers)


class Headings:
    """Each concept has a row. The headings come first, and then others that have a vector."""

    def __init__(self, arrays: dict[str, numpy.ndarray]) -> None:
        self._arrays = arrays
        self.names, self.tree_numbers = json.loads(arrays["headings"].tobytes())
        self._ids = arrays["ids"]
        self._by_id = self._ids.argsort().astype("int32")
        self.ids: list[str] = self._ids[: len(self.names)].astype(str).tolist()
        self._known_rows = {heading_id: row for row, heading_id in enumerate(self.ids)}
        self._tie_starts = numpy.concatenate([[0], arrays["tie_counts"].cumsum()])
        self.terms = HashedNames(from_gaps(arrays["term_keys"]).astype("uint64"))
        self.term_rows = arrays["term_rows"]
        self.fields = field_flags(arrays["fields"])

    def __len__(self) -> int:
        return len(self.ids)

    @classmethod
    def build(cls, topics: Iterable[Topic]) -> "Headings":
        topics = sorted(topics, key=lambda t: (not t.is_heading, t.vector is None, t.id))
        headings = [topic for topic in topics if topic.is_heading]
        if not headings or any(topic.vector is None for topic in headings):
            raise InputError("The indexer needs headings of MeSH's tree D, each with a vector")
        rows = {topic.id: row for row, topic in enumerate(headings)}
        ties = [[(rows[i], k, s) for (k, i), s in t.ties.items() if i in rows] for t in topics]
        targets, kinds, strengths = numpy.reshape([t for own in ties for t in own], (-1, 3)).T
        terms = _term_rows(headings)
        vectors = numpy.array([topic.vector for topic in topics if topic.vector is not None])
        texts = [[t.name for t in headings], [t.tree_numbers for t in headings]]
        arrays = {
            "format_version": numpy.array(FORMAT_VERSION),
            "ids": numpy.array([topic.id for topic in topics], "S"),
            "headings": numpy.frombuffer(json.dumps(texts).encode(), "uint8"),
            "tie_counts": numpy.array(list(map(len, ties)), "int16"),
            "tie_targets": targets.astype("int32"),
            "tie_kinds": kinds.astype("int8"),
            "tie_strengths": strengths.astype("float16"),
            "term_keys": to_gaps(numpy.array(list(terms), "uint64")),
            "term_rows": numpy.array(list(terms.values()), "int32"),
            "fields": numpy.array([field_bits(t.tree_numbers) for t in topics[: len(vectors)]]),
            "vectors": (127 * vectors / abs(vectors).max(axis=1, keepdims=True)).astype("int8"),
        }
        return cls(arrays)

    def row(self, concept_id: str) -> int | None:
        if concept_id not in self._known_rows:
            # In the table's own width, or NumPy would copy the table for each search.
            key = numpy.array(concept_id.encode(), self._ids.dtype)
            place = min(self._ids.searchsorted(key, sorter=self._by_id), len(self._ids) - 1)
            row = int(self._by_id[place])
            if self._ids[row].decode() != concept_id:
                return None
            self._known_rows[concept_id] = row
        return self._known_rows[concept_id]

    def ties(self, row: int) -> list[tuple[int, int, float]]:
        """The heading, the kind and the strength of each."""
        own = slice(self._tie_starts[row], self._tie_starts[row + 1])
        parts = (self._arrays[f"tie_{name}"][own] for name in ("targets", "kinds", "strengths"))
        return list(zip(*(part.tolist() for part in parts), strict=True))

    def parents(self, row: int) -> list[int]:
        return [target for target, kind, _ in self.ties(row) if kind == Tie.PARENT]

    def tie_counts(self, kind: Tie) -> tuple[numpy.ndarray, numpy.ndarray]:
        """For each heading, how many such ties it has, and how many lead to it."""
        owners = numpy.repeat(numpy.arange(len(self._ids)), self._arrays["tie_counts"])
        is_kind = self._arrays["tie_kinds"] == kind
        ends = owners[is_kind], self._arrays["tie_targets"][is_kind]
        own, incoming = (numpy.bincount(end, minlength=len(self))[: len(self)] for end in ends)
        return own, incoming

    @cached_property
    def vectors(self) -> numpy.ndarray:
        """Of the concepts' names, so that a class of drugs lies near the disease that it treats."""
        vectors = self._arrays["vectors"].astype("float32")
        return vectors / numpy.linalg.norm(vectors, axis=1, keepdims=True)

    def to_bytes(self) -> bytes:
        return pack(**self._arrays)

    @classmethod
    def from_bytes(cls, data: bytes) -> "Headings":
        arrays = unpack(data)
        if arrays["format_version"] > FORMAT_VERSION:
            raise InputError("The indexer's headings have a newer format: upgrade spacy-bionen")
        return cls(arrays)


def _term_rows(headings: list[Topic]) -> dict[int, int]:
    """In the order of the keys. A heading's own name wins over another's synonym."""
    named = [(term, row) for row, topic in enumerate(headings) for term in topic.terms]
    named += [(topic.name, row) for row, topic in enumerate(headings)]
    rows = {key_of(term): row for term, row in named if len(term) >= MIN_TERM_LENGTH}
    return dict(sorted(rows.items()))

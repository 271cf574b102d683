"""The names that a batch of mentions might mean, and what is known of each pair."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy

from ..arrays import as_features
from ..composites import readings
from .knowledge_base import KnowledgeBase
from .names import key_hash, spelling_hash
from .ngrams import N_COMPARISONS
from .vocabulary import Source

N_QUERY_FEATURES = 8
N_NAME_FEATURES = N_COMPARISONS + N_QUERY_FEATURES + 18

_SOURCES = numpy.array(list(Source))[:, None, None]

LabelTypes = Mapping[str, Sequence[str]]


@dataclass
class Query:
    # With abbreviations spelled out, and as it stands in the document.
    text: str
    surface: str
    label: str
    # The texts of mentions that gloss it in brackets, or that it glosses: "Taxol (paclitaxel)".
    glosses: set[str] = field(default_factory=set)

    def features(self, label_types: LabelTypes) -> list[float]:
        return [
            self.label in label_types,
            len(self.text) <= 4,
            self.text.isupper() and " " not in self.text,
            any(map(str.isdigit, self.text)),
            self.text != self.surface,
            bool(readings(self.text)),
            min(len(self.text.split()), 8) / 4,
            min(len(self.text), 60) / 30,
        ]


@dataclass
class Candidates:
    """Arrays with a row for each mention, padded to the same number of names."""

    kb: KnowledgeBase
    queries: Sequence[Query]
    rows: numpy.ndarray
    present: numpy.ndarray
    vectors: numpy.ndarray
    is_slip: numpy.ndarray

    def __post_init__(self) -> None:
        names = self.kb.names
        self.targets = names.targets[self.rows]
        self.keys = names.keys[self.rows]
        self.sources = names.sources[self.rows]
        self.documents = names.documents[self.rows]
        self.target_documents = names.target_documents[self.targets]

    def features(
        self, text_vectors: numpy.ndarray, use_ngrams: bool, label_types: LabelTypes
    ) -> numpy.ndarray:
        """Without n-grams, nothing that compares letters is given."""
        names = self.kb.names
        is_nil = self.targets == names.nil
        cosines = numpy.einsum("mnw,mw->mn", self.vectors, text_vectors)
        letters = numpy.zeros((N_COMPARISONS + 4, 1, 1))
        if use_ngrams:
            letters = self._compare_letters()
        similarities = [cosines, letters[0], letters[N_COMPARISONS]]
        of_query = numpy.array([query.features(label_types) for query in self.queries])
        columns = [
            cosines,
            *letters,
            *(numpy.where(self.present, s, 0).max(axis=1, keepdims=True) - s for s in similarities),
            use_ngrams,
            *of_query.T[:, :, None],
            *(self.sources == _SOURCES),
            numpy.log1p(self.documents) / 2,
            numpy.log1p(self.target_documents) / 2,
            numpy.log1p(names.target_names[self.targets]) / 2,
            is_nil,
            self._is_of_other_type(label_types) & ~is_nil,
        ]
        return as_features(columns, self.rows.shape)

    def named_by_user(self, i: int) -> numpy.ndarray:
        """The targets to which a user's vocabulary gives just this mention's text as a name."""
        first, text, names = self.kb.first_own_name, self.queries[i].text, self.kb.names
        if first is None:
            return self.targets[i, :0]
        is_own = self.present[i] & (self.rows[i] >= first) & (self.sources[i] <= Source.SYNONYM)
        # In a short name the letter case counts: "ALL" is not "all".
        is_spelled_so = (len(text) > 4) | (names.spellings[self.rows[i]] == spelling_hash(text))
        return self.targets[i, is_own & (self.keys[i] == key_hash(text)) & is_spelled_so]

    def _compare_letters(self) -> numpy.ndarray:
        ngrams = self.kb.ngrams.compare([query.text for query in self.queries], self.rows)
        hashes = [
            (key_hash(q.text), key_hash(q.surface), spelling_hash(q.text)) for q in self.queries
        ]
        text, surface, spelling = numpy.array(hashes).T[:, :, None]
        is_spelled_alike = (self.keys == text) & (self.kb.names.spellings[self.rows] == spelling)
        # Among so many keys some hashes meet by chance, but those names share no letters.
        is_slip = self.is_slip & (ngrams[0] > 0.2)
        return numpy.stack(
            [*ngrams, self.keys == text, self.keys == surface, is_spelled_alike, is_slip]
        )

    def _is_of_other_type(self, label_types: LabelTypes) -> numpy.ndarray:
        """Whether the concept has none of the types that usually go with the mention's label."""
        names = self.kb.names
        first_concepts = names.members.take(names.member_offsets[self.targets], mode="clip")
        labels = numpy.array([query.label for query in self.queries])
        is_other = numpy.zeros(self.targets.shape, bool)
        for label in set(labels.tolist()):
            own, types = labels == label, label_types.get(label, ())
            is_other[own] = self.kb.cui_to_entity.lacks_types(first_concepts[own], types)
        return is_other


def search_by_text(
    kb: KnowledgeBase, queries: Sequence[Query], vectors: numpy.ndarray, k: int, thorough: bool
) -> Candidates:
    """By vectors and by letters. Most mentions are a name as it stands, and unless `thorough`,
    those get a search that costs a fraction: what else they resemble hardly counts."""
    found = [kb.names.names_like(query.text)[: 0 if thorough else k] for query in queries]
    is_name = numpy.array([len(rows) > 0 for rows in found])
    near = {
        quick: iter(kb.vectors.search(vectors[is_name == quick], k, quick))
        for quick in set(is_name.tolist())
    }
    searches, slips = [], []
    for query, exact in zip(queries, found, strict=True):
        if len(exact):
            by_letters = exact, kb.names.names_like(query.surface)[:2], exact[:0]
        else:
            by_letters = (
                kb.ngrams.search(query.text, k),
                kb.ngrams.search(query.surface, k)[:2],
                kb.names.names_one_slip_away(query.text)[:k],
            )
        searches.append(numpy.concatenate([next(near[len(exact) > 0]), *by_letters]))
        slips.append(by_letters[-1])
    return gather_candidates(kb, queries, [searches], slips)


def gather_candidates(
    kb: KnowledgeBase,
    queries: Sequence[Query],
    searches: Sequence[Sequence[numpy.ndarray]],
    slips: Sequence[numpy.ndarray] = (),
) -> Candidates:
    """Each search holds, for each query, the rows of the names that it found. `slips` are those of
    them that are one letter away."""
    unions = [numpy.unique(numpy.concatenate(found)) for found in zip(*searches, strict=True)]
    lengths = numpy.array([len(union) for union in unions])
    present = numpy.arange(max(1, lengths.max())) < lengths[:, None]
    rows = numpy.zeros(present.shape, int)
    rows[present] = numpy.concatenate(unions)
    vectors = kb.vectors.vectors(rows.reshape(-1)).reshape(*rows.shape, -1)
    is_slip = numpy.zeros(rows.shape, bool)
    for i, found in enumerate(slips):
        if len(found):
            is_slip[i] = (rows[i, :, None] == found).any(axis=1)
    return Candidates(kb, queries, rows, present, vectors, is_slip)

"""The names that a batch of mentions might mean, and what is known of each pair."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy

from .knowledge_base import KnowledgeBase
from .names import key_hash
from .vocabulary import Source

N_FEATURES = 14


@dataclass
class Query:
    # With abbreviations spelled out, and as it stands in the document.
    text: str
    surface: str
    label: str


@dataclass
class Candidates:
    """Arrays with a row for each mention, padded to the same number of names."""

    kb: KnowledgeBase
    queries: Sequence[Query]
    rows: numpy.ndarray
    present: numpy.ndarray
    # Which names each search found: by the text's vector, by the context's, by n-grams.
    by_text: numpy.ndarray
    by_context: numpy.ndarray
    by_ngrams: numpy.ndarray
    vectors: numpy.ndarray

    def __post_init__(self) -> None:
        names = self.kb.names
        self.targets = names.targets[self.rows]
        self.sources = names.sources[self.rows]
        self.documents = names.documents[self.rows]
        self.target_documents = names.target_documents[self.targets]
        keys = numpy.array([(key_hash(q.text), key_hash(q.surface)) for q in self.queries])
        self.is_text = names.keys[self.rows] == keys[:, :1]
        self.is_surface = names.keys[self.rows] == keys[:, 1:]

    def features(
        self,
        text_vectors: numpy.ndarray,
        use_ngrams: numpy.ndarray,
        label_types: Mapping[str, Sequence[str]],
    ) -> numpy.ndarray:
        """Where `use_ngrams` is false for a mention, nothing that compares letters is given."""
        letters = use_ngrams[:, None]
        ngram_scores = [
            self.kb.ngrams.similarity(query.text, rows) if used else numpy.zeros(len(rows))
            for query, rows, used in zip(self.queries, self.rows, use_ngrams, strict=True)
        ]
        is_short = numpy.array([len(query.text) <= 4 for query in self.queries])[:, None]
        columns = [
            numpy.einsum("mnw,mw->mn", self.vectors, text_vectors),
            numpy.array(ngram_scores),
            self.is_text & letters,
            self.is_surface & letters,
            letters,
            is_short,
            *(self.sources == source for source in Source),
            numpy.log1p(self.documents),
            numpy.log1p(self.target_documents) / 2,
            numpy.log1p(self.kb.names.target_names[self.targets]) / 2,
            self._is_of_other_type(label_types),
        ]
        return numpy.stack(numpy.broadcast_arrays(*columns), axis=2).astype("float32")

    def _is_of_other_type(self, label_types: Mapping[str, Sequence[str]]) -> numpy.ndarray:
        """Whether the concept has none of the types that usually go with the mention's label."""
        first_concepts = self.kb.names.members[self.kb.names.member_offsets[self.targets]]
        return numpy.array(
            [
                self.kb.cui_to_entity.lacks_types(rows, label_types.get(query.label, ()))
                for query, rows in zip(self.queries, first_concepts, strict=True)
            ]
        )


def find_candidates(
    kb: KnowledgeBase,
    queries: Sequence[Query],
    k: int,
    text_vectors: numpy.ndarray | None,
    context_vectors: numpy.ndarray | None,
    use_ngrams: bool,
) -> Candidates:
    """Up to `k` names from each search that is asked for."""
    nothing = [numpy.zeros(0, int)] * len(queries)
    searches = [
        nothing if vectors is None else kb.vectors.search(vectors, k)
        for vectors in (text_vectors, context_vectors)
    ]
    texts = {text for q in queries for text in (q.text, q.surface)} if use_ngrams else set()
    alike = {text: kb.ngrams.search(text, k) for text in texts}
    both = [numpy.union1d(alike[q.text], alike[q.surface][:2]) for q in queries if use_ngrams]
    searches.append(both or nothing)

    unions = [numpy.unique(numpy.concatenate(found)) for found in zip(*searches, strict=True)]
    lengths = numpy.array([len(union) for union in unions])
    present = numpy.arange(max(1, lengths.max())) < lengths[:, None]
    rows = numpy.zeros(present.shape, int)
    rows[present] = numpy.concatenate(unions)
    by_text, by_context, by_ngrams = (
        present & [(row[:, None] == hits).any(1) for row, hits in zip(rows, found, strict=True)]
        for found in searches
    )
    vectors = kb.vectors.vectors(rows.reshape(-1)).reshape(*rows.shape, -1)
    return Candidates(kb, queries, rows, present, by_text, by_context, by_ngrams, vectors)

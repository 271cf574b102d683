"""Search for names by their character trigrams."""

import zlib
from array import array
from collections.abc import Iterable, Sequence
from functools import cache, lru_cache
from itertools import chain
from string import ascii_lowercase

import numpy
from scipy.sparse import csc_array, csr_array, vstack

from ..arrays import from_gaps, pack, ranges, to_gaps, unpack
from ..spelling import singular, words

BUCKETS = 2**16
# A search reads the lists of the query's rarest trigrams up to this many entries, which bounds
# its time in any vocabulary, and then scores the best of those names on all their trigrams.
MAX_POSTINGS = 30_000
SHORTLIST = 200
N_COMPARISONS = 5


@lru_cache(maxsize=2**16)
def _word_trigrams(word: str) -> tuple[int, ...]:
    padded = f" {singular(word)} "
    return tuple(zlib.crc32(padded[i : i + 3].encode()) % BUCKETS for i in range(len(padded) - 2))


def trigrams(text: str) -> numpy.ndarray:
    return numpy.array(sorted(set(chain(*map(_word_trigrams, words(text))))), "int32")


@cache
def _is_index() -> numpy.ndarray:
    """The trigrams of numbers and lone letters. They weigh little, but "type 1" is not "type 2"."""
    indexes = [*map(str, range(100)), *ascii_lowercase, "ii", "iii"]
    is_index = numpy.zeros(BUCKETS, bool)
    is_index[trigrams(" ".join(indexes))] = True
    return is_index


class NgramIndex:
    """The cosine of two sets of hashed trigrams, weighted by inverse frequency."""

    def __init__(self, by_trigram: csc_array) -> None:
        self._by_trigram = by_trigram
        self.by_name = by_trigram.tocsr()
        self._frequencies = numpy.diff(by_trigram.indptr)
        idf = 1 + numpy.log((1 + by_trigram.shape[0]) / (1 + self._frequencies))
        self._weights = (idf**2).astype("float32")
        self._norms = numpy.sqrt(self.by_name @ self._weights).clip(min=1)
        # Texts repeat their names.
        self.search = lru_cache(maxsize=2**14)(self._search)

    @classmethod
    def build(cls, names: Iterable[str]) -> "NgramIndex":
        found, offsets = array("i"), array("q", [0])
        for name in names:
            found.frombytes(trigrams(name).tobytes())
            offsets.append(len(found))
        arrays = numpy.ones(len(found), bool), numpy.array(found), numpy.array(offsets, "int32")
        return cls(csr_array(arrays, (len(offsets) - 1, BUCKETS)).tocsc())

    def joined(self, by_name: csr_array) -> "NgramIndex":
        return NgramIndex(vstack([self.by_name, by_name], format="csr").tocsc())

    def _search(self, text: str, k: int) -> numpy.ndarray:
        """The rows of up to `k` names that are most like the text."""
        query = trigrams(text)
        query = query[self._frequencies[query] > 0]
        query = query[numpy.argsort(self._frequencies[query], kind="stable")]
        affordable = numpy.cumsum(self._frequencies[query]) <= MAX_POSTINGS
        affordable[:2] = True
        query = query[affordable]
        lengths = self._frequencies[query]
        postings = self._by_trigram.indices[ranges(self._by_trigram.indptr[query], lengths)]
        rows, places = numpy.unique(postings, return_inverse=True)
        if len(rows) > SHORTLIST:
            shared = numpy.bincount(places, numpy.repeat(self._weights[query], lengths))
            best = numpy.argpartition(-shared / self._norms[rows], SHORTLIST)[:SHORTLIST]
            rows = numpy.sort(rows[best])
        return rows[numpy.argsort(-self.similarity(text, rows), kind="stable")[:k]]

    def similarity(self, text: str, rows: numpy.ndarray) -> numpy.ndarray:
        query = trigrams(text)
        weights = numpy.zeros(BUCKETS, "float32")
        weights[query] = self._weights[query]
        found, owners = self._trigrams_of(rows)
        shared = numpy.bincount(owners, weights[found], len(rows))
        return shared / self._norms[rows] / max(1, numpy.sqrt(self._weights[query].sum()))

    def compare(self, texts: Sequence[str], rows: numpy.ndarray) -> numpy.ndarray:
        """For each text and each name in its row: the cosine, the shares of the text and of the
        name that the other covers, and whether the text, and the name, has a number or a lone
        letter that the other lacks."""
        queries = list(map(trigrams, texts))
        found, owners = self._trigrams_of(rows.reshape(-1))
        is_in_query = numpy.zeros(BUCKETS, bool)
        shared_parts = []
        ends = owners.searchsorted(rows.shape[1] * numpy.arange(1, len(rows)))
        for query, own in zip(queries, numpy.split(found, ends), strict=True):
            is_in_query[query] = True
            shared_parts.append(is_in_query.take(own))
            is_in_query[query] = False
        is_shared, is_index = numpy.concatenate(shared_parts), _is_index().take(found)
        shared, shared_indexes, own_indexes = (
            numpy.bincount(owners, values, rows.size).reshape(rows.shape)
            for values in (self._weights.take(found) * is_shared, is_index & is_shared, is_index)
        )
        norms = self._norms[rows]
        norm = numpy.sqrt([[self._weights[query].sum()] for query in queries]).clip(min=1)
        return numpy.array(
            [
                shared / norms / norm,
                shared / norm**2,
                shared / norms**2,
                [[_is_index()[query].sum()] for query in queries] > shared_indexes,
                own_indexes > shared_indexes,
            ]
        )

    def _trigrams_of(self, rows: numpy.ndarray) -> tuple[numpy.ndarray, numpy.ndarray]:
        """The names' trigrams end to end, and for each its name's place in `rows`."""
        starts = self.by_name.indptr[rows]
        lengths = self.by_name.indptr[rows + 1] - starts
        owners = numpy.repeat(numpy.arange(len(rows)), lengths)
        return self.by_name.indices[ranges(starts, lengths)], owners

    def to_bytes(self) -> bytes:
        return pack(
            rows=to_gaps(self._by_trigram.indices),
            offsets=self._by_trigram.indptr,
            shape=numpy.array(self._by_trigram.shape),
        )

    @classmethod
    def from_bytes(cls, data: bytes) -> "NgramIndex":
        saved = unpack(data)
        rows = from_gaps(saved["rows"])
        present = numpy.ones(len(rows), bool)
        return cls(csc_array((present, rows, saved["offsets"]), tuple(saved["shape"])))

"""How much of each heading's name a text has, in any order and with any endings."""

from collections.abc import Iterable
from functools import lru_cache

import numpy
from scipy.sparse import csc_array

from ..arrays import ranges
from ..spelling import singular, words

STEM_LENGTH = 7


def _stems(text: str) -> set[str]:
    """Without "anti", "antihypertensive" meets "hypertension"."""
    return {singular(word).removeprefix("anti")[:STEM_LENGTH] for word in words(text)} - {""}


class NameOverlap:
    def __init__(self, names: list[str]) -> None:
        self._names = names
        pairs = [(row, stem) for row, name in enumerate(names) for stem in sorted(_stems(name))]
        self._columns = {stem: i for i, stem in enumerate(sorted({stem for _, stem in pairs}))}
        rows, columns = numpy.array([(row, self._columns[stem]) for row, stem in pairs]).T
        rarity = numpy.log1p(len(names) / numpy.bincount(columns))[columns]
        shares = rarity / numpy.bincount(rows, rarity)[rows]
        self._shares = csc_array((shares, (rows, columns)), (len(names), len(self._columns)))
        self.n_words = numpy.bincount(rows, minlength=len(names))
        self._of_token = lru_cache(2**16)(self._find_columns)

    def __reduce__(self) -> tuple:
        return NameOverlap, (self._names,)

    def _find_columns(self, token: str) -> bytes:
        known = _stems(token) & self._columns.keys()
        return numpy.array([self._columns[stem] for stem in known], "int32").tobytes()

    def __call__(self, tokens: Iterable[str]) -> numpy.ndarray:
        """For each name, the share of its words that are among the tokens. Rare ones count more."""
        columns = numpy.unique(numpy.frombuffer(b"".join(map(self._of_token, tokens)), "int32"))
        starts = self._shares.indptr[columns]
        at = ranges(starts, self._shares.indptr[columns + 1] - starts)
        return numpy.bincount(self._shares.indices[at], self._shares.data[at], len(self.n_words))

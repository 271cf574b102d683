"""How much of each heading's name a text has, in any order and with any endings."""

from collections.abc import Iterable
from functools import lru_cache
from itertools import chain

import numpy

from ..spelling import singular, words

STEM_LENGTH = 7
_SHARE = numpy.dtype([("row", "int64"), ("share", "float64")])


def _find_stems(text: str) -> tuple[str, ...]:
    """Without "anti", "antihypertensive" meets "hypertension"."""
    stems = (singular(word).removeprefix("anti")[:STEM_LENGTH] for word in words(text))
    return tuple(dict.fromkeys(filter(None, stems)))


_stems = lru_cache(2**16)(_find_stems)


class NameOverlap:
    def __init__(self, names: list[str]) -> None:
        pairs = [(row, stem) for row, name in enumerate(names) for stem in _find_stems(name)]
        stems, columns = numpy.unique([stem for _, stem in pairs], return_inverse=True)
        rows = numpy.array([row for row, _ in pairs])
        rarity = numpy.log1p(len(names) / numpy.bincount(columns))[columns]
        shares = rarity / numpy.bincount(rows, rarity)[rows]
        table = numpy.rec.fromarrays([rows, shares], _SHARE)[columns.argsort(kind="stable")]
        by_stem = numpy.split(numpy.asarray(table), numpy.bincount(columns).cumsum()[:-1])
        # As bytes, which join far faster than arrays do.
        self._shares = dict(zip(stems.tolist(), map(numpy.ndarray.tobytes, by_stem), strict=True))
        self.n_words = numpy.bincount(rows, minlength=len(names))

    def __call__(self, tokens: Iterable[str]) -> numpy.ndarray:
        """For each name, the share of its words that are among the tokens. Rare ones count more."""
        stems = sorted(self._shares.keys() & chain.from_iterable(map(_stems, set(tokens))))
        found = numpy.frombuffer(b"".join(map(self._shares.__getitem__, stems)), _SHARE)
        return numpy.bincount(found["row"], found["share"], len(self.n_words))

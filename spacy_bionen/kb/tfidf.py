"""BioSyn's sparse score: the cosine of TF-IDF vectors over single characters and pairs of them."""

import numpy
from scipy.sparse import csr_array, diags_array

# Names are mostly ASCII, and other characters share its columns.
ALPHABET = 128


class CharacterTfidf:
    def __init__(self, names: list[str]) -> None:
        counts = _counts(names)
        having = numpy.bincount(counts.indices, minlength=counts.shape[1])
        self._idf = diags_array((numpy.log((1 + len(names)) / (1 + having)) + 1).astype("float32"))
        self._names = self._weighted(counts)
        self._parts: dict[range, csr_array] = {}

    def scores(self, texts: list[str], rows: range | numpy.ndarray) -> numpy.ndarray:
        """A row for each text, and a column for each of these names."""
        if isinstance(rows, range) and rows not in self._parts:
            self._parts[rows] = self._names[rows.start : rows.stop]
        names = self._parts[rows] if isinstance(rows, range) else self._names[rows]
        return numpy.ascontiguousarray((names @ self._weighted(_counts(texts)).T.toarray()).T)

    def _weighted(self, counts: csr_array) -> csr_array:
        vectors = counts @ self._idf
        lengths = numpy.sqrt(vectors.power(2).sum(axis=1)).clip(min=1e-12)
        return csr_array(diags_array(1 / lengths) @ vectors)


def _counts(texts: list[str]) -> csr_array:
    joined = "".join(texts).encode("utf-32-le", "surrogatepass")
    codes = (numpy.frombuffer(joined, "<u4") % ALPHABET).astype("int32")
    owners = numpy.repeat(numpy.arange(len(texts), dtype="int32"), list(map(len, texts)))
    is_pair = owners[1:] == owners[:-1]
    pairs = ((codes[:-1] + 1) * ALPHABET + codes[1:])[is_pair]
    cells = numpy.concatenate([owners, owners[1:][is_pair]]), numpy.concatenate([codes, pairs])
    shape = len(texts), (ALPHABET + 1) * ALPHABET
    return csr_array((numpy.ones(len(cells[0]), "float32"), cells), shape)

"""Search for names by their vectors, with Faiss."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from math import ceil, isqrt
from pathlib import Path
from typing import Any

import faiss
import numpy

# Up to here exact search is fast and small enough, and too few vectors exist to train a quantizer.
MAX_EXACT = 40_000
LISTS = 1024
PROBES = 48
# For a vector that is itself in the index: its near names mostly lie in the nearest lists.
FEW_PROBES = 4
DIMENSIONS_PER_BYTE = 4
SAMPLE_PER_LIST = 128
BATCH = 512

Embed = Callable[[list[Any]], numpy.ndarray]


class VectorIndex:
    def __init__(self, index: faiss.Index) -> None:
        self.index = index
        if isinstance(index, faiss.IndexIVF):
            index.make_direct_map()

    @classmethod
    def build(cls, names: Sequence[Any], embed: Embed) -> "VectorIndex":
        """Of the names' unit vectors, only a sample is ever in memory at once."""
        step = _sample_step(len(names))
        sample = numpy.concatenate(list(map(embed, batches(names[::step]))))
        index = _trained(sample, len(names))
        for vectors in [sample] if step == 1 else map(embed, batches(names)):
            index.add(vectors)
        return cls(index)

    @staticmethod
    def embeddings_needed(count: int) -> int:
        step = _sample_step(count)
        return count + (step > 1) * len(range(0, count, step))

    def with_vectors(self, more: Iterable[numpy.ndarray]) -> "VectorIndex":
        # A copy, since a memory-mapped index cannot grow.
        index = self.from_bytes(self.to_bytes()).index
        for vectors in more:
            index.add(vectors)
        if isinstance(index, faiss.IndexFlat) and index.ntotal > MAX_EXACT:
            return self.build(
                range(index.ntotal), lambda rows: index.reconstruct_batch(numpy.array(rows))
            )
        return VectorIndex(index)

    def search(self, queries: numpy.ndarray, k: int, quick: bool = False) -> list[numpy.ndarray]:
        """For each unit vector, the rows of up to `k` nearest names."""
        params = None
        if quick and isinstance(self.index, faiss.IndexIVF):
            params = faiss.SearchParametersIVF()
            params.nprobe = FEW_PROBES
        return [rows[rows >= 0] for rows in self.index.search(queries, k, params=params)[1]]

    def vectors(self, rows: numpy.ndarray) -> numpy.ndarray:
        vectors = self.index.reconstruct_batch(rows)
        faiss.normalize_L2(vectors)
        return vectors

    def to_bytes(self) -> bytes:
        index = faiss.clone_index(self.index)
        if isinstance(index, faiss.IndexIVF):
            index.make_direct_map(False)
        return faiss.serialize_index(index).tobytes()

    @classmethod
    def from_bytes(cls, data: bytes) -> "VectorIndex":
        return cls(faiss.deserialize_index(numpy.frombuffer(data, "uint8")))

    @classmethod
    def from_disk(cls, path: Path) -> "VectorIndex":
        """Memory-mapped, so that the processes of a machine share one copy."""
        return cls(faiss.read_index(str(path), faiss.IO_FLAG_MMAP_IFC))


def batches(items: Sequence[Any]) -> Iterator[list[Any]]:
    return (list(items[at : at + BATCH]) for at in range(0, len(items), BATCH))


def _lists(count: int) -> int:
    return max(LISTS, isqrt(count))


def _sample_step(count: int) -> int:
    return ceil(count / (SAMPLE_PER_LIST * _lists(count)))


def _trained(sample: numpy.ndarray, count: int) -> faiss.Index:
    """Distance ranks unit vectors as the cosine does, and quantizes better."""
    width = sample.shape[1]
    if count <= MAX_EXACT:
        return faiss.IndexFlatL2(width)
    code_bytes = width // DIMENSIONS_PER_BYTE
    code = f"PQ{code_bytes}np" if width % DIMENSIONS_PER_BYTE == 0 else "SQ4"
    index = faiss.index_factory(width, f"IVF{_lists(count)},{code}")
    faiss.extract_index_ivf(index).nprobe = PROBES
    index.train(sample)
    return index

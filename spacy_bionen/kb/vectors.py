"""Search for names by their vectors, with Faiss."""

from pathlib import Path

import faiss
import numpy

# Up to here exact search is fast and small enough, and too few vectors exist to train a quantizer.
MAX_EXACT = 40_000
LISTS = 1024
PROBES = 48
# For a vector that is itself in the index: its near names mostly lie in the nearest lists.
FEW_PROBES = 4
DIMENSIONS_PER_BYTE = 4


class VectorIndex:
    def __init__(self, index: faiss.Index) -> None:
        self.index = index
        if isinstance(index, faiss.IndexIVF):
            index.make_direct_map()

    @classmethod
    def build(cls, vectors: numpy.ndarray) -> "VectorIndex":
        """Index unit vectors. Distance ranks them as the cosine does, and quantizes better."""
        count, width = vectors.shape
        if count <= MAX_EXACT:
            index: faiss.Index = faiss.IndexFlatL2(width)
        else:
            code_bytes = width // DIMENSIONS_PER_BYTE
            code = f"PQ{code_bytes}np" if width % DIMENSIONS_PER_BYTE == 0 else "SQ4"
            index = faiss.index_factory(width, f"IVF{LISTS},{code}")
            faiss.extract_index_ivf(index).nprobe = PROBES
            index.train(vectors)
        index.add(vectors)
        return cls(index)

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

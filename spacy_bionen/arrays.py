"""Array helpers that the indexes and the models share."""

import io
from collections.abc import Sequence
from typing import Any

import numpy


def ranges(starts: numpy.ndarray, lengths: numpy.ndarray) -> numpy.ndarray:
    """`arange(start, start + length)` for each pair, joined."""
    offsets = numpy.cumsum(lengths) - lengths
    return numpy.repeat(starts - offsets, lengths) + numpy.arange(lengths.sum())


def pack(**arrays: numpy.ndarray) -> bytes:
    buffer = io.BytesIO()
    numpy.savez_compressed(buffer, **arrays)
    return buffer.getvalue()


def unpack(data: bytes) -> dict[str, numpy.ndarray]:
    return dict(numpy.load(io.BytesIO(data), allow_pickle=False))


def to_gaps(values: numpy.ndarray) -> numpy.ndarray:
    """Rising numbers in a form that compresses well: their gaps, with a row for each byte."""
    gaps = numpy.diff(values, prepend=values.dtype.type(0)).astype(f"<i{values.itemsize}")
    return gaps.view("uint8").reshape(-1, values.itemsize).T.copy()


def from_gaps(gaps: numpy.ndarray) -> numpy.ndarray:
    return numpy.cumsum(gaps.T.copy().view(f"<i{len(gaps)}"), dtype=f"i{len(gaps)}")


def as_features(columns: Sequence[Any], shape: tuple[int, ...]) -> numpy.ndarray:
    """Each column, broadcast to `shape`, along a new last axis. On a document's small arrays,
    `stack` and `broadcast_arrays` take several times as long."""
    features = numpy.empty((*shape, len(columns)), "float32")
    for i, column in enumerate(columns):
        features[..., i] = column
    return features


def softmax(logits: numpy.ndarray) -> numpy.ndarray:
    """Along the last axis. On small arrays, SciPy's spends most of its time before it starts."""
    powers = numpy.exp(logits - logits.max(axis=-1, keepdims=True))
    return powers / powers.sum(axis=-1, keepdims=True)


def widened(rows: numpy.ndarray, count: int, value: float = 0) -> numpy.ndarray:
    """With `count` more columns, at a tenth of the cost of `numpy.pad`."""
    more = numpy.full((len(rows), count, *rows.shape[2:]), value, rows.dtype)
    return numpy.concatenate([rows, more], axis=1)

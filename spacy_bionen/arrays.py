"""Array helpers that the indexes and the models share."""

import io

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

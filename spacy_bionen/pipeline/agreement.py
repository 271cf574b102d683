"""A name keeps its label throughout a document, of which the encoder sees a window at a time."""

import numpy
from spacy.attrs import IS_SPACE, LENGTH, LOWER, ORTH
from spacy.tokens import Doc

# In shorter tokens the letter case counts: "NO" is not "no".
MIN_CASELESS_LENGTH = 5
# Spans that are all less likely than this stay as they are, which spares most of the work.
NEGLIGIBLE = 0.001
_BASE = numpy.uint64(0x9E3779B97F4A7C15)


def agree(doc: Doc, ranges: numpy.ndarray, chances: numpy.ndarray, weight: float) -> numpy.ndarray:
    """Move each span's probabilities of the labels towards the mean over the spans of its text.

    A span inside a longer mention neither gives nor takes: "cancer" in "breast cancer".
    """
    orth, lower, length, is_space = doc.to_array([ORTH, LOWER, LENGTH, IS_SPACE]).T
    values = numpy.where(length < MIN_CASELESS_LENGTH, orth, lower)
    totals = chances.sum(axis=1)
    starts_like = numpy.isin(values, values[ranges[totals > NEGLIGIBLE, 0]])
    votes = numpy.flatnonzero(
        starts_like[ranges[:, 0]] & ~_is_nested(len(doc), ranges, totals > 0.5)
    )
    _, groups, sizes = numpy.unique(
        _text_hashes(values, is_space, ranges[votes]), return_inverse=True, return_counts=True
    )
    sums = numpy.column_stack([numpy.bincount(groups, column) for column in chances[votes].T])
    agreed = chances.copy(order="K")
    agreed[votes] += weight * ((sums / sizes[:, None])[groups] - chances[votes])
    return agreed


def _is_nested(n_tokens: int, ranges: numpy.ndarray, is_mention: numpy.ndarray) -> numpy.ndarray:
    starts, ends = ranges.T
    # For each token, the furthest end of a mention that starts there, and of one before it.
    reach = numpy.zeros(n_tokens + 1, int)
    numpy.maximum.at(reach, starts[is_mention] + 1, ends[is_mention])
    return (reach[starts + 1] > ends) | (numpy.maximum.accumulate(reach)[starts] >= ends)


def _text_hashes(
    values: numpy.ndarray, is_space: numpy.ndarray, ranges: numpy.ndarray
) -> numpy.ndarray:
    starts, ends = ranges.T
    hashes = numpy.zeros(len(ranges), "uint64")
    for offset in range(int((ends - starts).max(initial=0))):
        longer = numpy.flatnonzero(starts + offset < ends)
        longer = longer[is_space[starts[longer] + offset] == 0]
        hashes[longer] = hashes[longer] * _BASE + values[starts[longer] + offset]
    return hashes

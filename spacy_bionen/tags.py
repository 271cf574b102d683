"""Mentions as a tag for each token, and back."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Literal

import numpy

Scheme = Literal["IOB", "IOBES", "BILOU"]
# Its first token, the one after its last, and its label.
Tagged = tuple[int, int, str]

OUTSIDE = "O"
# Of a mention's first token, an inner one, its last, and its only one.
_PREFIXES = {"IOB": "BIIB", "IOBES": "BIES", "BILOU": "BILU"}
_STARTS, _ENDS = "BSU", "ELSU"


def tag_set(labels: Iterable[str], scheme: Scheme) -> list[str]:
    prefixes = dict.fromkeys(_PREFIXES[scheme])
    return [OUTSIDE, *(f"{prefix}-{label}" for label in labels for prefix in prefixes)]


def is_tag(tag: str) -> bool:
    return tag == OUTSIDE or (len(tag) > 2 and tag[0] in "BIESLU" and tag[1] == "-")


def to_tags(mentions: Iterable[Tagged], n_tokens: int, scheme: Scheme) -> list[str]:
    first, inner, last, only = tuple(_PREFIXES[scheme])
    tags = [OUTSIDE] * n_tokens
    for start, end, label in mentions:
        prefixes = only if end - start == 1 else first + inner * (end - start - 2) + last
        tags[start:end] = [f"{prefix}-{label}" for prefix in prefixes]
    return tags


def to_mentions(tags: Sequence[str]) -> Iterator[Tagged]:
    """In any scheme. As in the CoNLL scorer, a tag that goes on with nothing starts a mention."""
    start = 0
    for end, (tag, following) in enumerate(zip(tags, [*tags[1:], OUTSIDE], strict=False), 1):
        if tag == OUTSIDE:
            start = end
        elif tag[0] in _ENDS or following[0] in _STARTS or following[2:] != tag[2:]:
            yield start, end, tag[2:]
            start = end


def transitions(tags: Sequence[str], scheme: Scheme) -> numpy.ndarray:
    """Whether the column's tag may follow the row's."""

    def may_follow(tag: str, following: str) -> bool:
        is_open = tag != OUTSIDE and tag[0] not in _ENDS
        if following == OUTSIDE or following[0] in _STARTS:
            return not is_open or scheme == "IOB"
        return is_open and tag[2:] == following[2:]

    return numpy.array([[may_follow(tag, following) for following in tags] for tag in tags])


def viterbi(scores: numpy.ndarray, allowed: numpy.ndarray) -> list[int]:
    """The allowed path with the highest sum of scores. Class 0 stands before and after it."""
    penalties = numpy.where(allowed, 0.0, -numpy.inf)
    best = numpy.where(numpy.arange(len(allowed)) == 0, 0.0, -numpy.inf)
    pointers = []
    for row in scores:
        paths = best[:, None] + penalties
        pointers.append(paths.argmax(axis=0))
        best = paths.max(axis=0) + row
    path = [int((best + penalties[:, 0]).argmax())]
    for pointer in reversed(pointers):
        path.append(int(pointer[path[-1]]))
    return path[-2::-1]

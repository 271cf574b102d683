"""Cutting a document into windows of wordpieces, so that none is lost however long a token is."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy
from spacy.attrs import SPACY
from spacy.tokens import Doc

from ..tokenizer import sentence_starts
from ..tokens import token_texts
from .pieces import Splitter


@dataclass
class SpecialPieces:
    first: int
    last: int
    unknown: int
    padding: int


@dataclass
class Windows:
    """A row for each window: the first special piece, the text's pieces, the last, and padding."""

    pieces: numpy.ndarray
    lengths: numpy.ndarray
    # For each of the text's pieces in order: its token, and its index in the flattened rows.
    tokens: numpy.ndarray
    places: numpy.ndarray


def cut_windows(doc: Doc, splitter: Splitter, special: SpecialPieces, size: int) -> Windows:
    """Windows of at most `size` pieces that do not overlap, and end with a sentence if they can."""
    texts = token_texts(doc)
    pieces, tokens = _split_into_pieces(texts, splitter, special.unknown)
    sentences = sentence_starts(texts, doc.to_array(SPACY).tolist())
    preferred_cuts = [numpy.searchsorted(tokens, at) for at in (sentences, numpy.unique(tokens))]
    cuts = [0]
    while cuts[-1] < len(pieces):
        limit = cuts[-1] + size - 2
        fitting = _last_cut(preferred_cuts, cuts[-1], limit)
        cuts.append(len(pieces) if limit >= len(pieces) else fitting)
    lengths = numpy.diff(cuts).astype(int) + 2
    rows = numpy.full((len(lengths), lengths.max(initial=0)), special.padding)
    places = numpy.zeros(len(pieces), int)
    for row, (start, end) in enumerate(pairwise(cuts)):
        rows[row, : lengths[row]] = [special.first, *pieces[start:end], special.last]
        places[start:end] = row * rows.shape[1] + numpy.arange(1, lengths[row] - 1)
    return Windows(rows, lengths, tokens, places)


def _split_into_pieces(
    texts: Sequence[str], splitter: Splitter, unknown: int
) -> tuple[list[int], numpy.ndarray]:
    """White space has no piece; any other token has at least one."""
    by_token = [() if text.isspace() else splitter.pieces(text) or (unknown,) for text in texts]
    tokens = numpy.repeat(numpy.arange(len(texts)), [len(pieces) for pieces in by_token])
    return [piece for pieces in by_token for piece in pieces], tokens


def _last_cut(preferred_cuts: list[numpy.ndarray], start: int, limit: int) -> int:
    for cuts in preferred_cuts:
        fitting = numpy.searchsorted(cuts, limit, side="right")
        if fitting and cuts[fitting - 1] > start:
            return int(cuts[fitting - 1])
    return limit

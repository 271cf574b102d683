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
    # The token of each of `pieces`, or -1.
    owners: numpy.ndarray
    # For each of the text's pieces in order: its token, and its index in the flattened rows.
    tokens: numpy.ndarray
    places: numpy.ndarray


def cut_windows(
    doc: Doc, splitter: Splitter, special: SpecialPieces, size: int, stride: int | None = None
) -> Windows:
    """Windows of at most `size` pieces. With no `stride` they do not overlap, and end with a
    sentence if they can. With one, a piece counts in the window whose middle is nearest."""
    texts = token_texts(doc)
    pieces, tokens = _split_into_pieces(texts, splitter, special.unknown)
    if stride is None:
        cuts = _cuts_at_sentences(doc, tokens, size - 2)
        ranges = list(pairwise(cuts))
    else:
        starts = range(0, max(len(pieces) - (size - 2) + stride, bool(pieces)), stride)
        ranges = [(start, min(start + size - 2, len(pieces))) for start in starts if pieces]
        cuts = [0, *((end + start) // 2 for (_, end), (start, _) in pairwise(ranges)), len(pieces)]
    lengths = numpy.array([end - start + 2 for start, end in ranges], int)
    rows = numpy.full((len(lengths), lengths.max(initial=0)), special.padding)
    owners = numpy.full(rows.shape, -1)
    places = numpy.zeros(len(pieces), int)
    for row, (start, end) in enumerate(ranges):
        rows[row, : lengths[row]] = [special.first, *pieces[start:end], special.last]
        owners[row, 1 : lengths[row] - 1] = tokens[start:end]
        counted = numpy.arange(cuts[row], cuts[row + 1])
        places[counted] = row * rows.shape[1] + 1 + counted - start
    return Windows(rows, lengths, owners, tokens, places)


def _cuts_at_sentences(doc: Doc, tokens: numpy.ndarray, room: int) -> list[int]:
    sentences = sentence_starts(token_texts(doc), doc.to_array(SPACY).tolist())
    preferred_cuts = [numpy.searchsorted(tokens, at) for at in (sentences, numpy.unique(tokens))]
    cuts = [0]
    while cuts[-1] < len(tokens):
        limit = cuts[-1] + room
        fitting = _last_cut(preferred_cuts, cuts[-1], limit)
        cuts.append(len(tokens) if limit >= len(tokens) else fitting)
    return cuts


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

"""What the indexing methods read of a document."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy

from .headings import Headings

# The methods learn from abstracts. So a full text's body counts as much as one more abstract.
ABSTRACT_TOKENS = 300
# In a text with no sections, so many tokens pass for its title and abstract.
MAX_SUMMARY_TOKENS = 800
MAX_TITLE_TOKENS = 60
MAX_TERM_TOKENS = 5

_SUMMARY = ("TITLE", "ABSTRACT", "KEYWORD")
# Reagents and cited work are seldom what an article is about.
_WEIGHT_OF_SECTION = {"METHODS": 0.5, "SUPPL": 0.5} | dict.fromkeys(
    ("REF", "ACK_FUND", "AUTH_CONT", "COMP_INT", "ABBR"), 0.0
)


class Places(NamedTuple):
    """Where concepts stand: their rows among the headings, their tokens and their link scores."""

    rows: numpy.ndarray
    starts: numpy.ndarray
    ends: numpy.ndarray
    scores: numpy.ndarray


@dataclass(eq=False)
class Article:
    headings: Headings
    tokens: Sequence[str]
    # For each token, how much a mention counts there: 1 in the title and the abstract.
    weights: numpy.ndarray
    title_end: int
    mentions: Places

    @cached_property
    def terms(self) -> Places:
        """The headings' terms in the text, less those inside a longer one. The recognizer passes
        over proteins and most classes of drugs."""
        firsts = numpy.arange(len(self.tokens))
        starts = firsts.repeat(MAX_TERM_TOKENS)
        ends = (firsts[:, None] + numpy.arange(MAX_TERM_TOKENS, 0, -1)).ravel()
        ends = numpy.minimum(ends, len(self.tokens))
        found, places = self.headings.terms.find(self.tokens, starts, ends)
        starts, ends = starts[found], ends[found]
        is_outer = numpy.ones(len(found), bool)
        is_outer[1:] = ends[1:] > numpy.maximum.accumulate(ends)[:-1]
        rows = self.headings.term_rows[places[is_outer]]
        return Places(rows, starts[is_outer], ends[is_outer], numpy.zeros(len(rows)))


def token_weights(n_tokens: int, sections: Sequence[tuple[int, int, str]]) -> numpy.ndarray:
    """`sections` are ranges of tokens, each with its name."""
    weights = numpy.ones(n_tokens, "float32")
    if n_tokens <= MAX_SUMMARY_TOKENS and all(name in _SUMMARY for _, _, name in sections):
        return weights
    is_body = numpy.arange(n_tokens) >= MAX_SUMMARY_TOKENS
    if any(name == "ABSTRACT" for _, _, name in sections):
        is_body[:] = True
    for start, end, name in sections:
        weights[start:end] = _WEIGHT_OF_SECTION.get(name, 1.0)
        is_body[start:end] &= name not in _SUMMARY
    weights[is_body] *= ABSTRACT_TOKENS / max(ABSTRACT_TOKENS, weights[is_body].sum())
    return weights

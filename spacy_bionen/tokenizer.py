"""Tokens fine enough that mentions fall on their boundaries, and sentence ends among them."""

import re
from collections.abc import Callable, Sequence
from itertools import pairwise

from spacy.language import Language
from spacy.tokenizer import Tokenizer
from spacy.tokens import Doc
from spacy.util import registry

# Combining accents and soft hyphens stay with their letters.
_MARK = r"(?:[^\w\s\u0300-\u036f\u00ad]|[_™])"
# Of zero width, because spaCy skips an infix that starts a token.
_BOUNDARY = re.compile(rf"(?<={_MARK})|(?={_MARK})")


@registry.tokenizers("spacy_bionen.Tokenizer.v1")
def create_tokenizer() -> Callable[[Language], Tokenizer]:
    """A token is a run of letters and digits, a run of white space, or a single mark."""
    return _make_tokenizer


def _make_tokenizer(nlp: Language) -> Tokenizer:
    return Tokenizer(nlp.vocab, infix_finditer=_BOUNDARY.finditer)


def with_boundaries(doc: Doc, ranges: Sequence[tuple[int, int]]) -> Doc:
    """The tokens, cut further where need be, so that each range of characters is a span."""
    if all(doc.char_span(start, end) is not None for start, end in ranges):
        return doc
    text = doc.text
    starts, ends = {start for start, _ in ranges}, {end for _, end in ranges}
    edges = (edge for token in doc for edge in (token.idx, token.idx + len(token)))
    words: list[str] = []
    spaces: list[bool] = []
    for start, end in pairwise(sorted({*starts, *ends, *edges, len(text)})):
        is_plain_space = text[start:end] == " " and start not in starts and end not in ends
        if is_plain_space and spaces and not spaces[-1]:
            spaces[-1] = True
        else:
            words.append(text[start:end])
            spaces.append(False)
    return Doc(doc.vocab, words, spaces)


def sentence_starts(tokens: Sequence[str], spaces: Sequence[bool]) -> list[int]:
    """Tokens after the first at which a sentence probably starts: good places to cut a text."""
    starts = []
    is_due = False
    for i, token in enumerate(tokens):
        if token.isspace():
            is_due = is_due or token.count("\n") > 1
            continue
        if is_due and not token.islower():
            starts.append(i)
        is_spaced = spaces[i] or (i + 1 < len(tokens) and tokens[i + 1].isspace())
        is_due = is_spaced and token in (".", "!", "?")
    return starts

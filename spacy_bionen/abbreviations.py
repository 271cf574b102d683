"""Pairing short forms with their long forms, after Schwartz and Hearst (2003)."""

import re
from collections.abc import Iterator, Sequence

from spacy.tokens import Doc, Span

from .tokens import token_texts

MAX_SHORT_CHARACTERS = 10
MAX_BRACKET_TOKENS = 24
MAX_LONG_TOKENS = 40

_CLOSER = {"(": ")", "[": "]"}
_INITIAL = re.compile(r"(?<![\w'’])\w")
_NO_START = re.compile(r"(?:the|an?|and|or|of|in|on|to|for|with|by|was|were|is|are|as|at) ")
# What else stands in brackets after a chemical: "10 mM", "Sigma".
_DOSE_OR_MAKER = re.compile(r"[\d.]+(\s.*|[mnuµμ][Mgl]\b.*)|[A-Z][a-z]{4,}", re.DOTALL)
_STOPS = {".", ";", ":", "?", "!"}


def find_definitions(doc: Doc) -> Iterator[tuple[Span, Span]]:
    """`(short form, long form)` for "long form (LF)" and for "LF (long form)"."""
    texts = token_texts(doc)
    for opening, text in enumerate(texts):
        if text not in _CLOSER or opening == 0:
            continue
        # A bracket that hangs on to a word is part of a name: "poly(A)", "Cr(VI)".
        if not (doc[opening - 1].whitespace_ or doc[opening - 1].is_space):
            continue
        inside = _first_clause(doc, texts, opening)
        before = _words_before(doc, texts, opening)
        if not len(inside) or not len(before):
            continue
        if _is_short_form(inside) and (long_form := _spelled_by(inside.text, before)):
            yield inside, long_form
            continue
        word = _last_word(before)
        if _is_short_form(word) and sum(map(str.isupper, word.text)) > 1:
            long_form = _spelled_by(word.text, inside)
            if long_form and long_form.start == inside.start:
                yield word, long_form


def _first_clause(doc: Doc, texts: Sequence[str], opening: int) -> Span:
    """What the bracket holds, up to a comma or semicolon: "(MS, n = 12)" gives "MS"."""
    depth = 0
    for i in range(opening + 1, min(len(doc), opening + MAX_BRACKET_TOKENS)):
        is_separator = texts[i] in (",", ";") and doc[i].whitespace_
        if depth == 0 and (texts[i] == _CLOSER[texts[opening]] or is_separator):
            return _trimmed(doc[opening + 1 : i])
        depth += (texts[i] in _CLOSER) - (texts[i] in _CLOSER.values())
    return doc[0:0]


def _words_before(doc: Doc, texts: Sequence[str], opening: int) -> Span:
    start = opening
    while start > max(0, opening - MAX_LONG_TOKENS):
        previous = doc[start - 1]
        if texts[start - 1] in _STOPS and (previous.whitespace_ or doc[start].is_space):
            break
        start -= 1
    return _trimmed(doc[start:opening])


def _trimmed(span: Span) -> Span:
    kept = [token.i for token in span if not token.is_space]
    return span.doc[kept[0] : kept[-1] + 1] if kept else span.doc[0:0]


def _last_word(span: Span) -> Span:
    doc, start = span.doc, span.end - 1
    while start > span.start and not (doc[start - 1].whitespace_ or doc[start - 1].is_space):
        start -= 1
    return doc[start : span.end]


def _is_short_form(span: Span) -> bool:
    text = span.text
    return (
        len(text) <= MAX_SHORT_CHARACTERS
        and len(text.split()) <= 2
        and text[0].isalnum()
        and any(map(str.isalpha, text))
        and (any(map(str.isupper, text)) or 1 < len(text) <= 4 or not text.isalpha())
        and not set(text) & set("=<>%")
        and not _DOSE_OR_MAKER.fullmatch(text)
    )


def _spelled_by(short: str, candidate: Span) -> Span | None:
    """The end of `candidate` that the short form abbreviates."""
    letters = [c.lower() for c in singular_short_form(short) if c.isalnum()]
    text = candidate.text
    starts = (
        _start_of_initials(letters, text),
        _start_of_initials(letters, text, any_order=True) if short.isupper() else None,
        _start_of_letters(letters, text),
    )
    at = next((at for at in starts if at is not None and not _NO_START.match(text, at)), None)
    if at is None:
        return None
    # Take the whole word: "5-fluorouracil (FU)".
    while at and not text[at - 1].isspace() and text[at - 1] != "/":
        if text[at - 1] in _CLOSER and _CLOSER[text[at - 1]] not in text[at:]:
            break
        at -= 1
    long_words = text[at:].split()
    is_too_long = len(long_words) > min(len(letters) + 5, len(letters) * 2)
    if is_too_long or len(text) - at <= len(short) or short in long_words:
        return None
    return candidate.doc.char_span(
        candidate.start_char + at, candidate.end_char, alignment_mode="expand"
    )


def _start_of_initials(letters: list[str], text: str, any_order: bool = False) -> int | None:
    """Tried first, since "contraceptives" alone has the letters of "COC" too. Another order comes
    from another language: "myotonic dystrophy (DM)"."""
    initials = list(_INITIAL.finditer(text))[-len(letters) :]
    found = [initial[0].lower() for initial in initials]
    fits = sorted(found) == sorted(letters) if any_order else found == letters
    return initials[0].start() if fits else None


def _start_of_letters(letters: list[str], text: str) -> int | None:
    """Of the shortest end that has the letters in order, the first at the start of a word."""
    at = len(text)
    for index in reversed(range(len(letters))):
        at -= 1
        while at >= 0 and (
            text[at].lower() != letters[index] or (index == 0 and at and text[at - 1].isalnum())
        ):
            at -= 1
        if at < 0:
            return None
    return at


def singular_short_form(short: str) -> str:
    """Makes "UTIs" and "UTI" one abbreviation, but not "Cas" and "Ca"."""
    return short[:-1] if len(short) > 2 and short[-1] == "s" and short[-2].isupper() else short

"""`bionen_abbreviations`, and the spelling out of mentions by what it finds."""

import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator
from typing import TypedDict

from spacy.language import Language
from spacy.pipeline import Pipe
from spacy.tokens import Doc, Span

from ..abbreviations import MAX_SHORT_CHARACTERS, find_definitions, singular_short_form
from ..tokens import token_texts

# "HPT syndrome", where HPT's long form ends in "syndrome" too.
_REPEATED_WORD = re.compile(r"\b(\w{4,}) \1\b")


class Definition(TypedDict):
    """Offsets are the long form's, in characters. In a part of a document they may lie outside."""

    short_text: str
    long_text: str
    start: int
    end: int


class AbbreviationFinder(Pipe):
    def __init__(self, name: str = "bionen_abbreviations") -> None:
        self.name = name

    def __call__(self, doc: Doc) -> Doc:
        doc._.bionen_abbreviations = [_definition(*pair) for pair in find_definitions(doc)]
        return doc


@Language.factory("bionen_abbreviations", assigns=["doc._.bionen_abbreviations"])
def make_abbreviation_finder(nlp: Language, name: str) -> AbbreviationFinder:
    return AbbreviationFinder(name)


class LongForms:
    def __init__(self, doc: Doc, resolve: bool = True) -> None:
        self._definitions: dict[str, list[Definition]] = defaultdict(list)
        for found in sorted(definitions_of(doc) if resolve else [], key=lambda d: d["start"]):
            self._definitions[singular_short_form(found["short_text"])].append(found)
        self._texts = token_texts(doc) if self._definitions else ()
        self._starts = {short[:n] for short in self._definitions for n in range(1, len(short) + 1)}

    def of(self, span: Span) -> Definition | None:
        """The last definition of this short form up to here, or else its first."""
        definitions = self._definitions.get(singular_short_form(span.text))
        if not definitions:
            return None
        before = bisect_right(definitions, span.end_char + 2, key=lambda found: found["start"])
        return definitions[max(0, before - 1)]

    def meant_span(self, mention: Span) -> Span:
        """The mention's long form if it has one in this document, or else the mention."""
        found = self.of(mention)
        return (found and span_of_long_form(mention.doc, found)) or mention

    def short_forms(self, within: Span) -> Iterator[tuple[Span, Definition]]:
        """Each use of a short form in the span; where two start together, the longer."""
        resume = 0
        for start, text in enumerate(self._texts[within.start : within.end]):
            if start < resume or not (text in self._starts or text[:-1] in self._definitions):
                continue
            for end in range(min(len(within), start + MAX_SHORT_CHARACTERS), start, -1):
                if found := self.of(within[start:end]):
                    yield within[start:end], found
                    resume = end
                    break

    def spell_out(self, mention: Span) -> str:
        """The text with long forms for short ones, unless it holds their definition itself."""
        text = mention.text
        for short, found in reversed(list(self.short_forms(mention))):
            start, end = short.start_char - mention.start_char, short.end_char - mention.start_char
            long_text = "" if found["long_text"] in mention.text else found["long_text"]
            text = text[:start] + long_text + text[end:]
        return text if text == mention.text else _REPEATED_WORD.sub(r"\1", text)


def definitions_of(doc: Doc) -> list[Definition]:
    """From this package's component, or else from scispaCy's."""
    return doc._.bionen_abbreviations or _of_host(doc)


def span_of_long_form(doc: Doc, found: Definition) -> Span | None:
    return None if found["start"] < 0 else doc.char_span(found["start"], found["end"])


def _definition(short: Span, long: Span) -> Definition:
    return Definition(
        short_text=short.text, long_text=long.text, start=long.start_char, end=long.end_char
    )


def _of_host(doc: Doc) -> list[Definition]:
    """scispaCy gives spans, or dicts of token offsets under `make_serializable`."""
    definitions = []
    for item in (doc._.abbreviations or []) if Doc.has_extension("abbreviations") else []:
        if isinstance(item, dict):
            short = doc[item["short_start"] : item["short_end"]]
            definitions.append(_definition(short, doc[item["long_start"] : item["long_end"]]))
        elif item._.long_form is not None:
            definitions.append(_definition(item, item._.long_form))
    return definitions

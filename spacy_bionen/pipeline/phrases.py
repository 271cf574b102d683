"""What the linker is asked about a document, and what an annotated one can teach it."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby, pairwise

import numpy
from spacy.tokens import Doc, Span

from ..kb.candidates import Query
from ..spelling import name_key
from .abbreviations import AbbreviationFinder, LongForms
from .documents import DOUBTS_KEY, gold_ids

MAX_PLAIN_WORDS = 3


def queries_of(
    doc: Doc, mentions: Sequence[Span], long_forms: LongForms | None = None
) -> list[Query]:
    long_forms = long_forms or LongForms(doc)
    queries = [Query(long_forms.spell_out(span), span.text, span.label_) for span in mentions]
    for (before, query), (after, gloss) in pairwise(zip(mentions, queries, strict=True)):
        if after.start == before.end + 1 and doc[before.end].text in ("(", "["):
            query.glosses.add(gloss.text)
            gloss.glosses.add(query.text)
    return queries


def merge_queries(queries: Iterable[Query]) -> tuple[list[Query], list[int]]:
    """One query for each name of a document, and the place of each given query among those."""
    merged: list[Query] = []
    numbers: dict[tuple[str, str], int] = {}
    places = []
    for query in queries:
        # In a short name the letter case counts: "CO" is not "Co".
        name = name_key(query.text) if len(query.text) > 5 else query.text
        places.append(numbers.setdefault((name, query.label), len(merged)))
        if places[-1] == len(merged):
            merged.append(Query(query.text, query.surface, query.label))
        first = merged[places[-1]]
        first.glosses |= query.glosses
        if first.surface == first.text and query.surface != query.text:
            first.surface = query.surface
    return merged, places


def articles(docs: Iterable[Doc]) -> Iterator[list[Doc]]:
    """Annotated documents with their abbreviations found, the passages of one article together."""
    numbered = enumerate(map(AbbreviationFinder(), docs))
    for _, passages in groupby(numbered, lambda pair: pair[1]._.bionen_article or pair[0]):
        yield [doc for _, doc in passages]


def taught_phrases(article: Iterable[Doc]) -> Iterator[tuple[str, list[str]]]:
    """The names that it adds to a knowledge base. An abbreviation is a name too, for texts that do
    not define it."""
    for doc in article:
        linked = [ent for ent in doc.ents if gold_ids(ent)]
        for ent, query in zip(linked, queries_of(doc, linked), strict=True):
            yield query.text, gold_ids(ent)
            yield query.surface, gold_ids(ent)
        yield from ((span.text, []) for span in plain_phrases(doc))


def plain_phrases(doc: Doc) -> Iterator[Span]:
    """Runs of content words that are no entity, like those that a general recognizer hands over."""
    is_plain = numpy.array([t.text[0].isalpha() and not (t.is_stop or t.ent_type) for t in doc])
    for doubt in doc.spans.get(DOUBTS_KEY, []):
        is_plain[doubt.start : doubt.end] = False
    for start in numpy.flatnonzero(is_plain).tolist():
        for end in range(start + 1, min(len(doc), start + MAX_PLAIN_WORDS) + 1):
            if not is_plain[end - 1]:
                break
            yield doc[start:end]

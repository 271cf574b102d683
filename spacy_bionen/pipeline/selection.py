"""From scored spans to a document's entities."""

from typing import NamedTuple

import numpy
from spacy.tokens import Doc, Span

from .abbreviations import LongForms, span_of_long_form


class Scored(NamedTuple):
    span: Span
    score: float


def best_without_overlap(doc: Doc, found: list[Scored]) -> list[Scored]:
    """Entities that the document already has stay; among the rest, the best score wins."""
    is_taken = numpy.zeros(len(doc), bool)
    kept = []
    for item in [Scored(ent, 1.0) for ent in doc.ents] + sorted(found, key=lambda s: -s.score):
        if not is_taken[item.span.start : item.span.end].any():
            is_taken[item.span.start : item.span.end] = True
            kept.append(item)
    return kept


def follow_long_forms(doc: Doc, found: list[Scored]) -> list[Scored]:
    """A short form is what its long form is. The encoder sees one window, and must guess at it.

    It gets the label of the entity with which its long form ends, and none if that has no entity.
    """
    uses = list(LongForms(doc).short_forms(doc[:]))
    if not uses:
        return found
    owners: list[Scored | None] = [None] * len(doc)
    for item in best_without_overlap(doc, found):
        owners[item.span.start : item.span.end] = [item] * len(item.span)
    overruled, added = set(), []
    for short, definition in uses:
        long = span_of_long_form(doc, definition)
        is_in_other_entity = any(
            owner and (owner.span.start, owner.span.end) != (short.start, short.end)
            for owner in owners[short.start : short.end]
        )
        if long is None or long.start == short.start or is_in_other_entity:
            continue
        head = owners[long.end - 1]
        if head and head.span.end == long.end:
            added.append(Scored(Span(doc, short.start, short.end, head.span.label), head.score))
        elif any(owners[long.start : long.end]):
            continue
        overruled.add((short.start, short.end))
    kept = [item for item in found if (item.span.start, item.span.end) not in overruled]
    return sorted(kept + added, key=lambda item: (item.span.start, item.span.end))

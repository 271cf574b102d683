"""The spans that the span categorizer considers."""

from collections.abc import Callable, Iterable
from functools import partial
from typing import Any

import numpy
from spacy.attrs import IS_SPACE, ORTH
from spacy.strings import get_string_id
from spacy.tokens import Doc
from spacy.util import registry
from thinc.api import Ops, get_current_ops
from thinc.types import Ragged

Suggester = Callable[..., Ragged]


@registry.misc("spacy_bionen.SpanSuggester.v1")
def build_span_suggester(max_width: int = 12, never_at_edge: list[str] | None = None) -> Suggester:
    """Every span of up to `max_width` tokens. White space neither counts nor bounds a span, and
    no span starts or ends with one of the tokens in `never_at_edge`."""
    barred = numpy.array([get_string_id(token) for token in never_at_edge or []], "uint64")
    return partial(_suggest, max_width=max_width, barred=barred)


def is_word(doc: Doc) -> numpy.ndarray:
    return doc.to_array(IS_SPACE) == 0


def word_spans(doc: Doc, max_width: int) -> numpy.ndarray:
    """Rows of `(start, end)`, in order of their start."""
    words = numpy.flatnonzero(is_word(doc))
    fits = numpy.arange(len(words))[:, None] + numpy.arange(max_width) < len(words)
    first, more = numpy.nonzero(fits)
    return numpy.column_stack([words[first], words[first + more] + 1])


def join_spans(spans: list[numpy.ndarray], ops: Ops) -> Ragged:
    """Each document's `(start, end)` rows, in the form that spaCy's suggesters give."""
    rows = numpy.concatenate([numpy.zeros((0, 2), "int32"), *spans])
    return Ragged(ops.asarray2i(rows), ops.asarray1i([len(part) for part in spans]))


def split_rows(rows: Any, spans: Ragged, ops: Ops) -> list[numpy.ndarray]:
    """An array with a row for each span, as one numpy array for each document."""
    return numpy.split(ops.to_numpy(rows), numpy.cumsum(ops.to_numpy(spans.lengths))[:-1])


def _suggest(
    docs: Iterable[Doc], *, max_width: int, barred: numpy.ndarray, ops: Ops | None = None
) -> Ragged:
    by_doc = []
    for doc in docs:
        spans = word_spans(doc, max_width)
        is_barred = (doc.to_array(ORTH)[:, None] == barred).any(axis=1)
        by_doc.append(spans[~(is_barred[spans[:, 0]] | is_barred[spans[:, 1] - 1])])
    return join_spans(by_doc, ops or get_current_ops())

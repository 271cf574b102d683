"""A corpus in chunks of a few sentences: a batch of those is more varied than one of abstracts."""

import random
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field, replace
from itertools import pairwise
from pathlib import Path

from spacy.language import Language
from spacy.tokens import Doc, DocBin, Span
from spacy.training import Example
from spacy.util import registry
from spacy.vocab import Vocab

from ..errors import InputError
from ..formats.records import Mention
from ..pipeline.abbreviations import AbbreviationFinder, Definition
from ..pipeline.documents import DOUBTS_KEY, GOLD_SPANS_KEY, gold_mentions, set_gold, span_of
from ..tokenizer import sentence_starts
from ..tokens import token_texts


@dataclass
class Chunk:
    text: str
    mentions: list[Mention]
    marked_labels: list[str] | None
    doubts: list[Mention] | None
    # All the document's abbreviations, with offsets from the chunk's start.
    definitions: list[Definition]


@dataclass
class ChunkedCorpus:
    """Each pass has another order and other changes, so train with `max_epochs = -1`."""

    path: str | None
    max_tokens: int
    use_doubts: bool
    vary: Callable[[Chunk], Chunk] | None
    model_labelled: str | None
    gold_repeats: int
    _chunks: list[Chunk] = field(default_factory=list)

    def __call__(self, nlp: Language) -> Iterator[Example]:
        if not self._chunks:
            self._chunks = self._read(self.path, nlp.vocab) * self.gold_repeats
            if self.model_labelled is not None:
                self._chunks += self._read(self.model_labelled, nlp.vocab)
        if not self._chunks:
            raise InputError(f"The corpus ({self.path}) holds no text")
        for chunk in random.sample(self._chunks, len(self._chunks)):
            chunk = chunk if self.use_doubts else replace(chunk, doubts=None)
            yield _example(nlp, self.vary(chunk) if self.vary else chunk)

    def _read(self, path: str | None, vocab: Vocab) -> list[Chunk]:
        docs = map(AbbreviationFinder(), read_docs(path, vocab))
        return [chunk for doc in docs for chunk in _cut(doc, self.max_tokens)]


@registry.readers("spacy_bionen.ChunkedCorpus.v1")
def create_chunked_corpus(
    path: str | None,
    max_tokens: int = 72,
    use_doubts: bool = True,
    vary: Callable[[Chunk], Chunk] | None = None,
    model_labelled: str | None = None,
    gold_repeats: int = 1,
) -> Callable[[Language], Iterator[Example]]:
    """A longer sentence stays whole. A pass has `model_labelled` once, and `path` so many times."""
    return ChunkedCorpus(path, max_tokens, use_doubts, vary, model_labelled, gold_repeats)


def read_docs(path: str | Path | None, vocab: Vocab) -> Iterator[Doc]:
    if path is None or not Path(path).is_file():
        raise InputError(f"The corpus ({path}) is missing: run `spacy project run convert`")
    return DocBin().from_disk(path).get_docs(vocab)


def _cut(doc: Doc, max_tokens: int) -> Iterator[Chunk]:
    spans = doc.spans.get(GOLD_SPANS_KEY, doc.ents)
    doubts = doc.spans.get(DOUBTS_KEY)
    inside_mentions = {i for span in spans for i in range(span.start + 1, span.end)}
    for first, last in pairwise(_cuts(doc, inside_mentions, max_tokens)):
        part = doc[first:last]
        at = part.start_char
        yield Chunk(
            part.text,
            _within(part, spans),
            doc._.bionen_marked_labels,
            None if doubts is None else _within(part, doubts),
            [
                found | {"start": found["start"] - at, "end": found["end"] - at}
                for found in doc._.bionen_abbreviations
            ],
        )


def _within(part: Span, spans: Iterable[Span]) -> list[Mention]:
    own = gold_mentions(span for span in spans if part.start <= span.start < part.end)
    return [replace(m, start=m.start - part.start_char, end=m.end - part.start_char) for m in own]


def _example(nlp: Language, chunk: Chunk) -> Example:
    predicted = nlp.make_doc(chunk.text)
    reference = set_gold(predicted.copy(), chunk.mentions, chunk.marked_labels)
    if chunk.doubts is not None:
        doubts = (span_of(reference, doubt) for doubt in chunk.doubts)
        reference.spans[DOUBTS_KEY] = [span for span in doubts if span is not None]
    predicted._.bionen_abbreviations = chunk.definitions
    return Example(predicted, reference)


def _cuts(doc: Doc, forbidden: set[int], max_tokens: int) -> list[int]:
    starts = sentence_starts(token_texts(doc), [bool(t.whitespace_) for t in doc])
    cuts = [0]
    for start, end in pairwise([*(i for i in starts if i not in forbidden), len(doc)]):
        if end - cuts[-1] > max_tokens:
            cuts.append(start)
    return [*cuts, len(doc)] if len(doc) else []

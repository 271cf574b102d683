"""A corpus in chunks of a few sentences: a batch of those is more varied than one of abstracts."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from itertools import pairwise
from pathlib import Path

from spacy.language import Language
from spacy.tokens import Doc, DocBin
from spacy.training import Example
from spacy.util import registry
from spacy.vocab import Vocab

from ..errors import InputError
from ..pipeline.abbreviations import AbbreviationFinder
from ..pipeline.documents import GOLD_SPANS_KEY, gold_mentions, set_gold
from ..tokenizer import sentence_starts


@registry.readers("spacy_bionen.ChunkedCorpus.v1")
def create_chunked_corpus(
    path: str | None, max_tokens: int = 72
) -> Callable[[Language], Iterator[Example]]:
    """A longer sentence stays whole. Each chunk knows all its document's abbreviations."""
    return partial(_read_chunks, path, max_tokens)


def read_docs(path: str | Path | None, vocab: Vocab) -> Iterator[Doc]:
    if path is None or not Path(path).is_file():
        raise InputError(f"The corpus ({path}) is missing: run `spacy project run convert`")
    return DocBin().from_disk(path).get_docs(vocab)


def _read_chunks(path: str | None, max_tokens: int, nlp: Language) -> Iterator[Example]:
    for doc in map(AbbreviationFinder(), read_docs(path, nlp.vocab)):
        spans = doc.spans.get(GOLD_SPANS_KEY, doc.ents)
        mentions = gold_mentions(spans)
        inside_mentions = {i for span in spans for i in range(span.start + 1, span.end)}
        for first, last in pairwise(_cuts(doc, inside_mentions, max_tokens)):
            chunk = doc[first:last]
            at = chunk.start_char
            own = [
                replace(m, start=m.start - at, end=m.end - at)
                for m in mentions
                if at <= m.start < chunk.end_char
            ]
            predicted = nlp.make_doc(chunk.text)
            predicted._.bionen_abbreviations = [
                found | {"start": found["start"] - at, "end": found["end"] - at}
                for found in doc._.bionen_abbreviations
            ]
            spaces = [bool(token.whitespace_) for token in chunk[:-1]] + [False]
            reference = Doc(nlp.vocab, words=[token.text for token in chunk], spaces=spaces)
            yield Example(predicted, set_gold(reference, own, doc._.bionen_marked_labels))


def _cuts(doc: Doc, forbidden: set[int], max_tokens: int) -> list[int]:
    starts = sentence_starts([t.text for t in doc], [bool(t.whitespace_) for t in doc])
    cuts = [0]
    for start, end in pairwise([*(i for i in starts if i not in forbidden), len(doc)]):
        if end - cuts[-1] > max_tokens:
            cuts.append(start)
    return [*cuts, len(doc)] if len(doc) else []

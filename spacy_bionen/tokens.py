"""A document's tokens as plain strings, which several steps need."""

from functools import lru_cache

import numpy
from spacy.attrs import ORTH
from spacy.strings import StringStore
from spacy.tokens import Doc

# More than a batch. Longer documents are not kept, which bounds the memory.
REMEMBERED_DOCUMENTS = 64
MAX_REMEMBERED_LENGTH = 4096


def token_texts(doc: Doc) -> tuple[str, ...]:
    """Making a `Token` for each, in every step, would cost more than a small network does."""
    decode = _decode if len(doc) <= MAX_REMEMBERED_LENGTH else _decode.__wrapped__
    return decode(doc.vocab.strings, doc.to_array(ORTH).tobytes())


@lru_cache(REMEMBERED_DOCUMENTS)
def _decode(strings: StringStore, hashes: bytes) -> tuple[str, ...]:
    return tuple(map(strings.__getitem__, numpy.frombuffer(hashes, "uint64").tolist()))

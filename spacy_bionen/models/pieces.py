"""The wordpieces of a token."""

from functools import lru_cache

from tokenizers import Tokenizer

from ..spelling import plain_typography

REMEMBERED_TOKENS = 2**15


class Splitter:
    """Remembers the frequent tokens. Batch calls would start the tokenizer's own threads."""

    def __init__(self, tokenizer: str) -> None:
        self._saved = tokenizer
        self._tokenizer = Tokenizer.from_str(tokenizer)
        self.n_pieces = self._tokenizer.get_vocab_size()
        self.pieces = lru_cache(REMEMBERED_TOKENS)(self._pieces)

    def _pieces(self, token: str) -> tuple[int, ...]:
        return tuple(self._tokenizer.encode(plain_typography(token), add_special_tokens=False).ids)

    def __reduce__(self) -> tuple:
        return Splitter, (self._saved,)

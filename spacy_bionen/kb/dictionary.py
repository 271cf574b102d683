"""A set of hashed names, each with the branches of the vocabulary in which it stands."""

import hashlib
from collections.abc import Iterable, Sequence
from functools import lru_cache

import numpy

from ..arrays import from_gaps, pack, to_gaps, unpack
from ..errors import InputError
from ..spelling import singular, words

FORMAT_VERSION = 1
# Few enough bits to store cheaply, enough for one false match in a million lookups.
_KEY_MASK = 2**40 - 1
_BASE = 0x9E3779B97F4A7C15


@lru_cache(maxsize=2**16)
def _polynomial(text: str) -> tuple[int, int]:
    """The hash of the text's words, and the factor by which they shift a hash before them."""
    value, factor = 0, 1
    for word in words(text):
        digest = hashlib.blake2b(singular(word).encode(), digest_size=5).digest()
        value = (value * _BASE + int.from_bytes(digest, "little")) & _KEY_MASK
        factor = factor * _BASE & _KEY_MASK
    return value, factor


class Dictionary:
    def __init__(self, branches: list[str], keys: numpy.ndarray, masks: numpy.ndarray) -> None:
        self.branches = branches
        self._keys = keys
        self._masks = masks

    @classmethod
    def build(cls, names: Iterable[tuple[str, str]]) -> "Dictionary":
        """From `(name, branch)` pairs, of up to 16 branches."""
        bits: dict[str, int] = {}
        masks = {0: 0}
        for name, branch in names:
            key = _polynomial(name)[0]
            masks[key] = masks.get(key, 0) | bits.setdefault(branch, 1 << len(bits))
        if len(bits) > 16:
            raise InputError(f"A dictionary holds up to 16 branches, not {len(bits)}: merge some")
        keys = sorted(masks)
        mask_array = numpy.array([masks[key] for key in keys], "uint16")
        return cls(list(bits), numpy.array(keys, "uint64"), mask_array)

    def lookup(
        self, tokens: Sequence[str], starts: numpy.ndarray, ends: numpy.ndarray
    ) -> numpy.ndarray:
        """Whether each span of the tokens is a name, by branch. Marks inside a span are ignored."""
        # Possessives are dropped from a name, but come as a token of their own in a text.
        texts = [
            "" if token in ("s", "S") and i and tokens[i - 1] in ("'", "’") else token
            for i, token in enumerate(tokens)
        ]
        values, factors = numpy.array(list(map(_polynomial, texts)), "uint64").reshape(-1, 2).T
        keys = numpy.zeros(len(starts), "uint64")
        for offset in range(int((ends - starts).max(initial=0))):
            longer = numpy.flatnonzero(starts + offset < ends)
            at = starts[longer] + offset
            keys[longer] = keys[longer] * factors[at] + values[at]
        keys &= numpy.uint64(_KEY_MASK)
        places = numpy.searchsorted(self._keys, keys).clip(max=len(self._keys) - 1)
        found = (self._keys[places] == keys) & (values[starts] != 0) & (values[ends - 1] != 0)
        masks = numpy.where(found, self._masks[places], 0)
        return (masks[:, None] >> numpy.arange(len(self.branches)) & 1).astype(bool)

    def to_bytes(self) -> bytes:
        return pack(
            format_version=numpy.array(FORMAT_VERSION),
            branches=numpy.array(self.branches),
            keys=to_gaps(self._keys),
            masks=self._masks,
        )

    @classmethod
    def from_bytes(cls, data: bytes) -> "Dictionary":
        saved = unpack(data)
        if saved["format_version"] > FORMAT_VERSION:
            raise InputError("The dictionary has a newer format: upgrade spacy-bionen")
        keys = from_gaps(saved["keys"]).astype("uint64")
        return cls(saved["branches"].tolist(), keys, saved["masks"])

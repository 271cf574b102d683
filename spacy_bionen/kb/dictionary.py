"""A set of hashed names, each with the branches of the vocabulary in which it stands."""

import hashlib
import struct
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
# Few spans are names. A bit for each ending of a key spares the rest a search.
_FILTER_BYTES_PER_KEY = 2


@lru_cache(maxsize=2**16)
def _polynomial(text: str) -> bytes:
    """The hash of the text's words, the factor by which they shift a hash before them, and the
    factor's inverse. As bytes, which join into an array far faster than integers do."""
    value, factor = 0, 1
    for word in words(text):
        digest = hashlib.blake2b(singular(word).encode(), digest_size=5).digest()
        value = (value * _BASE + int.from_bytes(digest, "little")) & _KEY_MASK
        factor = factor * _BASE & _KEY_MASK
    return struct.pack("3Q", value, factor, _inverse(factor))


@lru_cache
def _inverse(factor: int) -> int:
    return pow(factor, -1, _KEY_MASK + 1)


def key_of(name: str) -> int:
    return struct.unpack("3Q", _polynomial(name))[0]


class HashedNames:
    def __init__(self, keys: numpy.ndarray) -> None:
        """`keys` come from `key_of`, and rise."""
        self.keys = keys
        self._filter = numpy.zeros(_FILTER_BYTES_PER_KEY << len(keys).bit_length(), "uint8")
        numpy.bitwise_or.at(self._filter, *self._filter_bits(keys))

    def _filter_bits(self, keys: numpy.ndarray) -> tuple[numpy.ndarray, numpy.ndarray]:
        signed = keys.astype("int64")
        return signed >> 3 & len(self._filter) - 1, (1 << (signed & 7)).astype("uint8")

    def find(
        self, tokens: Sequence[str], starts: numpy.ndarray, ends: numpy.ndarray
    ) -> tuple[numpy.ndarray, numpy.ndarray]:
        """Which spans of the tokens are names, and their places among the keys."""
        # Possessives are dropped from a name, but come as a token of their own in a text.
        texts = tokens
        if "'" in tokens or "’" in tokens:
            texts = [
                "" if token in ("s", "S") and i and tokens[i - 1] in ("'", "’") else token
                for i, token in enumerate(tokens)
            ]
        parts = numpy.frombuffer(b"".join(map(_polynomial, texts)), "uint64")
        values, factors, inverses = parts.reshape(-1, 3).T
        # With each token's shift undone, a span's hash is a difference of two running sums.
        unshifted = values * inverses.cumprod()
        sums = unshifted.cumsum()
        last = ends - 1
        keys = factors.cumprod()[last] * (sums[last] - (sums - unshifted)[starts]) & _KEY_MASK
        at, bits = self._filter_bits(keys)
        rows = numpy.flatnonzero(self._filter.take(at) & bits)
        rows = rows[(values[starts[rows]] != 0) & (values[last[rows]] != 0)]
        places = numpy.minimum(self.keys.searchsorted(keys[rows]), len(self.keys) - 1)
        is_name = self.keys[places] == keys[rows]
        return rows[is_name], places[is_name]


class Dictionary:
    def __init__(self, branches: list[str], keys: numpy.ndarray, masks: numpy.ndarray) -> None:
        self.branches = branches
        self._names = HashedNames(keys)
        self._masks = masks

    @classmethod
    def build(cls, names: Iterable[tuple[str, str]]) -> "Dictionary":
        """From `(name, branch)` pairs, of up to 16 branches."""
        bits: dict[str, int] = {}
        masks = {0: 0}
        for name, branch in names:
            key = key_of(name)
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
        rows, places = self._names.find(tokens, starts, ends)
        found = numpy.zeros((len(starts), len(self.branches)), bool)
        found[rows] = self._masks[places, None] >> numpy.arange(len(self.branches)) & 1
        return found

    def to_bytes(self) -> bytes:
        return pack(
            format_version=numpy.array(FORMAT_VERSION),
            branches=numpy.array(self.branches),
            keys=to_gaps(self._names.keys),
            masks=self._masks,
        )

    @classmethod
    def from_bytes(cls, data: bytes) -> "Dictionary":
        saved = unpack(data)
        if saved["format_version"] > FORMAT_VERSION:
            raise InputError("The dictionary has a newer format: upgrade spacy-bionen")
        keys = from_gaps(saved["keys"]).astype("uint64")
        return cls(saved["branches"].tolist(), keys, saved["masks"])

"""The ways to read one mention as several: "breast and ovarian cancer"."""

import re
from itertools import product

MAX_PARTS = 6

_CONJUNCTION = re.compile(r",?\s+(?:and\s*/\s*or|and|or|&)\s+|\s*/\s*", re.IGNORECASE)
_SEPARATOR = re.compile(rf"{_CONJUNCTION.pattern}|,\s+", re.IGNORECASE)


def readings(text: str) -> list[tuple[str, ...]]:
    """The parts may share the first one's start ("hepatitis B and C"), the last one's end, both
    or neither. Which reading is meant shows in whether its parts are names."""
    if not _CONJUNCTION.search(text):
        return []
    parts = [part.split() for part in _SEPARATOR.split(text) if part.strip()]
    if not 1 < len(parts) <= MAX_PARTS:
        return []
    first, last = parts[0], parts[-1]
    found = []
    for before, after in product(_shared_lengths(first), _shared_lengths(last)):
        start, end = first[:before], last[len(last) - after :]
        own = [first[before:], *parts[1:-1], last[: len(last) - after]]
        found.append(tuple(" ".join([*start, *words, *end]) for words in own))
    return found


def _shared_lengths(words: list[str]) -> list[int]:
    """A part keeps one or two words of its own, or shares one or none."""
    return sorted({n for n in (0, 1, len(words) - 2, len(words) - 1) if 0 <= n < len(words)})

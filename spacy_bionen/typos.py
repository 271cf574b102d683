"""Misspellings: the keys that a text may have been meant as, and slips to learn from."""

import random
from collections.abc import Iterator
from string import ascii_lowercase

from .spelling import singular, words

# One letter turns a shorter word into another word, and a longer name has words enough to match.
MIN_LETTERS = 6
MAX_LETTERS = 30
MAX_WORDS = 5


def keys_one_slip_away(text: str) -> set[str]:
    """By a letter dropped, added, changed or swapped with the next, or by a space too many."""
    typed = words(text)
    if len(typed) > MAX_WORDS:
        return set()
    keyed = list(map(singular, typed))
    keys: set[str] = set()
    for i, word in enumerate(keyed):
        if word.isalpha() and MIN_LETTERS <= len(word) <= MAX_LETTERS:
            others = keyed[:i] + keyed[i + 1 :]
            edits = _edits(word)
            keys.update((" ".join(sorted([*others, edit])) for edit in edits) if others else edits)
        if i and (typed[i - 1] + word).isalpha():
            keys.add(" ".join(sorted([*keyed[: i - 1], typed[i - 1] + word, *keyed[i + 1 :]])))
    return keys - {" ".join(sorted(keyed))}


def misspell(text: str, rng: random.Random) -> str:
    word = max(text.split(), key=len, default="")
    if len(word) <= MIN_LETTERS or not word.isalpha():
        return text
    at = rng.randrange(1, len(word) - 1)
    vowel = rng.choice("aeiouy")
    slip = rng.choice([word[at + 1], word[at + 1] + word[at], vowel + word[at + 1]])
    return text.replace(word, word[:at] + slip + word[at + 2 :], 1)


def _edits(word: str) -> Iterator[str]:
    """The first letter stays: it is seldom mistyped, and tells "methanol" from "ethanol"."""
    for at in range(1, len(word) + 1):
        start, rest = word[:at], word[at:]
        yield start + rest[1:]
        yield start + rest[1:2] + rest[:1] + rest[2:]
        for letter in ascii_lowercase:
            yield start + letter + rest
            yield start + letter + rest[1:]

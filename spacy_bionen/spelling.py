"""One spelling for the many ways in which a name is typed.

Knowledge bases and dictionaries store hashes of what these functions return, so a change here
is a change of their format.
"""

import re
import unicodedata
from functools import lru_cache

_GREEK = {
    code: unicodedata.name(chr(code)).split()[-1].lower().replace("lamda", "lambda")
    for code in range(ord("α"), ord("ω") + 1)
}
_MARKS = str.maketrans("‐‑‒–—―−‘’ʼ′“”", "-------''''\"\"")
_WORD = re.compile(r"[^\W\d_]+|\d+")
_POSSESSIVE = re.compile(r"(?<=\w)'s\b")
_BRITISH = re.compile(r"[ao](?=e[a-z])(?!es\b)|(?<=[a-z]{2}o)u(?=rs?\b)")


def plain_typography(text: str) -> str:
    """Spell out small Greek letters, and use ASCII hyphens, quotes and digits."""
    if text.isascii():
        return text
    return unicodedata.normalize("NFKC", text).translate(_MARKS).translate(_GREEK)


def words(text: str) -> list[str]:
    """Runs of letters and runs of digits: lower case, unaccented, in American spelling."""
    return list(_words(text))


# The steps of linking each ask for the words of the same few names.
@lru_cache(maxsize=2**10)
def _words(text: str) -> tuple[str, ...]:
    text = text.lower()
    if not text.isascii():
        spaced = re.sub("[α-ωµ]", r" \g<0> ", text.replace("™", " "))
        letters = unicodedata.normalize("NFKD", plain_typography(spaced).lower())
        text = "".join(c for c in letters if unicodedata.category(c) not in ("Mn", "Cf"))
    text = _BRITISH.sub("", _POSSESSIVE.sub("", text)).replace("sulph", "sulf")
    return tuple(_WORD.findall(text))


@lru_cache(maxsize=2**16)
def singular(word: str) -> str:
    if len(word) < 4 or not word.endswith("s") or word.endswith(("ss", "us", "is")):
        return word
    return word[:-3] + "y" if word.endswith("ies") else word[:-1]


def name_key(text: str) -> str:
    """What "Failure, Renal" and "renal failures" have in common. "Co2+" is not "CO2"."""
    return " ".join(sorted(map(singular, words(text)))) + "+" * text.endswith(("+", "⁺", "+)"))

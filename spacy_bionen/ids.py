"""Concept ids as CURIEs."""

import re

NIL = "NIL"

_MESH = re.compile(r"(?:MESH:)?([CD]\d{6,9})", re.IGNORECASE)


def to_curie(identifier: str) -> str:
    """Give MeSH ids, which corpora write bare, their prefix. Other ids stay as they are."""
    identifier = identifier.strip()
    mesh = _MESH.fullmatch(identifier)
    return f"MESH:{mesh[1].upper()}" if mesh else identifier

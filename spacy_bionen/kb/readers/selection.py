from collections.abc import Sequence
from dataclasses import dataclass


@dataclass(frozen=True)
class Selection:
    """What to take from a vocabulary. What is empty does not narrow it."""

    types: Sequence[str] = ()
    # Of UMLS. With no language given it is English.
    sources: Sequence[str] = ()
    languages: Sequence[str] = ()
    # Of a table whose header has names of its own.
    id_field: str | None = None
    name_field: str | None = None
    synonyms_field: str | None = None

"""Concept ids as CURIEs."""

import re
from urllib.parse import quote

NIL = "NIL"
# In a gold document, `kb_id_` holds all of a mention's ids.
ID_SEPARATOR = "|"

# UMLS's ids look alike, but have seven digits.
_MESH = re.compile(r"(?:MESH:)?([CD](?:\d{6}|\d{9}))", re.IGNORECASE)
_UMLS = re.compile(r"C\d{7}")
_NO_CONCEPT = {"", "-", "-1", "NONE", NIL}
# Corpora join ids with any of these. Ids of variants hold them too, so only plain ids are split.
_ID_LIST = re.compile(r"[\w\s:.-]*([|+,;][\w\s:.-]*)+")

_OBO_PREFIXES = "CHEBI CL DOID GO HP MAXO MONDO MP NCBITaxon NCIT PATO PR SO SYMP UBERON VO"
_PAGES = {
    "MESH": "https://meshb.nlm.nih.gov/record/ui?ui=",
    "OMIM": "https://omim.org/entry/",
    "UMLS": "https://uts.nlm.nih.gov/uts/umls/concept/",
    "NCBIGENE": "https://www.ncbi.nlm.nih.gov/gene/",
    "EFO": "https://www.ebi.ac.uk/efo/EFO_",
} | {name.upper(): f"https://purl.obolibrary.org/obo/{name}_" for name in _OBO_PREFIXES.split()}


def to_curie(identifier: str) -> str:
    """Give MeSH ids, which corpora write bare, their prefix. Other ids stay as they are."""
    identifier = identifier.strip()
    mesh = _MESH.fullmatch(identifier)
    return f"MESH:{mesh[1].upper()}" if mesh else identifier


def other_spellings(concept_id: str) -> list[str]:
    """Of a MeSH or UMLS id: with its prefix if it has none, and without if it has."""
    prefix, _, bare = concept_id.rpartition(":")
    for own, pattern in ("MESH", _MESH), ("UMLS", _UMLS):
        if prefix in ("", own) and pattern.fullmatch(bare):
            return [bare if prefix else f"{own}:{bare}"]
    return []


def split_ids(cell: str) -> tuple[str, ...]:
    """A mention's ids, from the one field in which a corpus gives them."""
    parts = re.split("[|+,;]", cell) if _ID_LIST.fullmatch(cell) else [cell]
    return tuple(dict.fromkeys(to_curie(p) for p in parts if p.strip().upper() not in _NO_CONCEPT))


def page_of(concept_id: str) -> str | None:
    """The concept's address in its vocabulary's browser, if that is known."""
    curie = f"UMLS:{concept_id}" if _UMLS.fullmatch(concept_id) else concept_id
    prefix, _, local = curie.partition(":")
    page = _PAGES.get(prefix.upper())
    return page + quote(local, safe="") if page and local else None

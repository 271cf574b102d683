"""Vocabularies as their publishers and users write them."""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from ...bars import progress_bar
from ...errors import InputError
from ...parsing.objects import read_json, read_json_lines
from ...parsing.source import Source, name_of, open_source
from ..vocabulary import Entry, entry_of, merge_entries
from .mesh_xml import read_mesh_xml
from .obo import read_obo
from .selection import Selection
from .tables import read_biosyn, read_concept_table
from .umls import is_umls, read_umls

_TABLE_SUFFIXES = ("", ".csv", ".tsv", ".tab", ".txt")
_BIOSYN_LINE = re.compile(r"\s*[\w:|]+\|\|\S")
_OBO_START = re.compile(r"^(format-version:|\[Term\])", re.MULTILINE)


def read_vocabularies(paths: Iterable[Path], selection: Selection, progress: bool) -> list[Entry]:
    """Concepts with one id become one, across files too."""
    paths = list(paths)
    if (selection.sources or selection.languages) and not any(map(is_umls, paths)):
        raise InputError("Only UMLS has sources and languages to choose from")
    entries = (entry for path in paths for entry in _chosen(path, selection, progress))
    return merge_entries(entries)


def _chosen(path: Path, selection: Selection, progress: bool) -> Iterator[Entry]:
    wanted = {name.casefold() for name in selection.types}
    met: set[str] = set()
    n_read = n_chosen = 0
    entries = _entries(path, selection, progress)
    for entry in progress_bar(
        "concepts", entries, desc=f"Reading {name_of(path)}", disable=not progress
    ):
        n_read += 1
        met.update(entry.concept.types)
        if not wanted or is_umls(path) or wanted & {t.casefold() for t in entry.concept.types}:
            n_chosen += 1
            yield entry
    if not n_read:
        raise InputError(f"{name_of(path)}: holds no concept")
    if not n_chosen:
        raise InputError(
            f"{name_of(path)}: no concept has a type in {list(selection.types)}; its types are "
            f"{sorted(met)}"
        )


def _entries(path: Path, selection: Selection, progress: bool) -> Iterator[Entry]:
    if is_umls(path):
        yield from read_umls(path, selection, progress)
        return
    with open_source(path) as source:
        yield from _entries_of(source, selection)


def _entries_of(source: Source, selection: Selection) -> Iterator[Entry]:
    """NLM's downloads have no suffix, so the content tells where the name does not."""
    head, suffix = source.head(), source.suffix
    start = "" if suffix else head.lstrip()[:1]
    if suffix == ".xml" or start == "<":
        return read_mesh_xml(source)
    if suffix == ".obo" or (suffix in ("", ".txt") and _OBO_START.search(head)):
        return read_obo(source)
    if suffix in (".jsonl", ".ndjson"):
        return (entry_of(record, place) for place, record in read_json_lines(source))
    if suffix == ".json" or start in ("{", "["):
        return (entry_of(record, place) for place, record in read_json(source))
    if suffix not in _TABLE_SUFFIXES:
        raise InputError(
            f'{source.name}: "{suffix}" is no known vocabulary format; give MeSH\'s .xml, .obo, '
            "UMLS's .RRF, .jsonl, .json, .csv or .tsv"
        )
    if _BIOSYN_LINE.match(head):
        return read_biosyn(source)
    return read_concept_table(source, selection)

"""UMLS's Rich Release Format: MRCONSO, and MRSTY and MRDEF where they lie beside it."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import groupby
from operator import itemgetter
from pathlib import Path

from ...bars import progress_bar
from ...errors import InputError
from ...parsing.source import read_lines, unzipped
from ..concepts import Concept
from ..vocabulary import Entry
from .selection import Selection

_N_FIELDS = {"MRCONSO": 18, "MRSTY": 6, "MRDEF": 8}
# Places in MRCONSO.
_CUI, _LAT, _TS, _STT, _ISPREF, _SAB, _STR, _SUPPRESS = 0, 1, 2, 4, 6, 11, 14, 16
# Obsolete, or suppressed by NLM's editors or by the source.
_SUPPRESSED = ("O", "E", "Y")


def is_umls(path: Path) -> bool:
    return path.is_dir() or unzipped(path).suffix.lower() == ".rrf"


def read_umls(path: Path, selection: Selection, progress: bool) -> Iterator[Entry]:
    """`path` is MRCONSO.RRF, its folder, or the release's folder above META."""
    folder = path / "META" if (path / "META").is_dir() else path
    names_file = _find(folder, "MRCONSO") if path.is_dir() else path
    if names_file is None:
        raise InputError(f"{path}: a folder must be UMLS's, with MRCONSO.RRF; name other files")
    types, of_wanted_type = _read_types(names_file, selection, progress)
    definitions = _read_definitions(names_file, progress)
    rows = _chosen_rows(names_file, selection)
    for cui, group in groupby(rows, itemgetter(_CUI)):
        if not selection.types or cui in of_wanted_type:
            best_first = sorted(group, key=_rank)
            name, *aliases = dict.fromkeys(row[_STR] for row in best_first)
            yield Entry(Concept(f"UMLS:{cui}", name, aliases, types[cui], definitions.get(cui)))


def _rank(row: list[str]) -> tuple[bool, ...]:
    return row[_LAT] != "ENG", row[_TS] != "P", row[_STT] != "PF", row[_ISPREF] != "Y"


def _chosen_rows(path: Path, selection: Selection) -> Iterator[list[str]]:
    languages = {name.upper() for name in selection.languages or ["ENG"]}
    sources = {name.upper() for name in selection.sources}
    met_languages, met_sources = set(), set()
    for row in _rows(path, "MRCONSO", progress=False):
        met_languages.add(language := row[_LAT].upper())
        met_sources.add(source := row[_SAB].upper())
        is_wanted = language in languages and (not sources or source in sources)
        if is_wanted and row[_SUPPRESS] not in _SUPPRESSED and row[_STR]:
            yield row
    _check_known(path, "language", languages, met_languages)
    _check_known(path, "source", sources, met_sources)


def _read_types(
    names_file: Path, selection: Selection, progress: bool
) -> tuple[dict[str, list[str]], set[str]]:
    """Each concept's TUIs, and the concepts of a type that is wanted by its TUI or its name."""
    types: dict[str, list[str]] = defaultdict(list)
    wanted = {name.upper() for name in selection.types}
    path = _find(names_file.parent, "MRSTY")
    if path is None and wanted:
        raise InputError(f"{names_file}: choosing types needs MRSTY.RRF in the same folder")
    chosen, met = set(), set()
    for cui, tui, _, name, *_ in _rows(path, "MRSTY", progress):
        types[cui].append(tui)
        met |= {tui, name.upper()}
        if tui in wanted or name.upper() in wanted:
            chosen.add(cui)
    _check_known(path or names_file, "type", wanted, met)
    return types, chosen


def _read_definitions(names_file: Path, progress: bool) -> dict[str, str]:
    """MeSH's if it has one, or else the first. Those of MeSH's translations come last."""
    ranked: dict[str, tuple[int, str]] = {}
    rows = _rows(_find(names_file.parent, "MRDEF"), "MRDEF", progress)
    for cui, _, _, _, source, text, suppress, _ in rows:
        rank = 0 if source == "MSH" else 1 + source.startswith("MSH")
        if suppress not in _SUPPRESSED and rank < ranked.get(cui, (3, ""))[0]:
            ranked[cui] = rank, text
    return {cui: text for cui, (_, text) in ranked.items()}


def _check_known(path: Path, what: str, wanted: set[str], met: set[str]) -> None:
    if missing := sorted(wanted - met):
        known = ", ".join(sorted(met, key=lambda name: (len(name), name))[:200])
        raise InputError(f"{path}: has no {what} {', '.join(missing)}; it has {known or 'none'}")


def _find(folder: Path, table: str) -> Path | None:
    files = sorted(folder.iterdir())
    return next((path for path in files if unzipped(path).name.upper() == f"{table}.RRF"), None)


def _rows(path: Path | None, table: str, progress: bool) -> Iterator[list[str]]:
    if path is None:
        return
    for place, line in progress_bar(
        "rows", read_lines(path), desc=f"Reading {path}", disable=not progress
    ):
        *cells, after = line.strip().split("|")
        if len(cells) == _N_FIELDS[table] and not after:
            yield cells
        elif after or any(cells):
            raise InputError(
                f'{place}: expected {table}\'s {_N_FIELDS[table]} fields, each ended by "|"; the '
                "file is another, or cut short"
            )

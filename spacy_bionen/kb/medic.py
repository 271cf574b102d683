"""MEDIC, the disease vocabulary of the benchmarks, in its two forms."""

import re
from collections.abc import Iterator
from pathlib import Path

from ..errors import InputError
from ..files import read_lines
from ..ids import to_curie
from .concepts import Concept
from .vocabulary import Entry

_CTD_ID = re.compile(r"\w+:\w+")


def read_biosyn_medic(path: Path) -> Iterator[Entry]:
    """Lines of `ids||names`, with `|` within each. An id of digits alone is OMIM's."""
    for place, line in read_lines(path):
        if not line.strip():
            continue
        id_part, _, name_part = line.partition("||")
        ids = [f"OMIM:{i}" if i.isdigit() else to_curie(i) for i in _split(id_part)]
        names = _split(name_part)
        if not ids or not names:
            raise InputError(f'{place}: expected "id|id||name|name"')
        yield Entry(Concept(ids[0], names[0], names[1:], ["DISEASE"], alt_ids=ids[1:]))


def read_ctd_medic(path: Path) -> Iterator[Entry]:
    """CTD's tab-separated report, whose header is a comment."""
    for place, line in read_lines(path):
        if line.startswith("#") or not line.strip():
            continue
        cells = line.rstrip("\n").split("\t")
        if len(cells) < 8 or not cells[0] or not _CTD_ID.fullmatch(cells[1]):
            raise InputError(
                f"{place}: expected CTD's columns, name and id first, with tabs and no quotes"
            )
        name, concept_id, alt_ids, definition, parents, _, _, synonyms, *_ = cells
        yield Entry(
            Concept(
                concept_id,
                name,
                aliases=_split(synonyms),
                types=["DISEASE"],
                definition=definition or None,
                parents=_split(parents),
                alt_ids=_split(alt_ids),
            )
        )


def _split(cell: str) -> list[str]:
    return [part.strip() for part in cell.split("|") if part.strip()]

"""Bare strings in, such as a spreadsheet's column, and their ranked concepts out."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from enum import StrEnum
from itertools import chain
from pathlib import Path
from typing import Any, BinaryIO

from ..errors import InputError
from ..ids import NIL
from ..parsing.source import field_key, open_source
from ..parsing.tables import read_table
from .jsonl import write_objects
from .reading import InputFormat, format_of, records_of
from .records import Fields
from .tables import write_rows

MAX_NAME_LENGTH = 10_000
_COLUMNS = ("rank", "kb_id", "kb_name", "kb_score", "is_linked")


class NamesFormat(StrEnum):
    TSV = "tsv"
    CSV = "csv"
    JSONL = "jsonl"


@dataclass
class Row:
    name: str
    place: str
    # All that the user's file has in this row, which the result repeats.
    cells: list[str]

    def __post_init__(self) -> None:
        if len(self.name) > MAX_NAME_LENGTH:
            raise InputError(
                f"{self.place}: a name has at most {MAX_NAME_LENGTH:,} characters; for a text, "
                "use `bionen annotate`"
            )


@contextmanager
def open_names(path: Path, field: str | None) -> Iterator[tuple[list[str], Iterator[Row]]]:
    """The header and the rows. A text file has a name a line, unless `field` says otherwise."""
    with open_source(path) as source:
        found = format_of(source)
        wanted = field or "text"
        if found == InputFormat.TEXT and field is None:
            lines = ((place, line.strip()) for place, line in source.lines())
            yield ["text"], (Row(name, place, [name]) for place, name in lines if name)
        elif found in (InputFormat.TEXT, InputFormat.CSV):
            remedy = f'a header must have the column "{wanted}", and --field names another'
            table = read_table(source, lambda keys: field_key(wanted) in keys, remedy)
            column = table.column(wanted) or 0
            yield table.header, (Row(cells[column], place, cells) for place, cells in table.rows)
        else:
            records = records_of(source, found, False, Fields((wanted,)))
            yield ["id", wanted], (Row(r.text, r.place, [r.id, r.text]) for r in records)


def write_links(
    header: list[str],
    linked: Iterable[tuple[Row, dict[str, Any]]],
    out: BinaryIO,
    names_format: NamesFormat,
) -> None:
    if names_format == NamesFormat.JSONL:
        rows = ((dict(zip(header, row.cells, strict=True)), link) for row, link in linked)
        write_objects((link | {"row": row} for row, link in rows), out)
        return
    table = ([*row.cells, *cells] for row, link in linked for cells in _ranked(link))
    separator = "," if names_format == NamesFormat.CSV else "\t"
    write_rows(chain([[*header, *_COLUMNS]], table), out, separator)


def _ranked(link: dict[str, Any]) -> Iterator[tuple]:
    """A name with no concept says so first, and its best guesses follow."""
    if not link["kb_ids"]:
        yield 0, NIL, None, round(link["score"], 4), False
    for rank, found in enumerate(link["candidates"], 1):
        is_linked = found["kb_id"] in link["kb_ids"]
        yield rank, found["kb_id"], found["name"], round(found["score"], 4), is_linked

"""CSV and TSV: a row for each document in, and a row for each mention out."""

import codecs
import csv
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from typing import Any, BinaryIO

from ..errors import InputError
from ..ids import ID_SEPARATOR
from ..parsing.source import Source, field_key
from ..parsing.tables import read_table
from .jsonl import output_fields, read_headings
from .records import Fields, Record, titled

_LINK_COLUMNS = ("id", "start", "end", "text", "label", "kb_id", "kb_ids", "name", "score")
MENTION_COLUMNS = (*_LINK_COLUMNS, "section", "mesh_index")

# What a spreadsheet would work out, in place of showing it. A plain number is harmless.
_FORMULA = re.compile(r"[\t\r]|\s*(?![+-]?[\d.,]+\Z)[=+@-]")


def read_rows(source: Source, fields: Fields) -> Iterator[Record]:
    names = [*fields.texts, *filter(None, [fields.id])]
    table = read_table(
        source,
        lambda keys: keys.issuperset(map(field_key, names)),
        f"a header must have the columns {names}, and --text-field and --id-field name others",
    )
    if tuple(table.header[: len(_LINK_COLUMNS)]) == _LINK_COLUMNS and fields == Fields():
        raise InputError(f"{table.place}: a table of mentions lacks its documents' texts")
    id_column = table.column(fields.id or "id")
    headings_column = table.column(fields.headings)
    text_columns = [table.column(name) or 0 for name in fields.texts]
    for number, (place, cells) in enumerate(table.rows, 1):
        if id_column is not None and not cells[id_column]:
            raise InputError(f'{place}: the column "{table.header[id_column]}" is empty; fill it')
        record_id = str(number) if id_column is None else cells[id_column]
        record = titled(record_id, [cells[column] for column in text_columns], place)
        if headings_column is not None:
            record.headings = read_headings(cells[headings_column], place)
        yield record


def write_mentions(separator: str, records: Iterable[Record], out: BinaryIO) -> None:
    rows = chain.from_iterable(map(_mention_rows, records))
    write_rows(chain([MENTION_COLUMNS], rows), out, separator)


def _mention_rows(record: Record) -> Iterator[list[Any]]:
    headings = ID_SEPARATOR.join(heading.id for heading in record.headings or [])
    if not record.mentions:
        record.leave_out_headings()
    for ent in output_fields(record)["ents"]:
        ent |= {"id": record.id, "kb_ids": ID_SEPARATOR.join(ent["kb_ids"]), "mesh_index": headings}
        yield [ent[column] for column in MENTION_COLUMNS]


def write_rows(rows: Iterable[Sequence[Any]], out: BinaryIO, separator: str) -> None:
    writer = csv.writer(codecs.getwriter("utf-8")(out), delimiter=separator, lineterminator="\n")
    writer.writerows(map(_as_text, row) for row in rows)


def _as_text(cell: Any) -> Any:
    if not isinstance(cell, str):
        return cell
    # The writer quotes a cell for "\n" alone, and a spreadsheet would start a row at a bare "\r".
    return ("'" + cell if _FORMULA.match(cell) else cell).replace("\r", "\n")

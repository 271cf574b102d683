"""Parquet: a row for each document, with the fields of JSON Lines."""

from collections.abc import Iterable
from itertools import islice
from typing import Any, BinaryIO

from ..errors import InputError
from ..parsing.objects import Objects
from ..parsing.source import Source
from .jsonl import output_fields
from .records import Record

ROWS_PER_GROUP = 2048


def import_arrow() -> Any:
    try:
        import pyarrow
        import pyarrow.parquet
    except ImportError as error:
        raise InputError("Parquet needs pyarrow: pip install 'spacy-bionen[parquet]'") from error
    return pyarrow


def read_parquet(source: Source) -> Objects:
    arrow = import_arrow()
    try:
        batches = arrow.parquet.ParquetFile(source.stream).iter_batches(ROWS_PER_GROUP)
        for number, row in enumerate((row for batch in batches for row in batch.to_pylist()), 1):
            yield f"{source.name}, row {number}", row
    except arrow.ArrowException as error:
        raise InputError(f"{source.name}: not Parquet, or cut short ({error})") from error


def write_parquet(records: Iterable[Record], out: BinaryIO) -> None:
    arrow = import_arrow()
    text = arrow.string()
    ent = {
        "start": arrow.int64(),
        "end": arrow.int64(),
        "text": text,
        "label": text,
        "kb_id": text,
        "kb_ids": arrow.list_(text),
        "name": text,
        "score": arrow.float64(),
        "section": text,
    }
    heading = {key: ent[key] for key in ("kb_id", "name", "score")}
    ents, headings = (arrow.list_(arrow.struct(fields)) for fields in (ent, heading))
    schema = arrow.schema({"id": text, "text": text, "ents": ents, "mesh_index": headings})
    rows = map(output_fields, records)
    with arrow.parquet.ParquetWriter(out, schema) as writer:
        while group := list(islice(rows, ROWS_PER_GROUP)):
            writer.write_table(arrow.Table.from_pylist(group, schema))

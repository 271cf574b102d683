"""Documents in and out. Nothing here knows of models."""

import codecs
from collections.abc import Iterable, Iterator
from enum import StrEnum
from itertools import islice
from pathlib import Path
from typing import BinaryIO, TextIO, cast

from ..errors import InputError
from ..files import read_lines
from .jsonl import read_jsonl, write_jsonl
from .parquet import import_arrow, write_parquet
from .pubtator import TEXT_LINE, read_pubtator, write_pubtator
from .records import Record


class InputFormat(StrEnum):
    TEXT = "text"
    JSONL = "jsonl"
    PUBTATOR = "pubtator"


class OutputFormat(StrEnum):
    JSONL = "jsonl"
    PUBTATOR = "pubtator"
    PARQUET = "parquet"


_FORMAT_OF_SUFFIX = {".jsonl": "jsonl", ".ndjson": "jsonl", ".pubtator": "pubtator"}
_TEXT_SUFFIXES = ("", ".txt", ".text", ".md")


def read_records(
    path: Path, input_format: InputFormat | None = None, with_mentions: bool = True
) -> Iterator[Record]:
    match input_format or _input_format(path):
        case InputFormat.JSONL:
            yield from read_jsonl(path, with_mentions)
        case InputFormat.PUBTATOR:
            yield from read_pubtator(path, with_mentions)
        case InputFormat.TEXT:
            text = "".join(line for _, line in read_lines(path))
            yield Record(unzipped(path).stem, text, place=str(path))


def write_records(records: Iterable[Record], out: BinaryIO, output_format: OutputFormat) -> None:
    if output_format == OutputFormat.PARQUET:
        write_parquet(records, out)
        return
    write = write_jsonl if output_format == OutputFormat.JSONL else write_pubtator
    text = cast(TextIO, codecs.getwriter("utf-8")(out))
    for record in records:
        write(record, text)
        out.flush()


def check_writable(output_format: OutputFormat) -> None:
    if output_format == OutputFormat.PARQUET:
        import_arrow()


def output_format_of(path: Path) -> OutputFormat:
    formats = _FORMAT_OF_SUFFIX | {".parquet": "parquet"}
    if path.suffix.lower() not in formats:
        raise InputError(
            f"{path}: name the output .jsonl, .pubtator or .parquet, give --output-format, or end "
            'a folder\'s name with "/"'
        )
    return OutputFormat(formats[path.suffix.lower()])


def _input_format(path: Path) -> InputFormat:
    suffix = unzipped(path).suffix.lower()
    if suffix in _FORMAT_OF_SUFFIX:
        return InputFormat(_FORMAT_OF_SUFFIX[suffix])
    if path.exists() and not path.is_file() and not path.is_dir():
        raise InputError(f"{path}: a stream can be read only once, so give --input-format")
    # The public corpora are PubTator in files named .txt, so the content has to tell.
    first_lines = islice((line for _, line in read_lines(path) if line.strip()), 10)
    if any(TEXT_LINE.match(line) for line in first_lines):
        return InputFormat.PUBTATOR
    if suffix not in _TEXT_SUFFIXES:
        raise InputError(
            f'{path}: "{suffix}" is no known format; name the file .txt, .jsonl or .pubtator, '
            "or give --input-format"
        )
    return InputFormat.TEXT


def unzipped(path: Path) -> Path:
    return path.with_suffix("") if path.suffix.lower() == ".gz" else path

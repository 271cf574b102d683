"""Which writer an output needs."""

from collections.abc import Callable, Iterable
from enum import StrEnum
from functools import partial
from pathlib import Path
from typing import BinaryIO

from ..errors import InputError
from .bioc import write_bioc_json
from .bioc_xml import write_bioc_xml
from .conll import write_conll
from .jsonl import write_jsonl
from .parquet import import_arrow, write_parquet
from .pubtator import write_pubtator
from .records import Record
from .report import write_report
from .tables import write_mentions


class OutputFormat(StrEnum):
    JSONL = "jsonl"
    PUBTATOR = "pubtator"
    CONLL = "conll"
    BIOC_XML = "bioc-xml"
    BIOC_JSON = "bioc-json"
    CSV = "csv"
    TSV = "tsv"
    DOCBIN = "docbin"
    PARQUET = "parquet"
    HTML = "html"

    @property
    def suffix(self) -> str:
        return ".spacy" if self == OutputFormat.DOCBIN else "." + self.removeprefix("bioc-")


def _write_docbin(records: Iterable[Record], out: BinaryIO) -> None:
    # Late, since it needs spaCy.
    from .docbin import write_docbin

    write_docbin(records, out)


_WRITERS: dict[OutputFormat, Callable[[Iterable[Record], BinaryIO], None]] = {
    OutputFormat.JSONL: write_jsonl,
    OutputFormat.PUBTATOR: write_pubtator,
    OutputFormat.CONLL: write_conll,
    OutputFormat.BIOC_XML: write_bioc_xml,
    OutputFormat.BIOC_JSON: write_bioc_json,
    OutputFormat.CSV: partial(write_mentions, ","),
    OutputFormat.TSV: partial(write_mentions, "\t"),
    OutputFormat.DOCBIN: _write_docbin,
    OutputFormat.PARQUET: write_parquet,
    OutputFormat.HTML: write_report,
}


def write_records(records: Iterable[Record], out: BinaryIO, output_format: OutputFormat) -> None:
    _WRITERS[output_format](records, out)


def check_writable(output_format: OutputFormat) -> None:
    if output_format == OutputFormat.PARQUET:
        import_arrow()


def output_format_of(path: Path) -> OutputFormat:
    formats = {output_format.suffix: output_format for output_format in OutputFormat}
    found = (formats | {".ndjson": OutputFormat.JSONL}).get(path.suffix.lower())
    if found is None:
        raise InputError(
            f"{path}: name the output {', '.join(formats)}, give --output-format, or end a "
            'folder\'s name with "/"'
        )
    return found

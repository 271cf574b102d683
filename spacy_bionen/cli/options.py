"""What the commands share."""

import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated, BinaryIO

import typer

from ..errors import InputError
from ..files import replacing
from ..formats import InputFormat, OutputFormat
from ..formats.records import Fields

InputsArgument = Annotated[
    list[Path], typer.Argument(help='Files, folders, or "-" for standard input.')
]
OutputOption = Annotated[
    str,
    typer.Option(
        "--output",
        "-o",
        help="A .jsonl, .pubtator, .xml or .json (BioC), .conll, .csv, .tsv, .spacy, .parquet or "
        ".html file, or a folder for a result per input.",
        show_default="standard output",
    ),
]
ModelOption = Annotated[str, typer.Option("--model", "-m", help="A pipeline's name or folder.")]
KbOption = Annotated[
    Path | None, typer.Option(help="Link to this knowledge base, made by `bionen kb build`.")
]
InputFormatOption = Annotated[
    InputFormat | None, typer.Option(help="By default each file's name and first lines tell.")
]
OutputFormatOption = Annotated[
    OutputFormat | None, typer.Option(help="By default the output's name tells, or jsonl.")
]
TextFieldOption = Annotated[
    list[str] | None,
    typer.Option(help="The text's field or column. Several are joined.", show_default="text"),
]
IdFieldOption = Annotated[
    str | None, typer.Option(help="The id's field or column.", show_default="id, or a number")
]


def fields_of(text_fields: list[str] | None, id_field: str | None) -> Fields:
    return Fields(tuple(text_fields or Fields().texts), id_field)


def check_output(output: Path | None, inputs: Iterable[Path]) -> None:
    if output is None or not output.exists():
        return
    if output.is_dir():
        raise InputError(f"{output}: is a folder; give the name of a file to write")
    if any(path.exists() and output.samefile(path) for path in inputs):
        raise InputError(f"{output}: is an input too; write to another file")


@contextmanager
def open_output(path: Path | None) -> Iterator[BinaryIO]:
    if path is None:
        yield sys.stdout.buffer
        return
    with replacing(path) as partial, partial.open("wb") as out:
        yield out

"""What the commands share."""

import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated, BinaryIO

import typer

from ..errors import InputError
from ..files import replacing
from ..formats import InputFormat

DEFAULT_MODEL = "en_bionen_sci"

ModelOption = Annotated[str, typer.Option("--model", "-m", help="A pipeline's name or folder.")]
InputFormatOption = Annotated[
    InputFormat | None, typer.Option(help="By default each file's name and first lines tell.")
]


def check_paths(inputs: Iterable[Path], output: Path | None) -> None:
    if output is not None and output.is_dir():
        raise InputError(f"{output}: is a folder; give the name of a file to write")
    for path in inputs:
        if not path.exists():
            raise InputError(f"{path}: no such file")
        if path.is_dir():
            raise InputError(f"{path}: is a folder; name the files in it")
        if output is not None and output.exists() and output.samefile(path):
            raise InputError(f"{output}: is an input too; write to another file")


@contextmanager
def open_output(path: Path | None) -> Iterator[BinaryIO]:
    if path is None:
        yield sys.stdout.buffer
        return
    with replacing(path) as partial, partial.open("wb") as out:
        yield out

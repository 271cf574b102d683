"""What the commands share. spaCy is imported late, so that help and refusals come at once."""

import io
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, TextIO

import typer

from ..errors import InputError
from ..files import replacing
from ..formats import InputFormat

if TYPE_CHECKING:
    from spacy.language import Language

DEFAULT_MODEL = "en_bionen_sci"

ModelOption = Annotated[str, typer.Option("--model", "-m", help="A pipeline's name or folder.")]
InputFormatOption = Annotated[
    InputFormat | None, typer.Option(help="By default each file's name and first lines tell.")
]


def load_pipeline(name: str) -> "Language":
    import spacy

    if not (spacy.util.is_package(name) or (Path(name) / "config.cfg").is_file()):
        raise InputError(
            f'The pipeline "{name}" is neither installed nor a folder with a config.cfg: install '
            "it as the README says, or give another with --model"
        )
    return spacy.load(name)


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
def open_output(path: Path | None) -> Iterator[TextIO]:
    if path is None:
        if isinstance(sys.stdout, io.TextIOWrapper):
            sys.stdout.reconfigure(encoding="utf-8")
        yield sys.stdout
        return
    with replacing(path) as partial, partial.open("w", encoding="utf-8", newline="\n") as out:
        yield out

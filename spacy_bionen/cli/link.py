import sys
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager, nullcontext
from itertools import chain, islice
from pathlib import Path
from typing import Annotated, Any

import typer

from ..bars import progress_bar
from ..errors import InputError
from ..formats.names import NamesFormat, Row, open_names, write_links
from ..installed import DEFAULT_PIPELINE
from ..jobs.worker import Pipeline
from ..parsing.source import STANDARD_INPUT
from .options import KbOption, ModelOption, check_output, open_output

ROWS_PER_CALL = 2048


def link(
    names: Annotated[
        list[str] | None, typer.Argument(help="By default the lines of standard input.")
    ] = None,
    input_file: Annotated[
        Path | None,
        typer.Option("--input", "-i", help="A file with a name a line, a table, or JSON Lines."),
    ] = None,
    field: Annotated[
        str | None, typer.Option(help="The column or field of names.", show_default="text")
    ] = None,
    output: Annotated[
        Path | None,
        typer.Option(
            "--output", "-o", help="A .tsv, .csv or .jsonl file.", show_default="standard output"
        ),
    ] = None,
    output_format: Annotated[
        NamesFormat | None, typer.Option(help="By default the output's name tells, or tsv.")
    ] = None,
    top: Annotated[int, typer.Option(min=1, help="Concepts for each name.")] = 5,
    label: Annotated[str, typer.Option(help="What the names are, such as DISEASE.")] = "",
    model: ModelOption = DEFAULT_PIPELINE,
    kb: KbOption = None,
) -> None:
    """Rank concepts for bare strings, such as a column of diagnoses."""
    output = None if output == Path("-") else output
    check_output(output, filter(None, [input_file]))
    output_format = output_format or _format_of(output)
    with _opened(names or [], input_file, field) as (header, rows):
        # A fault near the top should not wait for the pipeline to load.
        first = list(islice(rows, ROWS_PER_CALL))
        nlp = Pipeline(model, kb).load()
        from ..pipeline.links import required_linker

        linker = required_linker(nlp)
        linker.max_entities_per_mention, linker.k = top, max(linker.k, top)
        linked = _linked(linker, chain(first, rows), label)
        with open_output(output) as out:
            shown = progress_bar("names", linked)
            write_links(header, shown, out, output_format)


def _opened(
    names: list[str], path: Path | None, field: str | None
) -> AbstractContextManager[tuple[list[str], Iterator[Row]]]:
    if not names or names == ["-"]:
        if path is None and sys.stdin.isatty():
            raise InputError("Give names to link, or a file of them with --input")
        return open_names(path or STANDARD_INPUT, field)
    if path or field:
        raise InputError("Give either names, or a file with --input and --field")
    if files := [
        name for name in names if "." in name and len(name) < 255 and Path(name).is_file()
    ]:
        raise InputError(f"{files[0]}: is a file; to link the names in it, give it with --input")
    return nullcontext((["text"], (Row(n, f"name {i}", [n]) for i, n in enumerate(names, 1))))


def _format_of(output: Path | None) -> NamesFormat:
    suffix = "tsv" if output is None else output.suffix.lower()[1:]
    if suffix not in list(NamesFormat):
        raise InputError(f"{output}: name the output .tsv, .csv or .jsonl, or give --output-format")
    return NamesFormat(suffix)


def _linked(linker: Any, rows: Iterable[Row], label: str) -> Iterator[tuple[Row, dict[str, Any]]]:
    rows = iter(rows)
    while batch := list(islice(rows, ROWS_PER_CALL)):
        yield from zip(batch, linker.link_names([row.name for row in batch], label), strict=True)

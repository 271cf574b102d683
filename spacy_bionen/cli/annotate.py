from pathlib import Path
from typing import Annotated

import typer

from ..formats import WRITERS, OutputFormat, output_format_of, read_records
from .options import (
    DEFAULT_MODEL,
    InputFormatOption,
    ModelOption,
    check_paths,
    load_pipeline,
    open_output,
)


def annotate(
    inputs: Annotated[list[Path], typer.Argument(help="Text, JSON Lines or PubTator files.")],
    output: Annotated[
        Path | None,
        typer.Option("--output", "-o", help="A .jsonl or .pubtator file, or else standard output."),
    ] = None,
    model: ModelOption = DEFAULT_MODEL,
    input_format: InputFormatOption = None,
    output_format: Annotated[
        OutputFormat | None, typer.Option(help="By default the output's name tells.")
    ] = None,
) -> None:
    """Find and link the mentions in documents."""
    output = None if output == Path("-") else output
    check_paths(inputs, output)
    write = WRITERS[output_format or (output_format_of(output) if output else OutputFormat.JSONL)]
    nlp = load_pipeline(model)
    from ..pipeline import running

    records = (r for path in inputs for r in read_records(path, input_format, with_mentions=False))
    with open_output(output) as out:
        for record in running.annotate(nlp, records):
            write(record, out)

import os
import sys
from collections.abc import Iterable, Sequence
from contextlib import closing
from enum import StrEnum
from itertools import groupby
from pathlib import Path
from typing import Annotated

import typer

from ..errors import InputError
from ..formats import OutputFormat, check_writable, output_format_of, write_records
from ..jobs.batches import Batch, Input
from ..jobs.cluster import annotate_on_ray
from ..jobs.folder import results_to_write
from ..jobs.local import annotate_locally
from ..jobs.worker import check_pipeline
from .options import DEFAULT_MODEL, InputFormatOption, ModelOption, check_paths, open_output
from .progress import Progress


class Engine(StrEnum):
    LOCAL = "local"
    RAY = "ray"


def annotate(
    inputs: Annotated[list[Path], typer.Argument(help="Text, JSON Lines or PubTator files.")],
    output: Annotated[
        str,
        typer.Option(
            "--output",
            "-o",
            help="A .jsonl, .pubtator or .parquet file, or a folder for a result per input.",
            show_default="standard output",
        ),
    ] = "-",
    model: ModelOption = DEFAULT_MODEL,
    input_format: InputFormatOption = None,
    output_format: Annotated[
        OutputFormat | None, typer.Option(help="By default the output's name tells, or jsonl.")
    ] = None,
    processes: Annotated[
        int | None,
        typer.Option(min=1, help="Workers, each with a pipeline: 1, or on Ray one for each CPU."),
    ] = None,
    engine: Annotated[Engine, typer.Option(help="What runs the workers.")] = Engine.LOCAL,
    address: Annotated[
        str | None, typer.Option(help="A Ray cluster's address. By default a local Ray starts.")
    ] = None,
) -> None:
    """Find and link the mentions in documents."""
    if address and engine != Engine.RAY:
        raise InputError("--address is that of a Ray cluster: add --engine ray")
    path = None if output == "-" else Path(output)
    is_folder = _is_folder(output)
    check_paths(inputs, None if is_folder else path)
    is_named = path is not None and not is_folder
    output_format = output_format or (
        output_format_of(Path(output)) if is_named else OutputFormat.JSONL
    )
    check_writable(output_format)
    if engine == Engine.LOCAL or not address:
        check_pipeline(model)

    results: Sequence[Path | None] = [path]
    sources = [Input(given, input_format, 0) for given in inputs]
    if is_folder:
        due = results_to_write(inputs, Path(output), output_format)
        results = list(due)
        sources = [Input(given, input_format, i) for i, given in enumerate(due.values())]
        if done := len(set(inputs)) - len(due):
            print(f"Skipped {done:,} of {len(set(inputs)):,} inputs: done", file=sys.stderr)
    if not sources:
        return
    if engine == Engine.RAY:
        batches = annotate_on_ray(sources, model, processes, address)
    else:
        batches = annotate_locally(sources, model, processes or 1)
    with closing(batches):
        _write(batches, results, output_format)


def _is_folder(output: str) -> bool:
    """An existing one, a name that ends in a slash, or a new name with no suffix."""
    path = Path(output)
    is_new_name = output != "-" and not path.exists() and not path.suffix
    return path.is_dir() or output.endswith(("/", os.sep)) or is_new_name


def _write(
    batches: Iterable[Batch], results: Sequence[Path | None], output_format: OutputFormat
) -> None:
    """One input's fault does not cost the results of the others."""
    failures = 0
    with closing(Progress(len(results))) as progress:
        for number, own in groupby(batches, lambda batch: batch.result):
            try:
                with open_output(results[number]) as out:
                    write_records(progress.records(own), out, output_format)
            except InputError as error:
                if len(results) == 1:
                    raise
                progress.say(f"error: {error}")
                failures += 1
    print(progress.summary(), file=sys.stderr)
    if failures:
        sys.exit(f"{failures:,} of {len(results):,} inputs have no result")

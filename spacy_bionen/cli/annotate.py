from enum import StrEnum
from functools import partial
from typing import Annotated

import typer

from ..errors import InputError
from ..installed import DEFAULT_PIPELINE
from ..jobs.cluster import annotate_on_ray
from ..jobs.inputs import Reading
from ..jobs.local import annotate_locally
from ..jobs.worker import Pipeline
from . import options
from .results import Job


class Engine(StrEnum):
    LOCAL = "local"
    RAY = "ray"


def annotate(
    inputs: options.InputsArgument,
    output: options.OutputOption = "-",
    model: options.ModelOption = DEFAULT_PIPELINE,
    kb: options.KbOption = None,
    input_format: options.InputFormatOption = None,
    output_format: options.OutputFormatOption = None,
    text_field: options.TextFieldOption = None,
    id_field: options.IdFieldOption = None,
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
    reading = Reading(input_format, options.fields_of(text_field, id_field))
    job = Job(inputs, reading, output, output_format)
    pipeline = Pipeline(model, kb)
    if not address:
        pipeline.check()
    if engine == Engine.RAY:
        run = partial(annotate_on_ray, pipeline=pipeline, actors=processes, address=address)
    else:
        run = partial(annotate_locally, pipeline=pipeline, processes=processes or 1)
    job.run(run, lambda progress: progress.summary("Annotated"))

from ..jobs.batches import read_all
from ..jobs.inputs import Reading
from . import options
from .progress import Progress
from .results import Job


def convert(
    inputs: options.InputsArgument,
    output: options.OutputOption = "-",
    input_format: options.InputFormatOption = None,
    output_format: options.OutputFormatOption = None,
    text_field: options.TextFieldOption = None,
    id_field: options.IdFieldOption = None,
) -> None:
    """Write documents in another format, with their mentions' offsets, labels and ids."""
    reading = Reading(input_format, options.fields_of(text_field, id_field), with_mentions=True)
    Job(inputs, reading, output, output_format).run(read_all, _summary)


def _summary(progress: Progress) -> str:
    left_out = ", ".join(f"{count:,} {kind}" for kind, count in progress.left_out.most_common())
    return progress.summary("Converted") + (f"\nNot carried over: {left_out}" if left_out else "")

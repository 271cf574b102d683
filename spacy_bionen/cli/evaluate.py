import json
from pathlib import Path
from typing import Annotated

import typer

from ..formats.corpus import read_corpus, read_retired_ids
from ..jobs.worker import load_pipeline
from ..scoring.tables import format_report
from .options import DEFAULT_MODEL, InputFormatOption, ModelOption, check_paths, open_output


def evaluate(
    gold: Annotated[list[Path], typer.Argument(help="Annotated PubTator or JSON Lines files.")],
    output: Annotated[
        Path | None, typer.Option("--output", "-o", help="Also write the scores here, as JSON.")
    ] = None,
    model: ModelOption = DEFAULT_MODEL,
    train: Annotated[
        list[Path] | None,
        typer.Option(help="A file that the pipeline learned from, to tell seen from unseen."),
    ] = None,
    retired_ids: Annotated[
        Path | None, typer.Option(help="A table of old and current ids, to map the gold ids.")
    ] = None,
    input_format: InputFormatOption = None,
) -> None:
    """Score a pipeline on an annotated corpus."""
    check_paths([*gold, *(train or []), *([retired_ids] if retired_ids else [])], output)
    records = read_corpus(gold, read_retired_ids(retired_ids) if retired_ids else {}, input_format)
    training = read_corpus(train, input_format=input_format) if train else None
    nlp = load_pipeline(model)
    from ..pipeline import running

    report = running.evaluate(nlp, records, training)
    print(format_report(report))
    if unscored := report["unscored_labels"]:
        print(f"\nNot scored, as the corpus or the pipeline lacks them: {', '.join(unscored)}")
    if training is None:
        print("\nFor seen and unseen mentions apart, give the training files with --train.")
    if output is not None:
        with open_output(output) as out:
            out.write(json.dumps(report, indent=2).encode() + b"\n")

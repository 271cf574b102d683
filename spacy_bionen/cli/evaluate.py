import json
from pathlib import Path
from typing import Annotated

import typer

from ..formats.corpus import read_corpus, read_retired_ids
from ..formats.report import write_marked
from ..installed import DEFAULT_PIPELINE
from ..jobs.inputs import Reading, list_inputs
from ..jobs.worker import Pipeline
from ..scoring.mistakes import marked_mistakes
from ..scoring.tables import format_report
from .options import InputFormatOption, KbOption, ModelOption, check_output, open_output


def evaluate(
    gold: Annotated[list[Path], typer.Argument(help="Annotated files, or folders of them.")],
    output: Annotated[
        list[Path] | None,
        typer.Option(
            "--output", "-o", help="Write the errors to an .html file, or the scores as JSON."
        ),
    ] = None,
    model: ModelOption = DEFAULT_PIPELINE,
    kb: KbOption = None,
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
    gold, train = _files(gold), _files(train or [])
    for path in output or []:
        check_output(path, [*gold, *train, *filter(None, [retired_ids])])
    records = read_corpus(gold, read_retired_ids(retired_ids) if retired_ids else {}, input_format)
    training = read_corpus(train, input_format=input_format) if train else None
    nlp = Pipeline(model, kb).load()
    from ..pipeline import running

    trial = running.Trial.of(nlp, records)
    report = trial.scores(training)
    print(format_report(report))
    if unscored := report["unscored_labels"]:
        print(f"\nNot scored, as the corpus or the pipeline lacks them: {', '.join(unscored)}")
    if training is None:
        print("\nFor seen and unseen mentions apart, give the training files with --train.")
    for path in output or []:
        with open_output(path) as out:
            if path.suffix.lower() == ".html":
                write_marked(marked_mistakes(trial.outcomes, trial.labels), out, "Errors")
            else:
                out.write(json.dumps(report, indent=2).encode() + b"\n")


def _files(paths: list[Path]) -> list[Path]:
    return [given.path for given in list_inputs(paths, Reading(), None)]

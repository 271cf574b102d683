import json
from dataclasses import replace
from itertools import chain
from pathlib import Path
from typing import Annotated

import typer

from ..formats.corpus import read_corpus, read_parents, read_retired_ids
from ..formats.records import Fields, whole_articles
from ..formats.report import write_marked
from ..installed import DEFAULT_PIPELINE
from ..jobs.inputs import Reading, list_inputs
from ..jobs.worker import Pipeline
from ..scoring.mistakes import marked_mistakes
from ..scoring.tables import format_report
from . import options
from .options import check_output, open_output


def evaluate(
    gold: Annotated[list[Path], typer.Argument(help="Annotated files, or folders of them.")],
    output: Annotated[
        list[Path] | None,
        typer.Option(
            "--output", "-o", help="Write the errors to an .html file, or the scores as JSON."
        ),
    ] = None,
    model: options.ModelOption = DEFAULT_PIPELINE,
    kb: options.KbOption = None,
    train: Annotated[
        list[Path] | None,
        typer.Option(help="A file that the pipeline learned from, to tell seen from unseen."),
    ] = None,
    retired_ids: Annotated[
        Path | None, typer.Option(help="A table of old and current ids, to map the gold ids.")
    ] = None,
    input_format: options.InputFormatOption = None,
    text_field: options.TextFieldOption = None,
    id_field: options.IdFieldOption = None,
    index_field: Annotated[
        str, typer.Option(help="The field or column with a document's MeSH headings.")
    ] = Fields().headings,
    join_passages: Annotated[
        bool, typer.Option(help="Read records that follow each other under one id as one text.")
    ] = False,
    parents: Annotated[
        Path | None,
        typer.Option(
            help="A JSON table of each id's parents, for the approximate ids.",
            show_default="the knowledge base's",
        ),
    ] = None,
) -> None:
    """Score a pipeline on an annotated corpus."""
    gold, train = _files(gold), _files(train or [])
    for path in output or []:
        check_output(path, [*gold, *train, *filter(None, [retired_ids, parents])])
    fields = replace(options.fields_of(text_field, id_field), headings=index_field)
    current_ids = read_retired_ids(retired_ids) if retired_ids else {}
    by_file = [read_corpus([path], current_ids, input_format, fields) for path in gold]
    records = list(chain(*(map(whole_articles, by_file) if join_passages else by_file)))
    training = read_corpus(train, None, input_format, fields) if train else None
    hierarchy = read_parents(parents) if parents else None
    nlp = Pipeline(model, kb).load()
    from ..pipeline import running

    trial = running.Trial.of(nlp, records, hierarchy)
    report = trial.scores(training)
    print(format_report(report))
    if unscored := report["unscored_labels"]:
        print(f"\nNot scored, as the corpus or the pipeline lacks them: {', '.join(unscored)}")
    if training is None and trial.labels:
        print("\nFor seen and unseen mentions apart, give the training files with --train.")
    for path in output or []:
        with open_output(path) as out:
            if path.suffix.lower() == ".html":
                write_marked(marked_mistakes(trial.outcomes, trial.labels), out, "Errors")
            else:
                out.write(json.dumps(report, indent=2).encode() + b"\n")


def _files(paths: list[Path]) -> list[Path]:
    return [given.path for given in list_inputs(paths, Reading(), None)]

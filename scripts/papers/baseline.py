"""Score a pipeline of the shipped design, for the papers' systems to be compared with."""

from pathlib import Path

import spacy

from spacy_bionen.cli.running import run

from ..layout import check_held_out, trained
from .scores import write_scores
from .systems import BASELINE


def main(pipeline: Path, corpus: str, encoder: str, split: str) -> None:
    check_held_out(split)
    write_scores(spacy.load(trained(pipeline)), BASELINE, corpus, split, encoder)


if __name__ == "__main__":
    run(main)

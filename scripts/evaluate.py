"""Run `bionen evaluate` on a split of each corpus."""

from pathlib import Path

from spacy_bionen.cli.evaluate import evaluate
from spacy_bionen.cli.running import run
from spacy_bionen.errors import InputError

from .layout import RETIRED_IDS, corpus_files, parts, trained


def main(pipeline: Path, corpus: str, splits: str, split: str, output: Path) -> None:
    if split in parts(splits):
        raise InputError(f'The pipeline learned from "{split}": use --vars.splits train')
    for name in parts(corpus):
        print(f"\n== {name}, {split} ==\n")
        evaluate(
            corpus_files(name, split),
            output=[output / f"{name}.{split}.json"],
            model=str(trained(pipeline)),
            train=corpus_files(corpus, splits),
            retired_ids=RETIRED_IDS if RETIRED_IDS.exists() else None,
        )


if __name__ == "__main__":
    run(main)

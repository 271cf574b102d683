"""Write each vocabulary's concepts as JSON Lines."""

from pathlib import Path

from spacy_bionen.cli.running import run
from spacy_bionen.kb.vocabulary import write_vocabulary

from .layout import vocabulary_entries


def main(folder: Path, names: list[str]) -> None:
    for name in dict.fromkeys(names):
        write_vocabulary(vocabulary_entries(name), folder / f"{name}.jsonl")


if __name__ == "__main__":
    run(main)

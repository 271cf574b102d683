"""Write a vocabulary's concepts as JSON Lines."""

from pathlib import Path

from spacy_bionen.cli.running import run
from spacy_bionen.kb.vocabulary import write_vocabulary

from .layout import vocabulary_entries


def main(name: str, output: Path) -> None:
    write_vocabulary(vocabulary_entries(name), output)


if __name__ == "__main__":
    run(main)

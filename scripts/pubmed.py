"""The abstracts of a PubMed baseline file."""

import json
from collections.abc import Iterator
from pathlib import Path

from spacy_bionen.formats import read_records

_SPLIT_OF_LAST_DIGIT = {"0": "dev", "1": "test"}


def abstract_lines(path: Path) -> Iterator[str]:
    """JSON Lines of the articles that have an abstract."""
    for record in read_records(path):
        if record.text[record.title_end :]:
            yield json.dumps({"id": record.id, "text": record.text}) + "\n"


def indexed_lines(path: Path, split: str) -> Iterator[str]:
    """A split of those that have descriptors among their chemical headings."""
    for record in read_records(path):
        headings = [h.id for h in record.headings or [] if h.id.startswith("MESH:D")]
        title, abstract = record.text[: record.title_end], record.text[record.title_end :].strip()
        if headings and abstract and _SPLIT_OF_LAST_DIGIT.get(record.id[-1], "train") == split:
            fields = {"pmid": record.id, "title": title, "abstract": abstract}
            yield json.dumps(fields | {"chemical_headings": headings}) + "\n"

"""The abstracts of a PubMed baseline file."""

import json
from collections.abc import Iterator
from pathlib import Path

from spacy_bionen.formats import read_records


def abstract_lines(path: Path) -> Iterator[str]:
    """JSON Lines of the articles that have an abstract."""
    for record in read_records(path):
        if record.text[record.title_end :]:
            yield json.dumps({"id": record.id, "text": record.text}) + "\n"

"""The abstracts of a PubMed baseline file."""

import gzip
import json
from collections.abc import Iterator
from pathlib import Path
from xml.etree.ElementTree import iterparse


def abstract_lines(path: Path) -> Iterator[str]:
    """JSON Lines of the articles that have an abstract."""
    with gzip.open(path) as file:
        for _, element in iterparse(file):
            if element.tag != "PubmedArticle":
                continue
            if abstract := element.findall(".//Article/Abstract/AbstractText"):
                parts = [*element.findall(".//Article/ArticleTitle"), *abstract]
                text = " ".join("".join(part.itertext()) for part in parts)
                pmid = element.findtext("MedlineCitation/PMID")
                yield json.dumps({"id": pmid, "text": text}) + "\n"
            element.clear()

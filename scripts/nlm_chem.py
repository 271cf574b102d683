"""NLM-Chem's articles as PubTator, with a record for each passage."""

import io
import tarfile
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import cast

from spacy_bionen.errors import InputError
from spacy_bionen.files import replacing
from spacy_bionen.formats.pubtator import write_pubtator
from spacy_bionen.formats.reading import InputFormat, read_records, records_of
from spacy_bionen.formats.records import Fields, Record
from spacy_bionen.parsing.source import Source

DEVELOPMENT_EVERY = 4


def from_archive(archive: Path, pmids: list[str]) -> bytes:
    """These articles, from the publisher's archive of BioC files."""
    articles = {
        passage.infons["article-id_pmid"]: article
        for article in _articles(archive)
        for passage in article.passages
        if "article-id_pmid" in passage.infons
    }
    if missing := [pmid for pmid in pmids if pmid not in articles]:
        raise InputError(f"{archive} lacks the articles {', '.join(missing)}")
    out = io.BytesIO()
    write_pubtator((part for pmid in pmids for part in _passages(pmid, articles[pmid])), out)
    return out.getvalue()


def _articles(archive: Path) -> Iterator[Record]:
    with tarfile.open(archive) as members:
        for member in members:
            if member.name.endswith(".xml") and (xml := members.extractfile(member)):
                source = Source(archive / member.name, cast(io.BufferedReader, xml))
                yield from records_of(source, InputFormat.XML, True, Fields())


def _passages(pmid: str, article: Record) -> Iterator[Record]:
    for passage in article.passages:
        at, text = passage.start, article.text[passage.start : passage.end]
        own = (m for m in article.mentions if at <= m.start < passage.end)
        if text.strip():
            yield Record(pmid, text, [replace(m, start=m.start - at, end=m.end - at) for m in own])


def split_off_development(folder: Path) -> None:
    """The corpus has no development split here, so every fourth training article serves."""
    records = list(read_records(folder / "articles.pubtator"))
    pmids = list(dict.fromkeys(record.id for record in records))
    held = pmids[DEVELOPMENT_EVERY - 1 :: DEVELOPMENT_EVERY]
    for split in ("train", "dev"):
        path = folder / f"{split}.pubtator"
        with replacing(path) as partial, partial.open("wb") as out:
            write_pubtator((r for r in records if (r.id in held) == (split == "dev")), out)

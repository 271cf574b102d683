"""NLM-Chem's articles as PubTator, with a record for each passage."""

import io
import tarfile
from collections.abc import Iterator
from pathlib import Path
from xml.etree import ElementTree

from spacy_bionen.errors import InputError
from spacy_bionen.files import replacing
from spacy_bionen.formats.pubtator import read_pubtator, write_pubtator
from spacy_bionen.formats.records import Mention, Record

DEVELOPMENT_EVERY = 4


def from_archive(archive: Path, pmids: list[str]) -> bytes:
    """These articles, from the publisher's archive of BioC files."""
    with tarfile.open(archive) as members:
        documents = {
            document.findtext("passage/infon[@key='article-id_pmid']"): document
            for member in members
            if member.name.endswith(".xml") and (xml := members.extractfile(member))
            for document in ElementTree.parse(xml).iter("document")
        }
    if missing := [pmid for pmid in pmids if pmid not in documents]:
        raise InputError(f"{archive} lacks the articles {', '.join(missing)}")
    out = io.StringIO()
    for pmid in pmids:
        for record in _passages(pmid, documents[pmid]):
            write_pubtator(record, out)
    return out.getvalue().encode()


def _passages(pmid: str, document: ElementTree.Element) -> Iterator[Record]:
    for passage in document.iter("passage"):
        record = Record(pmid, passage.findtext("text", ""))
        for annotation in passage.iter("annotation"):
            label = annotation.findtext("infon[@key='type']", "")
            ids = (annotation.findtext("infon[@key='identifier']", "-"),)
            # The indexers' headings are annotations too, of no length.
            for location in annotation.iterfind("location[@length!='0']"):
                start = int(location.attrib["offset"]) - int(passage.findtext("offset", "0"))
                end = start + int(location.attrib["length"])
                record.mentions.append(Mention(start, end, label, ids))
        if record.text.strip():
            yield record


def split_off_development(folder: Path) -> None:
    """The corpus has no development split here, so every fourth training article serves."""
    records = list(read_pubtator(folder / "articles.pubtator"))
    pmids = list(dict.fromkeys(record.id for record in records))
    held = pmids[DEVELOPMENT_EVERY - 1 :: DEVELOPMENT_EVERY]
    for split in ("train", "dev"):
        path = folder / f"{split}.pubtator"
        with replacing(path) as partial, partial.open("w", encoding="utf-8") as out:
            for record in records:
                if (record.id in held) == (split == "dev"):
                    write_pubtator(record, out)

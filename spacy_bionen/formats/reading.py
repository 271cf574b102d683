"""Which reader a file needs."""

import re
from collections.abc import Iterator
from enum import StrEnum
from itertools import islice
from pathlib import Path

from ..errors import InputError
from ..parsing.elements import read_elements
from ..parsing.objects import Objects, check_surrogates, read_json, read_json_lines
from ..parsing.source import CHUNK, Source, check_size, open_source
from . import bioc, pubmed
from .bioc_xml import from_xml
from .conll import DOCUMENT_START, read_conll
from .jats import read_article
from .jsonl import read_object
from .parquet import read_parquet
from .pubtator import TEXT_LINE, read_pubtator
from .records import Fields, Record
from .tables import read_rows


class InputFormat(StrEnum):
    TEXT = "text"
    JSONL = "jsonl"
    JSON = "json"
    CSV = "csv"
    PUBTATOR = "pubtator"
    CONLL = "conll"
    XML = "xml"
    DOCBIN = "docbin"
    PARQUET = "parquet"


_FORMAT_OF_SUFFIX = {
    suffix: InputFormat(name)
    for name, suffixes in {
        "jsonl": ".jsonl .ndjson",
        "json": ".json .biocjson",
        "csv": ".csv .tsv .tab",
        "pubtator": ".pubtator",
        "conll": ".conll .iob .bio",
        "xml": ".xml .nxml .biocxml",
        "docbin": ".spacy",
        "parquet": ".parquet",
    }.items()
    for suffix in suffixes.split()
}
_TEXT_SUFFIXES = (".txt", ".text", ".md")
_XML_ROOTS = ("collection", "PubmedArticleSet", "pmc-articleset")
_XML_START = re.compile(rf"\s*<(\?xml|!DOCTYPE|article[ >]|{'|'.join(_XML_ROOTS)})")
_JSON_START = re.compile(r'\s*(\[\s*)?\{\s*"')
_DEFAULT_FIELDS = Fields()


def read_records(
    path: Path,
    input_format: InputFormat | None = None,
    with_mentions: bool = True,
    fields: Fields = _DEFAULT_FIELDS,
    name: str | None = None,
) -> Iterator[Record]:
    """`name` is the id of a file that is one document and has none; by default its stem."""
    with open_source(path) as source:
        source.stem = name or source.stem
        yield from records_of(source, input_format or format_of(source), with_mentions, fields)


def records_of(
    source: Source, input_format: InputFormat, with_mentions: bool, fields: Fields
) -> Iterator[Record]:
    match input_format:
        case InputFormat.TEXT:
            return _read_text(source)
        case InputFormat.JSONL:
            return _read_objects(read_json_lines(source), with_mentions, fields)
        case InputFormat.JSON:
            return _read_objects(read_json(source, bioc.LIST_KEYS), with_mentions, fields)
        case InputFormat.PARQUET:
            return _read_objects(read_parquet(source), with_mentions, fields)
        case InputFormat.CSV:
            return read_rows(source, fields)
        case InputFormat.PUBTATOR:
            return read_pubtator(source, with_mentions)
        case InputFormat.CONLL:
            return read_conll(source, with_mentions)
        case InputFormat.XML:
            return _read_xml(source, with_mentions)
        case InputFormat.DOCBIN:
            # Late, since it needs spaCy.
            from .docbin import read_docbin

            return read_docbin(source, with_mentions)


def format_of(source: Source) -> InputFormat:
    if source.suffix in _FORMAT_OF_SUFFIX:
        return _FORMAT_OF_SUFFIX[source.suffix]
    head = source.head()
    if source.suffix not in _TEXT_SUFFIXES:
        if _XML_START.match(head):
            return InputFormat.XML
        if _JSON_START.match(head):
            return InputFormat.JSON
    if head.lstrip().startswith(DOCUMENT_START):
        return InputFormat.CONLL
    # The public corpora are PubTator in files named .txt.
    if any(map(TEXT_LINE.match, islice(filter(str.strip, re.split("[\r\n]", head)), 10))):
        return InputFormat.PUBTATOR
    if source.suffix and source.suffix not in _TEXT_SUFFIXES:
        raise InputError(
            f'{source.name}: "{source.suffix}" is no known format; give --input-format, one of '
            + ", ".join(InputFormat)
        )
    return InputFormat.TEXT


def _read_text(source: Source) -> Iterator[Record]:
    pieces, size = [], 0
    for piece in source.pieces(CHUNK):
        pieces.append(piece)
        check_size(size := size + len(piece), source.name)
    yield Record(source.stem, "".join(pieces), place=source.name)


def _read_objects(objects: Objects, with_mentions: bool, fields: Fields) -> Iterator[Record]:
    for number, (place, given) in enumerate(objects, 1):
        if "passages" in given and "text" not in given and fields == _DEFAULT_FIELDS:
            record = bioc.read_document(given, place, with_mentions)
        else:
            record = read_object(given, place, number, fields, with_mentions)
        of_mentions = (text for m in record.mentions for text in (m.label, m.name or "", *m.ids))
        check_surrogates("".join([record.id, record.text, *of_mentions]), place)
        yield record


def _read_xml(source: Source, with_mentions: bool) -> Iterator[Record]:
    tags = ("document", "article", *pubmed.TAGS)
    for place, element in read_elements(source, tags, _XML_ROOTS, "BioC, PubMed's or JATS"):
        if element.tag == "document":
            yield bioc.read_document(from_xml(element), place, with_mentions)
        elif element.tag == "article":
            yield read_article(element, place, source.stem)
        else:
            yield pubmed.read_citation(element, place)

"""The records of an XML file, one at a time. No DTD is loaded, and nothing is fetched."""

import re
from collections.abc import Collection, Iterator
from html.entities import html5
from typing import Any

from lxml import etree

from ..errors import InputError
from .source import CHUNK, Source, check_size, too_deep

Element = Any

_WHITE_SPACE = re.compile(r"[ \t\r\n]+")


def read_elements(
    source: Source, tags: Collection[str], roots: Collection[str], kind: str
) -> Iterator[tuple[str, Element]]:
    """Each element with one of the tags, which lives until the next is asked for. A file with none
    must have one of the `roots`, or it is not of the `kind`."""
    parser = etree.XMLPullParser(
        tag=[f"{{*}}{tag}" for tag in tags],
        resolve_entities=False,
        load_dtd=False,
        no_network=True,
        remove_comments=True,
        remove_pis=True,
    )
    count = size = 0
    try:
        while chunk := source.stream.read(CHUNK):
            size += len(chunk)
            check_size(size, source.place)
            parser.feed(chunk)
            for _, element in parser.read_events():
                count, size, source.line = count + 1, 0, element.sourceline
                yield source.place, _made_plain(element, source)
                element.clear(keep_tail=True)
                while element.getprevious() is not None:
                    del element.getparent()[0]
        root = etree.QName(parser.close()).localname
    except etree.XMLSyntaxError as error:
        raise _refusal(error, parser, source) from error
    if not count and root not in roots:
        raise InputError(f"{source.name}: XML whose root is <{root}> is not {kind}")


def _refusal(error: Any, parser: Any, source: Source) -> InputError:
    # After an undefined entity lxml reports only that it found no element; its log has the cause.
    first = next(iter(parser.feed_error_log.filter_from_fatals()), None)
    line, cause = (first.line, first.message) if first else (error.lineno, error.msg)
    place = f"{source.name}, line {max(1, line)}"
    if "depth" in cause:
        return too_deep(place)
    if "XML_PARSE_HUGE" in cause:
        return InputError(f"{place}: a run of text passes the limit of 10,000,000 bytes; split it")
    cause = " ".join(cause.split())
    return InputError(f"{place}: not XML, cut short or in another encoding ({cause})")


def _made_plain(record: Element, source: Source) -> Element:
    """Without namespaces, and with the named characters that the DTDs define, such as &alpha;."""
    for entity in record.iter(etree.Entity):
        if f"{entity.name};" not in html5:
            raise InputError(
                f"{source.name}, line {entity.getparent().sourceline}: the entity &{entity.name}; "
                "is not expanded; write its text in its place"
            )
        entity.tail = html5[f"{entity.name};"] + (entity.tail or "")
    etree.strip_elements(record, etree.Entity, with_tail=False)
    for element in record.xpath("descendant-or-self::*[namespace-uri()]"):
        element.tag = etree.QName(element).localname
    return record


def text_of(element: Element | None) -> str:
    """With the text of its inline markup."""
    return "" if element is None else single_spaced("".join(element.itertext()))


def single_spaced(text: str) -> str:
    """XML's line breaks and indents are layout, and not text."""
    return _WHITE_SPACE.sub(" ", text).strip()

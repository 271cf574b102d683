"""Between BioC's XML and its JSON form. The `bioc` package's own reader gives no line numbers, and
no say over entities."""

import re
from collections.abc import Iterable
from typing import BinaryIO

from lxml import etree

from ..parsing.elements import Element
from .bioc import COLLECTION, Part, to_document
from .records import Record

_LISTS = ("passage", "sentence", "annotation", "relation")
_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


def from_xml(element: Element) -> Part:
    part: Part = {"infons": {}, **element.attrib}
    for child in element:
        if child.tag in _LISTS:
            part.setdefault(f"{child.tag}s", []).append(from_xml(child))
        elif child.tag == "location":
            part.setdefault("locations", []).append(dict(child.attrib))
        elif child.tag == "infon":
            part["infons"][child.get("key", "")] = child.text or ""
        else:
            part[child.tag] = "".join(child.itertext())
    return part


def write_bioc_xml(records: Iterable[Record], out: BinaryIO) -> None:
    """The control characters that XML cannot hold become spaces, so offsets hold."""
    out.write(b'<?xml version="1.0" encoding="UTF-8"?>\n<!DOCTYPE collection SYSTEM "BioC.dtd">\n')
    head = "".join(f"<{tag}>{text}</{tag}>\n" for tag, text in COLLECTION.items())
    out.write(f"<collection>\n{head}".encode())
    for record in records:
        document = _to_xml("document", to_document(record))
        out.write(etree.tostring(document, encoding="utf-8", pretty_print=True))
    out.write(b"</collection>\n")


def _to_xml(tag: str, part: Part) -> Element:
    """In the order of the DTD."""
    element = etree.Element(tag)

    def add(name: str, text: str | None, **attributes: str) -> None:
        attributes = {key: _NOT_XML.sub(" ", value) for key, value in attributes.items()}
        etree.SubElement(element, name, attributes).text = text and _NOT_XML.sub(" ", text)

    if tag == "document":
        add("id", part["id"])
    elif tag == "annotation":
        element.set("id", part["id"])
    for key, value in part["infons"].items():
        add("infon", value, key=key)
    for location in part.get("locations", []):
        add("location", None, offset=str(location["offset"]), length=str(location["length"]))
    for name in ("offset", "text"):
        if name in part:
            add(name, str(part[name]))
    for name in _LISTS:
        element.extend(_to_xml(name, inner) for inner in part.get(f"{name}s", []))
    return element

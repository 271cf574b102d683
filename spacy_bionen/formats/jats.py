"""JATS, the XML of PMC's full articles: all the text but the authors and the reference list."""

import re
from collections.abc import Iterator

from ..errors import InputError
from ..parsing.elements import Element, single_spaced, text_of
from .records import BETWEEN_PASSAGES, Passage, Record

# Each of these starts a passage. Any other element is inline.
_BLOCKS = re.compile(
    "abstract|ack|answer|app|array|attrib|back|body|boxed-text|caption|code|def-item|def-list|"
    "disp-quote|fig|fn|glossary|kwd-group|list|list-item|notes|p|preformat|question|sec|speech|"
    "statement|sub-article|response|supplementary-material|table|table-wrap|table-wrap-foot|title|"
    "subtitle|trans-title|trans-abstract|tr|row|verse-line"
)
# These stand in a paragraph, perhaps in mid-sentence, and are read after it.
_FLOATS = {"fig", "fig-group", "table-wrap", "table-wrap-group", "boxed-text", "fn"}
_SPACED = {"td", "th", "entry", "label", "break", "hr", "kwd", "term", "def", "disp-formula"}
_NOT_TEXT = {"ref-list", "object-id", "annotation", "annotation-xml", "permissions", "journal-meta"}
_FRONTS = {"article-meta", "front-stub"}
_TEXT_IN_FRONT = {"title-group", "abstract", "trans-abstract", "kwd-group"}
_RAISED_MARKS = {"bibr", "fn", "table-fn", "author-notes"}

# The sections are those of PMC's own BioC files.
_SECTION_OF_TAG = {
    "title-group": "TITLE",
    "abstract": "ABSTRACT",
    "trans-abstract": "ABSTRACT",
    "kwd-group": "KEYWORD",
    "body": "INTRO",
    "fig": "FIG",
    "table-wrap": "TABLE",
    "supplementary-material": "SUPPL",
    "back": "APPENDIX",
    "ack": "ACK_FUND",
    "glossary": "ABBR",
}
_SECTION_OF_HEADING = {
    "intro|background": "INTRO",
    "result|finding": "RESULTS",
    "method|material|experimental|patients": "METHODS",
    "discuss": "DISCUSS",
    "conclu": "CONCL",
    "case": "CASE",
    "funding|acknowledg": "ACK_FUND",
    "supplement|supporting": "SUPPL",
}
_TYPE_OF_SECTION = {"TITLE": "front", "ABSTRACT": "abstract", "FIG": "fig_caption"}


def read_article(article: Element, place: str, default_id: str) -> Record:
    meta = article.find("front/article-meta")
    if meta is None and article.find("body") is None:
        raise InputError(f"{place}: this <article> has neither JATS's <front> nor its <body>")
    ids = {e.get("pub-id-type"): text_of(e) for e in article.iterfind("front/*/article-id")}
    found = (ids.get(kind) for kind in ("pmid", "pmcid", "pmc", "doi"))
    texts, passages, start = [], [], 0
    for text, infons in _passages(article, "OTHER"):
        texts.append(text)
        passages.append(Passage(start, start + len(text), infons))
        start += len(text) + len(BETWEEN_PASSAGES)
    has_title = bool(passages) and passages[0].infons["section_type"] == "TITLE"
    return Record(
        next(filter(None, found), default_id),
        BETWEEN_PASSAGES.join(texts),
        title_end=passages[0].end if has_title else None,
        passages=passages,
        place=place,
    )


def _passages(block: Element, section: str) -> Iterator[tuple[str, dict[str, str]]]:
    section = _section(block, section)
    kind = {"title": "title_1", "tr": "table", "row": "table"}.get(block.tag)
    infons = {"section_type": section, "type": kind or _TYPE_OF_SECTION.get(section, "paragraph")}
    words: list[str] = []
    floats = []
    for item in [*_content(block), None]:
        if isinstance(item, str):
            words.append(item)
        elif item is not None and item.tag in _FLOATS and "".join(words[-3:]).strip():
            floats.append(item)
            words.append(" ")
        else:
            if text := single_spaced("".join(words)):
                yield text, dict(infons)
            for inner in floats + ([] if item is None else [item]):
                yield from _passages(inner, section)
            words, floats = [], []


def _content(element: Element) -> Iterator[str | Element]:
    """Its runs of text and the blocks between them."""
    yield element.text or ""
    for child in element:
        if _is_passed_over(child):
            pass
        elif _BLOCKS.fullmatch(child.tag) or child.tag in _FLOATS or child.tag in _SECTION_OF_TAG:
            yield child
        else:
            gap = " " if child.tag in _SPACED else ""
            yield " " if _would_join_a_word(child) else gap
            yield from _content(child)
            yield gap
        yield child.tail or ""


def _is_passed_over(element: Element) -> bool:
    parent = element.getparent()
    if parent.tag in _FRONTS:
        return element.tag not in _TEXT_IN_FRONT
    is_repeated = element.tag == "tex-math" and parent.find("math") is not None
    return element.tag in _NOT_TEXT or element.tag == "alt-title" or is_repeated


def _would_join_a_word(element: Element) -> bool:
    """A citation's number must not turn "cisplatin" into "cisplatin12"."""
    first = element[0] if element.tag == "sup" and len(element) and not element.text else element
    if first.tag != "xref" or first.get("ref-type") not in _RAISED_MARKS:
        return False
    previous = element.getprevious()
    if previous is None:
        before = element.getparent().text or ""
    else:
        before = previous.tail or text_of(previous)
    return before[-1:].isalnum()


def _section(block: Element, outer: str) -> str:
    if block.tag != "sec" or block.getparent().tag != "body":
        return _SECTION_OF_TAG.get(block.tag, outer)
    heading = f"{block.get('sec-type', '')} {text_of(block.find('title'))}".lower()
    found = (name for pattern, name in _SECTION_OF_HEADING.items() if re.search(pattern, heading))
    return next(found, "OTHER")

"""OBO ontologies, a term at a time: obonet's own reader holds them whole, and names no line."""

import re
from collections import defaultdict
from collections.abc import Iterator

from obonet.read import parse_tag_line

from ...errors import InputError
from ...parsing.source import Source
from ..concepts import Concept
from ..vocabulary import Entry

_STANZA = re.compile(r"\[(\w+)\]\s*(!.*)?")
_QUOTED = re.compile(r'"((?:[^"\\]|\\.)*+)"\s*(\w*)')
_ESCAPE = re.compile(r"\\(.)")
_PLAIN_TAGS = {"id", "name", "namespace", "default-namespace", "alt_id", "is_a", "is_obsolete"}
# OBO 1.0 puts a synonym's scope in its tag.
_QUOTED_TAGS = {"def", "synonym"} | {
    f"{s}_synonym" for s in ("exact", "related", "narrow", "broad")
}

Tags = dict[str, list[str]]


def read_obo(source: Source) -> Iterator[Entry]:
    """Synonyms that are not exact count for less, and broader ones not at all."""
    namespace: list[str] = []
    for place, kind, tags in _stanzas(source):
        namespace = tags["default-namespace"] or namespace
        if kind != "term" or "true" in map(str.lower, tags["is_obsolete"]):
            continue
        if not tags["id"]:
            raise InputError(f"{place}: the term has no id")
        # A term with no name is a mention of another ontology's.
        if tags["name"]:
            concept = Concept(
                tags["id"][0],
                tags["name"][0],
                tags["exact"],
                types=tags["namespace"] or list(namespace),
                definition=next(iter(tags["def"]), None),
                parents=tags["is_a"],
                alt_ids=tags["alt_id"],
            )
            yield Entry(concept, related_names=tags["related"] + tags["narrow"])


def _stanzas(source: Source) -> Iterator[tuple[str, str, Tags]]:
    start, kind = source.name, "header"
    tags: Tags = defaultdict(list)
    for place, line in source.lines():
        line = line.strip()
        if stanza := _STANZA.fullmatch(line):
            yield start, kind, tags
            start, kind, tags = place, stanza[1].lower(), defaultdict(list)
        elif line and not line.startswith("!"):
            _add_tag(line, tags, place)
    if kind == "term" and not tags["name"] and not tags["is_obsolete"] and not source.ends_line:
        raise InputError(f"{source.place}: the file ends inside a term; it is cut short")
    yield start, kind, tags


def _add_tag(line: str, tags: Tags, place: str) -> None:
    tag, colon, rest = (part.strip() for part in line.partition(":"))
    tag = tag.lower()
    if not colon or not tag:
        raise InputError(f'{place}: expected OBO\'s "tag: value", not "{line[:60]}"')
    if tag in _QUOTED_TAGS:
        if not (quoted := _QUOTED.match(rest)):
            raise InputError(f"{place}: expected a text in double quotes after {tag}")
        scope = quoted[2].upper() if tag == "synonym" else tag.removesuffix("_synonym").upper()
        key = scope.lower() if scope in ("DEF", "EXACT", "NARROW", "BROAD") else "related"
        value = quoted[1]
    elif tag in _PLAIN_TAGS:
        key, value = tag, parse_tag_line(line).value or ""
        if key == "id" and tags["id"]:
            raise InputError(f"{place}: a second id in one stanza; put [Term] above it")
    else:
        return
    if value := _ESCAPE.sub(lambda found: " " if found[1] in "nWt" else found[1], value).strip():
        tags[key].append(value)

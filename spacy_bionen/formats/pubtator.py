"""PubTator: a title line, an abstract line, then a line for each mention."""

import re
from collections.abc import Iterable, Iterator
from typing import BinaryIO

from ..errors import InputError
from ..ids import split_ids
from ..parsing.source import Source
from .records import Mention, Record

TEXT_LINE = re.compile(r"\s*([^|\t]+)\|([taTA])\|(.*)", re.DOTALL)

# BioRED adds one of these to a relation.
_NOVELTY = {"Novel", "No"}
_LINE_BREAKS = re.compile("[\t\n\v\f\r\x00\x1c-\x1e\x85\u2028\u2029]")


def read_pubtator(source: Source, with_mentions: bool) -> Iterator[Record]:
    """A record's text is its title and its abstract, with one space between.

    Without mentions their offsets go unchecked: PubTator3 lists those of a body that it leaves out.
    """
    record = None
    abstract_is_due = False
    for place, line in source.lines():
        line = line.rstrip("\n")
        if not line.strip():
            continue
        text_line = TEXT_LINE.fullmatch(line)
        if text_line and text_line[2].lower() == "t":
            if record:
                yield record
            record = Record(text_line[1], text_line[3], title_end=len(text_line[3]), place=place)
            abstract_is_due = True
            continue
        if record is None:
            raise InputError(f'{place}: expected a title line, "ID|t|title", not "{line[:40]}"')
        if text_line:
            if not abstract_is_due or text_line[1] != record.id:
                raise InputError(
                    f'{place}: an abstract must follow its title; add a line "{text_line[1]}|t|"'
                )
            record.text += f" {text_line[3]}" if text_line[3] else ""
        elif not (cells := _mention_cells(line, record, place)):
            record.left_out["relations"] += 1
        elif with_mentions:
            record.mentions.append(_read_mention(cells, record, place))
        abstract_is_due = False
    if record:
        yield record


def _mention_cells(line: str, record: Record, place: str) -> list[str] | None:
    """The cells of an annotation, or None if it states a relation between two concepts."""
    cells = [cell.strip() for cell in line.split("\t")]
    filled = [cell for cell in cells if cell and cell not in _NOVELTY]
    is_relation = len(filled) == 4 and cells[1].replace("_", "").isalpha()
    is_mention = len(cells) >= 5 and cells[1].isdecimal() and cells[2].isdecimal() and cells[4]
    if not is_mention and not is_relation:
        raise InputError(
            f'{place}: cannot read "{line[:60]}"; a mention is ID, start, end, text, type and '
            "concept, separated by tabs, with whole numbers for start and end"
        )
    if cells[0] != record.id.strip():
        raise InputError(
            f"{place}: an annotation of document {cells[0]} stands under document {record.id}; "
            "move it below its own title and abstract"
        )
    return cells if is_mention else None


def _read_mention(cells: list[str], record: Record, place: str) -> Mention:
    start, end, text = int(cells[1]), int(cells[2]), cells[3]
    if not start < end <= len(record.text):
        remedy = "correct the offsets"
        if start > len(record.text):
            remedy += ", or if this is PubTator3's export of a full text, take its BioC export"
        raise InputError(
            f'{place}: the mention "{text}" is at {start}-{end}, which is no range in a text of '
            f"{len(record.text)} characters; {remedy}"
        )
    found = record.text[start:end]
    if _without_quotes(found) != _without_quotes(text):
        remedy = "count offsets in characters from the start of the title"
        if record.text[: record.title_end][-1:].isspace():
            remedy = f"the title ends in white space: remove it, or {remedy}"
        raise InputError(
            f'{place}: the mention "{text}" does not match the text at {start}-{end} ("{found}"); '
            f"{remedy}"
        )
    return Mention(start, end, cells[4], split_ids(cells[5] if len(cells) > 5 else ""))


def _without_quotes(text: str) -> list[str]:
    """Corpora blank the double quotes in their mention column, and not in the text."""
    return text.replace('"', " ").split()


def write_pubtator(records: Iterable[Record], out: BinaryIO) -> None:
    for record in records:
        record.leave_out_headings()
        out.write("".join(_lines(record)).encode())
        out.flush()


def _lines(record: Record) -> Iterator[str]:
    """Tabs and line breaks become spaces, so offsets hold."""
    if not record.id.strip() or "|" in record.id or _LINE_BREAKS.search(record.id):
        raise InputError(
            f'{record.place}: PubTator cannot hold the id "{record.id}", which is empty or has a '
            '"|", a tab or a line break; change the id, or write JSON Lines'
        )
    text = _LINE_BREAKS.sub(" ", record.text)
    title_end = len(text) if record.title_end is None else record.title_end
    yield f"{record.id}|t|{text[:title_end]}\n{record.id}|a|{text[title_end + 1 :]}\n"
    for m in record.mentions:
        label, ids = _LINE_BREAKS.sub(" ", m.label), record.joined_ids(m, "|", "PubTator")
        yield f"{record.id}\t{m.start}\t{m.end}\t{text[m.start : m.end]}\t{label}\t{ids}\n"
    yield "\n"

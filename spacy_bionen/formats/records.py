"""A document and its mentions by character offsets: what every format reads and writes."""

from bisect import bisect_right
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import groupby
from operator import attrgetter, itemgetter

from ..errors import InputError
from ..ids import split_ids, to_curie

BETWEEN_PASSAGES = "\n\n"

# Its start, its end and its name.
Section = tuple[int, int, str]


@dataclass
class Mention:
    start: int
    end: int
    label: str
    # Empty for a mention with no concept.
    ids: tuple[str, ...] = ()
    # What a linker adds: the first concept's name, its confidence, and the ids that it ranked.
    name: str | None = None
    score: float | None = None
    candidates: tuple[str, ...] = ()
    candidate_scores: tuple[float, ...] = ()
    # Those of a composite's other concepts.
    further_names: tuple[str | None, ...] = ()
    # From a format that names it and has no passages.
    section: str | None = field(default=None, compare=False)

    def name_of(self, place: int) -> str | None:
        """That of `ids[place]`."""
        names = (self.name, *self.further_names)
        return names[place] if place < len(names) else None


@dataclass
class Heading:
    """A concept that the whole document is indexed with."""

    id: str
    name: str | None = None
    score: float | None = None


@dataclass
class Passage:
    start: int
    end: int
    # BioC's name for what is known of it, such as its type and section.
    infons: dict[str, str] = field(default_factory=dict)
    # What to add to an offset in the record to get that of the file, whose passages may overlap.
    shift: int = 0

    @property
    def section(self) -> str:
        """PMC's files give a `section_type`, and those of abstracts only a `type`."""
        named = (self.infons.get(key) for key in ("section_type", "section", "type"))
        name = next(filter(None, named), "").strip().upper()
        return "TITLE" if name == "FRONT" else name


@dataclass
class Record:
    id: str
    text: str
    mentions: list[Mention] = field(default_factory=list)
    # Where the title ends, if the format has one. White space follows it.
    title_end: int | None = None
    # In their order, with white space between. Empty if the format has none.
    passages: list[Passage] = field(default_factory=list)
    infons: dict[str, str] = field(default_factory=dict)
    # The file and line, for messages.
    place: str = field(default="", compare=False)
    # What the file holds of annotations and a record does not, by kind.
    left_out: Counter[str] = field(default_factory=Counter, compare=False)
    # None if nobody has indexed the document.
    headings: list[Heading] | None = None

    def text_of(self, mention: Mention) -> str:
        return self.text[mention.start : mention.end]

    def sections(self) -> list[Section]:
        if len(self.passages) > 1:
            return [(p.start, p.end, p.section) for p in self.passages if p.section]
        if self.title_end is None or self.title_end + 1 >= len(self.text):
            return []
        return [(0, self.title_end, "TITLE"), (self.title_end + 1, len(self.text), "ABSTRACT")]

    def leave_out_headings(self) -> None:
        """For the formats that have no place for them."""
        self.left_out["MeSH headings"] += len(self.headings or [])

    def joined_ids(self, mention: Mention, separator: str, format_name: str) -> str:
        """For the formats that have one field for them."""
        cell = separator.join(mention.ids) or "-"
        if split_ids(cell) != tuple(map(to_curie, mention.ids)) or not cell.isprintable():
            raise InputError(
                f"{self.place}: {format_name} cannot hold the ids {list(mention.ids)}, which would "
                "be read back as others; write JSON Lines"
            )
        return cell


@dataclass(frozen=True)
class Fields:
    """Where a row or an object has its document. Several texts are joined by a space."""

    texts: tuple[str, ...] = ("text",)
    # By default "id", or else the record's number.
    id: str | None = None
    headings: str = "mesh_index"


def titled(record_id: str, parts: Iterable[str], place: str) -> Record:
    """The first part is the title, if others follow."""
    title, *rest = parts
    text = " ".join([title, *filter(None, rest)])
    return Record(record_id, text, title_end=len(title) if rest else None, place=place)


def section_at(sections: Sequence[Section], offset: int) -> str | None:
    at = bisect_right(sections, offset, key=itemgetter(0)) - 1
    return sections[at][2] if at >= 0 and offset < sections[at][1] else None


def whole_articles(records: Iterable[Record]) -> Iterator[Record]:
    """Records that follow each other under one id become the passages of one."""
    for _, group in groupby(records, attrgetter("id")):
        first, *rest = parts = list(group)
        if not rest:
            yield first
            continue
        whole = Record(first.id, BETWEEN_PASSAGES.join(p.text for p in parts), place=first.place)
        at = 0
        for part in parts:
            whole.passages.append(Passage(at, at + len(part.text)))
            whole.mentions += [
                replace(m, start=m.start + at, end=m.end + at) for m in part.mentions
            ]
            if part.headings is not None:
                whole.headings = [*(whole.headings or []), *part.headings]
            at += len(part.text) + len(BETWEEN_PASSAGES)
        yield whole

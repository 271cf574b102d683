"""A document and its mentions by character offsets: what every format reads and writes."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field

from ..errors import InputError
from ..ids import split_ids, to_curie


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

    def name_of(self, place: int) -> str | None:
        """That of `ids[place]`."""
        names = (self.name, *self.further_names)
        return names[place] if place < len(names) else None


@dataclass
class Passage:
    start: int
    end: int
    # BioC's name for what is known of it, such as its type and section.
    infons: dict[str, str] = field(default_factory=dict)
    # What to add to an offset in the record to get that of the file, whose passages may overlap.
    shift: int = 0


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

    def text_of(self, mention: Mention) -> str:
        return self.text[mention.start : mention.end]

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


def titled(record_id: str, parts: Iterable[str], place: str) -> Record:
    """The first part is the title, if others follow."""
    title, *rest = parts
    text = " ".join([title, *filter(None, rest)])
    return Record(record_id, text, title_end=len(title) if rest else None, place=place)

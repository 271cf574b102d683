"""A document and its mentions by character offsets: what every format reads and writes."""

from dataclasses import dataclass, field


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


@dataclass
class Record:
    id: str
    text: str
    mentions: list[Mention] = field(default_factory=list)
    # Where the title ends, if the format has one.
    title_end: int | None = None
    # The file and line, for messages.
    place: str = field(default="", compare=False)

    def text_of(self, mention: Mention) -> str:
        return self.text[mention.start : mention.end]

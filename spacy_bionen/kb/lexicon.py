"""The plain list of names that the papers' linkers search and learn from."""

import gzip
import json
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace

import srsly

from ..errors import InputError
from .concepts import ConceptTable
from .vocabulary import Entry, Source

LEXICON_FORMAT = 1

Ids = tuple[str, ...]
# A training mention's label, text and ids.
Taught = tuple[str, str, Ids]


@dataclass
class Lexicon:
    cui_to_entity: ConceptTable
    # Each label's are together: the vocabulary's, and then those that only the corpus has.
    names: list[str]
    # For each label, the rows at which those two parts start and the second ends.
    parts: dict[str, list[int]]
    # What each name stands for, as places in `answers`: the corpus's choices by frequency, then
    # the vocabulary's. The first answer is "no concept".
    meanings: list[list[int]]
    listed_meanings: list[list[int]]
    answers: list[list[str]]

    @classmethod
    def build(
        cls, entries: Iterable[Entry], mentions: Iterable[Taught], normalize: Callable[[str], str]
    ) -> "Lexicon":
        """A concept serves the labels that are among its types. A label that is no concept's type
        is served by all."""
        mentions = list(mentions)
        entries = [entry for entry in entries if entry.is_linked]
        by_label = {
            label: [entry for entry in entries if label in entry.concept.types] or entries
            for label in sorted({label for label, _, _ in mentions})
        }
        concepts = {e.concept.concept_id: e.concept for own in by_label.values() for e in own}
        lexicon = cls(ConceptTable.build(concepts.values()), [], {}, [], [], [])
        numbers: dict[Ids, int] = {(): 0}
        for label, own in by_label.items():
            listed = defaultdict(list)
            for entry in own:
                number = numbers.setdefault((entry.concept.concept_id,), len(numbers))
                names = entry.names().values()
                for name in {normalize(text): 0 for text, of in names if of != Source.RELATED}:
                    listed[name].append(number)
            taught: dict[str, Counter[int]] = defaultdict(Counter)
            for _, text, ids in (mention for mention in mentions if mention[0] == label):
                number = numbers.setdefault(lexicon.main_ids(ids), len(numbers))
                taught[normalize(text)][number] += 1
            lexicon._add_part(label, listed, taught)
        return replace(lexicon, answers=list(map(list, numbers)))

    def _add_part(
        self, label: str, listed: dict[str, list[int]], taught: dict[str, Counter[int]]
    ) -> None:
        start = len(self.names)
        for name in listed | taught:
            chosen = [number for number, _ in taught.get(name, Counter()).most_common()]
            self.names.append(name)
            self.listed_meanings.append(listed.get(name, []))
            self.meanings.append(list(dict.fromkeys(chosen + listed.get(name, []))))
        self.parts[label] = [start, start + len(listed), len(self.names)]

    def main_ids(self, ids: Iterable[str]) -> Ids:
        return tuple(sorted(set(map(self.cui_to_entity.main_id, ids))))

    def rows(self, label: str, with_corpus: bool) -> range:
        """The names for a mention; all of them if its label is not known."""
        start, middle, end = self.parts.get(label.upper(), [0, *[len(self.names)] * 2])
        return range(start, end if with_corpus else middle)

    def to_bytes(self) -> bytes:
        lists = {key: value for key, value in vars(self).items() if key != "cui_to_entity"}
        return srsly.msgpack_dumps(
            {
                "format": LEXICON_FORMAT,
                "concepts": self.cui_to_entity.to_bytes(),
                "lists": gzip.compress(json.dumps(lists).encode(), compresslevel=1, mtime=0),
            }
        )

    @classmethod
    def from_bytes(cls, data: bytes) -> "Lexicon":
        saved = srsly.msgpack_loads(data)
        if saved["format"] > LEXICON_FORMAT:
            raise InputError(
                f"The linker's names have format {saved['format']}, and this release reads up to "
                f"{LEXICON_FORMAT}: upgrade spacy-bionen"
            )
        lists = json.loads(gzip.decompress(saved["lists"]))
        return cls(ConceptTable.from_bytes(saved["concepts"]), **lists)

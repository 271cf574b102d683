"""The HTML report: one file, with no script and nothing to fetch."""

import shutil
import tempfile
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache
from itertools import pairwise
from typing import Any, BinaryIO

import jinja2

from ..ids import NIL, page_of
from .records import Mention, Record

N_COLOURS = 6


@dataclass
class Mark:
    mention: Mention
    # What the colour stands for: the label, or a kind of error.
    kind: str
    # For a wrong link, the right one.
    expected: Mention | None = None


@dataclass
class _Tally:
    id: str
    name: str | None = None
    kinds: Counter[str] = field(default_factory=Counter)
    documents: int = 0


def write_report(records: Iterable[Record], out: BinaryIO) -> None:
    marked = ((record, [Mark(m, m.label) for m in record.mentions]) for record in records)
    write_marked(marked, out, "Mentions and their concepts")


def write_marked(
    documents: Iterable[tuple[Record, Sequence[Mark]]], out: BinaryIO, title: str
) -> None:
    """The table of concepts comes first on the page, so the documents wait in a file."""
    page = _page()
    colours = {"CHEMICAL": 0, "DISEASE": 1}
    tallies: dict[str, _Tally] = {}
    kinds: Counter[str] = Counter()
    n_documents = 0
    with tempfile.TemporaryFile() as body:
        for record, marks in documents:
            n_documents += 1
            kinds.update(mark.kind for mark in marks)
            for mark in marks:
                colours.setdefault(mark.kind.upper(), len(colours) % N_COLOURS)
            _count(marks, tallies)
            body.write(page.document(record, _runs(record, marks), colours).encode())
        concepts = sorted(tallies.values(), key=lambda tally: (-tally.kinds.total(), tally.id))
        out.write(page.start(title, n_documents, kinds, concepts, colours).encode())
        body.seek(0)
        shutil.copyfileobj(body, out)
    out.write(page.end().encode())


def _count(marks: Sequence[Mark], tallies: dict[str, _Tally]) -> None:
    seen = set()
    for mark in marks:
        mention = mark.expected or mark.mention
        for place, concept_id in enumerate(mention.ids or [NIL]):
            tally = tallies.setdefault(concept_id, _Tally(concept_id))
            tally.kinds[mark.kind] += 1
            tally.documents += concept_id not in seen
            seen.add(concept_id)
            tally.name = tally.name or mention.name_of(place)


def _runs(record: Record, marks: Sequence[Mark]) -> Iterator[tuple[str, Mark | None, list[Mark]]]:
    """Mentions may overlap, so the text is cut at all their edges. Each run comes with the
    innermost mark over it, and the marks that end with it."""
    starting, ending = defaultdict(list), defaultdict(list)
    for mark in sorted(marks, key=lambda mark: -mark.mention.end):
        starting[mark.mention.start].append(mark)
        ending[mark.mention.end].append(mark)
    over: list[Mark] = []
    for start, end in pairwise(sorted({0, len(record.text), *starting, *ending})):
        over = [mark for mark in over if mark.mention.end > start] + starting[start]
        yield record.text[start:end], over[-1] if over else None, ending[end]


@cache
def _page() -> Any:
    loader = jinja2.PackageLoader("spacy_bionen", "formats")
    environment = jinja2.Environment(
        loader=loader, autoescape=True, trim_blocks=True, lstrip_blocks=True
    )
    return environment.get_template("report.html", globals={"page_of": page_of, "NIL": NIL}).module

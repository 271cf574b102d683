"""The unit of work: a few documents of one input."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from ..errors import InputError
from ..formats import InputFormat, read_records
from ..formats.records import Record

MAX_RECORDS = 32
MAX_CHARACTERS = 50_000


@dataclass
class Input:
    """An input file, and the number of the result into which it goes."""

    path: Path
    input_format: InputFormat | None
    result: int


@dataclass
class Batch:
    result: int
    records: list[Record] = field(default_factory=list)
    # A fault travels as data, so that it costs its own result and not the run.
    fault: str | None = None


def read_batches(source: Input) -> Iterator[Batch]:
    """At least one, so that an empty file gets its result too."""
    batch, characters = Batch(source.result), 0
    try:
        for record in read_records(source.path, source.input_format, with_mentions=False):
            if len(batch.records) == MAX_RECORDS or characters > MAX_CHARACTERS:
                yield batch
                batch, characters = Batch(source.result), 0
            batch.records.append(record)
            characters += len(record.text)
    except InputError as error:
        batch.fault = str(error)
    yield batch

"""The unit of work: a few documents of one input."""

from collections.abc import Generator, Iterator, Sequence
from dataclasses import dataclass, field

from ..errors import InputError
from ..formats import read_records
from ..formats.records import Record
from .inputs import Input

MAX_RECORDS = 32
MAX_CHARACTERS = 50_000


@dataclass
class Batch:
    # Its input's place among those of the job.
    number: int
    records: list[Record] = field(default_factory=list)
    # A fault travels as data, so that it costs its own input and not the run.
    fault: str | None = None


def read_all(inputs: Sequence[Input]) -> Generator[Batch, None, None]:
    for number, given in enumerate(inputs):
        yield from read_batches(number, given)


def read_batches(number: int, given: Input) -> Iterator[Batch]:
    """At least one, so that an empty file gets its result too."""
    batch, characters, how = Batch(number), 0, given.reading
    try:
        for record in read_records(
            given.path, how.input_format, how.with_mentions, how.fields, given.name
        ):
            if len(batch.records) == MAX_RECORDS or characters > MAX_CHARACTERS:
                yield batch
                batch, characters = Batch(number), 0
            batch.records.append(record)
            characters += len(record.text)
    except InputError as error:
        batch.fault = str(error)
    yield batch

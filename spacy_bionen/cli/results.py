"""Where a job's documents go. One input's fault does not cost the results of the others."""

import os
import pickle
import sys
import tempfile
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from contextlib import closing
from itertools import groupby
from operator import attrgetter
from pathlib import Path

from ..errors import InputError
from ..files import replacing
from ..formats import OutputFormat, write_records
from ..formats.records import Record
from ..formats.writing import check_writable, output_format_of
from ..jobs.batches import Batch
from ..jobs.folder import results_to_write
from ..jobs.inputs import Input, Reading, list_inputs
from .options import check_output, open_output
from .progress import Progress
from .running import one_line

Engine = Callable[[Sequence[Input]], Generator[Batch, None, None]]

SPOOLED_IN_MEMORY = 2**24


class Job:
    """Making one checks the paths, so that a refusal comes before any pipeline is loaded."""

    def __init__(
        self,
        paths: Iterable[Path],
        reading: Reading,
        output: str,
        output_format: OutputFormat | None,
    ) -> None:
        self._path = None if output == "-" else Path(output)
        self.inputs = list_inputs(paths, reading, self._path)
        # In a folder, one for each input.
        self._results: list[Path] | None = None
        if _is_folder(output):
            self._format = output_format or OutputFormat.JSONL
            due = results_to_write(self.inputs, Path(output), self._format)
            given = len({given.path for given in self.inputs})
            if done := given - len(due):
                print(f"Skipped {done:,} of {given:,} inputs: done", file=sys.stderr)
            self._results, self.inputs = list(due), list(due.values())
        else:
            check_output(self._path, [given.path for given in self.inputs])
            by_name = OutputFormat.JSONL if self._path is None else None
            self._format = output_format or by_name or output_format_of(Path(output))
        check_writable(self._format)
        self._failures = 0

    def run(self, engine: Engine, summary: Callable[[Progress], str]) -> None:
        if not self.inputs:
            return
        with (
            closing(engine(self.inputs)) as batches,
            closing(Progress(len(self.inputs))) as progress,
        ):
            by_input = groupby(batches, attrgetter("number"))
            inputs = ((number, progress.records(own)) for number, own in by_input)
            if self._results is not None:
                self._write_apart(inputs, self._results, progress)
            elif self._path is None:
                write_records(self._joined(inputs, progress), sys.stdout.buffer, self._format)
            else:
                self._write_together(inputs, self._path, progress)
        print(summary(progress), file=sys.stderr)
        if self._failures:
            sys.exit(self._failed)

    @property
    def _failed(self) -> str:
        return f"{self._failures:,} of {len(self.inputs):,} inputs have no result"

    def _write_apart(
        self,
        inputs: Iterable[tuple[int, Iterator[Record]]],
        results: list[Path],
        progress: Progress,
    ) -> None:
        for number, records in inputs:
            try:
                with open_output(results[number]) as out:
                    write_records(records, out, self._format)
            except InputError as error:
                self._report(error, progress)

    def _write_together(
        self, inputs: Iterable[tuple[int, Iterator[Record]]], path: Path, progress: Progress
    ) -> None:
        """An earlier result gives way only to a complete one."""
        if len(self.inputs) > 1:
            inputs = ((number, _once_whole(records)) for number, records in inputs)
        with replacing(path) as partial:
            with partial.open("wb") as out:
                write_records(self._joined(inputs, progress), out, self._format)
            if self._failures == len(self.inputs):
                sys.exit(self._failed)
            if self._failures and path.is_file():
                aside = _unused(path.with_stem(f"{path.stem}.incomplete"))
                partial.rename(aside)
                sys.exit(f"{self._failed}, so {path} stays as it was. The others are in {aside}")

    def _joined(
        self, inputs: Iterable[tuple[int, Iterator[Record]]], progress: Progress
    ) -> Iterator[Record]:
        for _, records in inputs:
            try:
                yield from records
            except InputError as error:
                self._report(error, progress)

    def _report(self, error: InputError, progress: Progress) -> None:
        if len(self.inputs) == 1:
            raise error
        progress.say(one_line(error))
        self._failures += 1


def _is_folder(output: str) -> bool:
    """An existing one, a name that ends in a slash, or a new name with no suffix."""
    path = Path(output)
    is_new_name = output != "-" and not path.exists() and not path.suffix
    return path.is_dir() or output.endswith(("/", os.sep)) or is_new_name


def _once_whole(records: Iterable[Record]) -> Iterator[Record]:
    """None until the last has come, so that no part of a bad input gets into the result."""
    with tempfile.SpooledTemporaryFile(SPOOLED_IN_MEMORY) as spool:
        count = 0
        for record in records:
            pickle.dump(record, spool)
            count += 1
        spool.seek(0)
        yield from (pickle.load(spool) for _ in range(count))


def _unused(path: Path) -> Path:
    found, number = path, 1
    while found.exists():
        number += 1
        found = path.with_stem(f"{path.stem}-{number}")
    return found

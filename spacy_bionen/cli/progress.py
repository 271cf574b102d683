"""How far a run is, and how fast it goes, on standard error."""

import sys
import time
from collections import Counter
from collections.abc import Iterable, Iterator

from ..bars import progress_bar
from ..errors import InputError
from ..formats.records import Record
from ..jobs.batches import Batch


class Progress:
    def __init__(self, n_inputs: int) -> None:
        self._start = time.monotonic()
        self._n_inputs = n_inputs
        self._documents = 0
        self.left_out: Counter[str] = Counter()
        self._bar = progress_bar("documents")

    def records(self, batches: Iterable[Batch]) -> Iterator[Record]:
        for batch in batches:
            yield from batch.records
            if batch.fault is not None:
                raise InputError(batch.fault)
            if self._n_inputs > 1:
                self._bar.set_description(f"file {batch.number + 1}/{self._n_inputs}", False)
            self._bar.update(len(batch.records))
            self._documents += len(batch.records)
            for record in batch.records:
                self.left_out += record.left_out

    def say(self, message: str) -> None:
        self._bar.write(message, sys.stderr)

    def close(self) -> None:
        self._bar.close()

    def summary(self, verb: str) -> str:
        seconds = max(time.monotonic() - self._start, 1e-3)
        rate = self._documents / seconds
        return f"{verb} {self._documents:,} documents in {seconds:.1f} s, {rate:.1f} documents/s"

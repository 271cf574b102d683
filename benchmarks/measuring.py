"""Running a system on documents, with the libraries' default settings."""

import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path

from spacy_bionen.formats import OutputFormat, read_records, write_records
from spacy_bionen.formats.records import Record


@dataclass
class Run:
    annotated: list[Record]
    cold_start: float
    cpu_seconds: float
    peak_bytes: int


def measure(system: str, records: Iterable[Record]) -> Run:
    with tempfile.TemporaryDirectory() as scratch:
        source, output = _saved(records, Path(scratch))
        launched = time.time()
        figures = json.loads(_python("-m", "benchmarks.child", system, source, output))
        cold_start = figures.pop("started") - launched
        return Run(list(read_records(output)), cold_start, **figures)


def time_command(pipeline: str, records: Iterable[Record], processes: int) -> float:
    """The seconds that `bionen annotate` takes by the clock, from its start to its end."""
    with tempfile.TemporaryDirectory() as scratch:
        source, output = _saved(records, Path(scratch))
        options = ["-o", output, "--model", pipeline, "--processes", processes]
        launched = time.monotonic()
        _python("-c", "from spacy_bionen.cli import main; main()", "annotate", source, *options)
        return time.monotonic() - launched


def _saved(records: Iterable[Record], folder: Path) -> tuple[Path, Path]:
    with (folder / "in.jsonl").open("wb") as out:
        write_records((replace(record, mentions=[]) for record in records), out, OutputFormat.JSONL)
    return folder / "in.jsonl", folder / "out.jsonl"


def _python(*arguments: object) -> str:
    env = {key: value for key, value in os.environ.items() if not key.endswith("_NUM_THREADS")}
    command = [sys.executable, *map(str, arguments)]
    return subprocess.run(command, env=env, stdout=subprocess.PIPE, text=True, check=True).stdout

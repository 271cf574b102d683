"""How a pipeline's costs grow with the number of documents, their length, and the processes."""

from collections.abc import Iterator
from itertools import islice
from statistics import median

from scripts.layout import UNLABELLED, required
from spacy_bionen.cli.running import run
from spacy_bionen.formats import read_records
from spacy_bionen.formats.records import Record

from .measuring import measure, time_command


def main(pipeline: str = "en_bionen_sci_sm", abstracts: int = 10_000, repeats: int = 3) -> None:
    records = list(islice(read_records(required(UNLABELLED)), abstracts))
    turns = [dict(ratios(pipeline, records)) for _ in range(repeats)]
    for name in turns[0]:
        print(f"{pipeline}, {name}: {median(turn[name] for turn in turns):.2f}")


def ratios(pipeline: str, records: list[Record]) -> Iterator[tuple[str, float]]:
    tenth = records[: len(records) // 10]
    few, many = measure(pipeline, tenth), measure(pipeline, records)
    yield f"abstracts per CPU second, of {len(records):,}", len(records) / many.cpu_seconds
    yield "peak memory, GB", many.peak_bytes / 1e9
    yield f"peak memory over that for {len(tenth):,}", many.peak_bytes / few.peak_bytes

    texts = [record.text for record in tenth]
    joined = [Record(str(i), "\n\n".join(texts[i : i + 10])) for i in range(0, len(texts), 10)]
    long = measure(pipeline, joined)
    yield "time per word, ten abstracts joined over single", long.cpu_seconds / few.cpu_seconds

    half = records[: len(records) // 2]
    one, two = (time_command(pipeline, half, processes) for processes in (1, 2))
    yield f"two processes over one, on {len(half):,} with the start", one / two


if __name__ == "__main__":
    run(main)

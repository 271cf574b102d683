"""One measurement, in a process of its own: `SYSTEM INPUT OUTPUT`.

It prints when the first document was linked, the CPU seconds of all the rest, and its peak memory.
"""

import json
import sys
import time
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from pathlib import Path

from spacy_bionen.formats import OutputFormat, read_records, write_records
from spacy_bionen.formats.records import Record

PEER = "scispaCy"
PEER_FOLDER = Path("training/peer")
# After a pipeline's name: with the encoder in torch, not in int8.
UNQUANTIZED = ", unquantized"


def load(system: str) -> Callable[[Iterable[Record]], Iterator[Record]]:
    if system == PEER:
        from . import peer

        return peer.load(PEER_FOLDER)
    import spacy

    from spacy_bionen.pipeline.running import annotate

    config = {"components.transformer.model.quantize": False} if UNQUANTIZED in system else {}
    # scispaCy does no indexing.
    nlp = spacy.load(system.removesuffix(UNQUANTIZED), config=config, exclude=["bionen_indexer"])
    return lambda records: annotate(nlp, records)


def peak_bytes() -> int:
    """Linux's own mark: `ru_maxrss` would start from that of the parent."""
    fields = dict(line.split(":", 1) for line in Path("/proc/self/status").read_text().splitlines())
    return 1024 * int(fields["VmHWM"].split()[0])


def main(system: str, source: str, output: str) -> None:
    annotate = load(system)
    first = next(read_records(Path(source)))
    list(annotate([replace(first, text=first.text[:1500])]))
    started = time.time()
    before = time.process_time()
    with Path(output).open("wb") as out:
        write_records(annotate(read_records(Path(source))), out, OutputFormat.JSONL)
    seconds = time.process_time() - before
    print(json.dumps({"started": started, "cpu_seconds": seconds, "peak_bytes": peak_bytes()}))


if __name__ == "__main__":
    main(*sys.argv[1:])

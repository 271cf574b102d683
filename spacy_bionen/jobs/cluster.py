"""The engine of many machines, on Ray Data.

Tasks read, actors annotate, and only the caller writes. Ray runs a lost task again and hands on
each of its blocks once, so a worker's death neither loses nor repeats a document.
"""

import logging
import os
import pickle
from collections.abc import Generator, Iterator, Sequence
from dataclasses import replace
from typing import Any
from unittest.mock import patch

from ..errors import InputError
from ..parsing.source import STANDARD_INPUT
from .batches import Batch, read_batches
from .inputs import Input
from .worker import Pipeline, Worker

# A block is what one actor takes at a time, so even one input is shared among them all.
BLOCK_BYTES = 2**15
ACTORS_PER_READER = 32
# A Ray of our own stays on the loopback address. It reports no usage, and since it would still ask
# the clouds' metadata services where it runs, it gets a proxy that no request can use.
OFFLINE = {
    "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",
    "RAY_USAGE_STATS_ENABLED": "0",
    "http_proxy": "http://:0",
    "no_proxy": "",
}


def annotate_on_ray(
    inputs: Sequence[Input], pipeline: Pipeline, actors: int | None, address: str | None
) -> Generator[Batch, None, None]:
    """With no address it starts a Ray of its own. By default each CPU gets an actor."""
    if any(given.path == STANDARD_INPUT for given in inputs):
        raise InputError("Ray's workers cannot read standard input: give files")
    with patch.dict(os.environ, {} if address else OFFLINE):
        ray = _connect(address, actors)
    try:
        context = ray.data.DataContext.get_current()
        context.execution_options.preserve_order = True
        context.target_max_block_size = BLOCK_BYTES
        context.enable_progress_bars = context.print_on_execution_start = False
        actors = actors or max(1, int(ray.cluster_resources().get("CPU", 0)))
        # The workers of a cluster start in another folder.
        inputs = [replace(given, path=given.path.absolute()) for given in inputs]
        rows = list(map(_packed, enumerate(inputs)))
        readers = ray.data.TaskPoolStrategy(size=1 + actors // ACTORS_PER_READER)
        annotated = (
            ray.data.from_items(rows)
            .flat_map(_read, compute=readers, num_cpus=0)
            .map(
                Annotator,
                fn_constructor_args=[pipeline.absolute()],
                compute=ray.data.ActorPoolStrategy(size=actors),
                num_cpus=1,
            )
        )
        yield from map(_unpacked, annotated.iter_rows())
    finally:
        ray.shutdown()


class Annotator:
    def __init__(self, pipeline: Pipeline) -> None:
        self._worker: Worker | str
        try:
            self._worker = Worker(pipeline)
        except InputError as error:
            self._worker = str(error)

    def __call__(self, row: dict[str, bytes]) -> dict[str, bytes]:
        batch = _unpacked(row)
        if isinstance(self._worker, str):
            return _packed(Batch(batch.number, fault=self._worker))
        return _packed(self._worker(batch))


def _connect(address: str | None, cpus: int | None) -> Any:
    try:
        import ray
        import ray.data
    except ImportError as error:
        raise InputError("--engine ray needs Ray: pip install 'spacy-bionen[ray]'") from error
    own: dict = {} if address else {"include_dashboard": False, "num_cpus": cpus}
    # Standard output may carry the results.
    ray.init(address or "local", log_to_driver=False, logging_level=logging.ERROR, **own)
    logging.getLogger("ray.data").setLevel(logging.ERROR)
    return ray


def _read(row: dict[str, bytes]) -> Iterator[dict[str, bytes]]:
    return map(_packed, read_batches(*_unpacked(row)))


def _packed(item: tuple[int, Input] | Batch) -> dict[str, bytes]:
    return {"item": pickle.dumps(item)}


def _unpacked(row: dict[str, bytes]) -> Any:
    return pickle.loads(row["item"])

"""The engine of one machine."""

import multiprocessing
import os
import signal
import threading
from collections import deque
from collections.abc import Generator, Iterable, Sequence
from concurrent.futures import Future, ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from functools import cache, partial

from .batches import Batch, read_all
from .inputs import Input
from .worker import Pipeline, Worker

BATCHES_AHEAD_PER_PROCESS = 4


def annotate_locally(
    inputs: Sequence[Input], pipeline: Pipeline, processes: int
) -> Generator[Batch, None, None]:
    batches = read_all(inputs)
    if processes == 1:
        # Loaded for the first document, so that a file that cannot be read is refused at once.
        worker = cache(partial(Worker, pipeline))
        yield from (
            batch if batch.fault and not batch.records else worker()(batch) for batch in batches
        )
        return
    try:
        yield from _in_processes(batches, pipeline, processes)
    except BrokenProcessPool as error:
        raise ChildProcessError(
            "A worker process died, perhaps for lack of memory: run again with fewer --processes"
        ) from error


def _in_processes(
    batches: Iterable[Batch], pipeline: Pipeline, processes: int
) -> Generator[Batch, None, None]:
    """Unlike `nlp.pipe(n_process=...)`, this sends no `Doc`, and notices a dead worker."""
    pool = ProcessPoolExecutor(processes, multiprocessing.get_context("spawn"), _serve_parent)
    pending: deque[Future[Batch]] = deque()
    try:
        for batch in batches:
            pending.append(pool.submit(_annotate, pipeline, batch))
            if len(pending) >= BATCHES_AHEAD_PER_PROCESS * processes:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
    finally:
        pool.shutdown(cancel_futures=True)


def _serve_parent() -> None:
    """The parent handles Ctrl-C. If it is killed, the worker would wait for work for ever."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_exit_with_parent, daemon=True).start()


def _exit_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


_worker = cache(Worker)


def _annotate(pipeline: Pipeline, batch: Batch) -> Batch:
    return _worker(pipeline)(batch)

"""One thread for each process: a document's arrays are too small to share out."""

import os
from collections.abc import Iterator
from contextlib import contextmanager

import faiss
import torch


@contextmanager
def one_thread() -> Iterator[None]:
    """Further threads would spin between the many small calls, and burn their cores."""
    before = torch.get_num_threads(), faiss.omp_get_max_threads()
    _set_threads(1, 1)
    try:
        yield
    finally:
        _set_threads(*before)


def use_one_thread_after_fork() -> None:
    """Or `nlp.pipe(n_process=2)` hangs: OpenMP's threads do not survive a fork."""
    if hasattr(os, "register_at_fork"):
        os.register_at_fork(after_in_child=lambda: _set_threads(1, 1))


def _set_threads(of_torch: int, of_faiss: int) -> None:
    if torch.get_num_threads() != of_torch:
        torch.set_num_threads(of_torch)
    faiss.omp_set_num_threads(of_faiss)

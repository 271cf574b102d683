"""Keeps `nlp.pipe(n_process=2)` from hanging: OpenMP's threads do not survive a fork."""

import os

import faiss
import torch


def _use_one_thread() -> None:
    torch.set_num_threads(1)
    faiss.omp_set_num_threads(1)


def use_one_thread_after_fork() -> None:
    if hasattr(os, "register_at_fork"):
        os.register_at_fork(after_in_child=_use_one_thread)

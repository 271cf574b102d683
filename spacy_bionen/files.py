"""Writing files and folders that are whole or absent."""

import os
import shutil
from collections.abc import Container, Iterator
from contextlib import contextmanager
from pathlib import Path


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Give a path to write to, which takes the place of `path` only if the block succeeds."""
    if path.is_char_device() or path.is_fifo():
        yield path
        return
    path = path.resolve()
    partial = _beside(path, "part")
    try:
        yield partial
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


@contextmanager
def replacing_folder(path: Path) -> Iterator[Path]:
    """The same for a folder, whose files must not be a mixture of old and new."""
    path = path.resolve()
    partial, old = _beside(path, "part"), _beside(path, "old")
    try:
        partial.mkdir()
        yield partial
        if path.exists():
            path.rename(old)
        partial.rename(path)
    finally:
        if old.exists() and not path.exists():
            old.rename(path)
        for folder in (partial, old):
            shutil.rmtree(folder, ignore_errors=True)


def _beside(path: Path, suffix: str) -> Path:
    path.parent.mkdir(parents=True, exist_ok=True)
    return path.with_name(f".{path.name}.{os.getpid()}.{suffix}")


def remove_partial_files(folder: Path, names: Container[str]) -> None:
    """What `replacing` left of these files when its process was killed."""
    for partial in folder.glob(".*.*.part"):
        if partial.name[1:].rsplit(".", 2)[0] in names:
            partial.unlink(missing_ok=True)

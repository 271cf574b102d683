"""Reading lines with their place, and writing files that are whole or absent."""

import gzip
import json
import os
import re
import zlib
from collections.abc import Container, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from .errors import InputError

# Undecodable bytes arrive as surrogates, so that the error can name their line. NUL is valid
# UTF-8, but in text it means UTF-16 or a binary file.
_NOT_TEXT = re.compile("[\x00\udc80-\udcff]")


def read_lines(path: Path) -> Iterator[tuple[str, str]]:
    """Yield `(place, line)` for each line of a UTF-8 file, gzipped if its name ends in .gz."""
    opener = gzip.open if path.suffix.lower() == ".gz" else open
    try:
        with opener(path, "rt", encoding="utf-8-sig", errors="surrogateescape") as lines:
            for number, line in enumerate(lines, 1):
                place = f"{path}, line {number}"
                if _NOT_TEXT.search(line):
                    raise InputError(
                        f"{place}: this is not UTF-8 text, or holds a NUL; save it as UTF-8"
                    )
                yield place, line
    except (OSError, EOFError, zlib.error) as error:
        cause = getattr(error, "strerror", None) or error
        raise InputError(f"{path}: cannot be read: {cause}") from error


def read_json_lines(path: Path) -> Iterator[tuple[str, dict[str, Any]]]:
    for place, line in read_lines(path):
        if not line.strip():
            continue
        try:
            record = json.loads(line)
        except (ValueError, RecursionError) as error:
            cause = getattr(error, "msg", error)
            raise InputError(f"{place}: not JSON ({cause}); write one object a line") from error
        if not isinstance(record, dict):
            raise InputError(f"{place}: not a JSON object; write one object a line")
        yield place, record


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Give a path to write to, which takes the place of `path` only if the block succeeds."""
    if path.is_char_device() or path.is_fifo():
        yield path
        return
    path = path.resolve()
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{path.name}.{os.getpid()}.part")
    try:
        yield partial
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def remove_partial_files(folder: Path, names: Container[str]) -> None:
    """What `replacing` left of these files when its process was killed."""
    for partial in folder.glob(".*.*.part"):
        if partial.name[1:].rsplit(".", 2)[0] in names:
            partial.unlink(missing_ok=True)

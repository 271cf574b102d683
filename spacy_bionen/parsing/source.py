"""An open input: a file or standard input, plain or gzipped."""

import gzip
import io
import re
import sys
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

from ..errors import InputError

STANDARD_INPUT = Path("-")
# Of one line, or of one record with its markup. It bounds the memory that any file can take.
MAX_RECORD_SIZE = 64_000_000
MAX_DEPTH = 256
CHUNK = 2**16

# Undecodable bytes arrive as surrogates, so that the error can name their line. NUL is valid
# UTF-8, but in text it means UTF-16 or a binary file.
_NOT_TEXT = re.compile("[\x00\udc80-\udcff]")


class Source:
    def __init__(self, path: Path, stream: io.BufferedReader) -> None:
        self.name = name_of(path)
        self.stem = "stdin" if path == STANDARD_INPUT else unzipped(path).stem
        self.suffix = unzipped(path).suffix.lower()
        self.stream = stream
        self.line = 0
        self.ends_line = True

    @property
    def place(self) -> str:
        return f"{self.name}, line {self.line}" if self.line else self.name

    def head(self) -> str:
        """The start, to tell the format by. It stays to be read."""
        return self.stream.peek(CHUNK).decode("utf-8-sig", "replace")

    def pieces(self, size: int) -> Iterator[str]:
        """The lines of UTF-8 text, in pieces if they are longer than `size`."""
        text = io.TextIOWrapper(self.stream, "utf-8-sig", "surrogateescape")
        while piece := text.readline(size):
            self.line += self.ends_line
            if _NOT_TEXT.search(piece):
                raise InputError(
                    f"{self.place}: this is not UTF-8 text, or holds a NUL; save it as UTF-8"
                )
            self.ends_line = piece.endswith("\n")
            yield piece

    def lines(self) -> Iterator[tuple[str, str]]:
        for line in self.pieces(MAX_RECORD_SIZE + 1):
            check_size(len(line), self.place)
            yield self.place, line


@contextmanager
def open_source(path: Path) -> Iterator[Source]:
    source = None
    try:
        with ExitStack() as stack:
            file: Any = sys.stdin.buffer if path == STANDARD_INPUT else path.open("rb")
            # A buffer over a buffer: even from a pipe, its first read is a whole chunk.
            stream = stack.enter_context(io.BufferedReader(file, CHUNK))
            # By content, since a pipe has no name and browsers unzip without renaming.
            if stream.peek(2).startswith(b"\x1f\x8b"):
                unzipping: Any = gzip.open(stream)  # noqa: SIM115
                stream = stack.enter_context(io.BufferedReader(unzipping, CHUNK))
            source = Source(path, stream)
            yield source
    except (OSError, EOFError, zlib.error) as error:
        cause = getattr(error, "strerror", None) or error
        place = source.place if source else name_of(path)
        raise InputError(f"{place}: cannot be read: {cause}") from error


def read_lines(path: Path) -> Iterator[tuple[str, str]]:
    """Yield `(place, line)` for each line of a UTF-8 file."""
    with open_source(path) as source:
        yield from source.lines()


def check_size(size: int, place: str) -> None:
    if size > MAX_RECORD_SIZE:
        raise InputError(
            f"{place}: one line or record passes the limit of {MAX_RECORD_SIZE:,} characters; "
            "split it"
        )


def too_deep(place: str) -> InputError:
    return InputError(f"{place}: nested deeper than the limit of {MAX_DEPTH} levels")


def name_of(path: Path) -> str:
    return "standard input" if path == STANDARD_INPUT else str(path)


def unzipped(path: Path) -> Path:
    return path.with_suffix("") if path.suffix.lower() == ".gz" else path


def field_key(name: str) -> str:
    """What "Concept ID" and "concept_id" have in common."""
    return re.sub(r"[\W_]+", "", name.casefold()) or name.strip()

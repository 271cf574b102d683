"""CSV and TSV as spreadsheets save them: any separator, and perhaps a title above the header."""

import csv
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import chain, islice

from ..errors import InputError
from .source import MAX_RECORD_SIZE, Source, field_key

SEPARATORS = "\t,;|"
# CTD's header follows some thirty lines of comments.
MAX_LINES_ABOVE_HEADER = 100

# A table of one column has none, and its cells may hold any of the others.
_NO_SEPARATOR = "\0"
_QUOTED = re.compile(r'"(?:[^"]|"")*+"')
_STILL_OPEN = re.compile(r'"(?:[^"]|"")*+')
_COMMENT = re.compile(r'[\t,;"]*#')

Lines = Iterator[tuple[str, str]]


@dataclass
class Table:
    place: str
    header: list[str]
    # With their places, as wide as the header, and without the empty ones.
    rows: Iterator[tuple[str, list[str]]]

    def column(self, *names: str) -> int | None:
        """That of the first of these names that the header has, in any spelling."""
        keys = list(map(field_key, self.header))
        for name in names:
            if keys.count(field_key(name)) > 1:
                raise InputError(f'{self.place}: two columns are named "{name}"; rename one')
            if field_key(name) in keys:
                return keys.index(field_key(name))
        return None


def read_table(
    source: Source,
    is_header: Callable[[set[str]], bool],
    remedy: str,
    header_for: Callable[[list[str]], list[str] | None] = lambda cells: None,
) -> Table:
    """`is_header` judges a line by its cells' `field_key`s. If no line is one, `header_for` may
    give one that suits the first row."""
    csv.field_size_limit(max(csv.field_size_limit(), MAX_RECORD_SIZE))
    lines = source.lines()
    top = []
    for place, line in islice(lines, MAX_LINES_ABOVE_HEADER):
        top.append((place, line))
        for separator, cells in _readings(line):
            if is_header(set(map(field_key, cells))):
                rows = lines
                if any(cell.startswith("# ") for cell in cells):
                    rows = (pair for pair in lines if not _COMMENT.match(pair[1]))
                header = [cell.removeprefix("# ") for cell in cells]
                return Table(place, header, _rows(rows, separator, header))
    filled = [(place, line) for place, line in top if line.strip(SEPARATORS + ' "\n')]
    if not filled:
        raise InputError(f"{source.name}: is empty; {remedy}")
    place, first = filled[0]
    for separator, cells in _readings(first):
        if implied := header_for(cells):
            return Table(place, implied, _rows(chain(top, lines), separator, implied))
    raise InputError(f'{place}: found no header from "{first.strip()[:100]}" on; {remedy}')


def _readings(line: str) -> list[tuple[str, list[str]]]:
    """By each separator, those that give the most cells first."""
    readings = []
    for separator in SEPARATORS:
        cells = next(csv.reader([line.rstrip("\n")], delimiter=separator, skipinitialspace=True))
        readings.append((separator if len(cells) > 1 else _NO_SEPARATOR, [*map(str.strip, cells)]))
    return sorted(readings, key=lambda reading: -len(reading[1]))


def _rows(lines: Lines, separator: str, header: list[str]) -> Iterator[tuple[str, list[str]]]:
    width = len(header)
    for place, line in lines:
        cells = line.rstrip("\n").split(separator)
        if '"' in line and not (separator in "\t\0" and _has_plain_quotes(cells, width)):
            following = chain([line], (later for _, later in lines))
            reader = csv.reader(following, delimiter=separator, skipinitialspace=True, strict=True)
            try:
                cells = next(reader)
            except csv.Error as error:
                raise InputError(
                    f"{place}: a quoted cell is cut short, or holds a quote that is not doubled "
                    f"({error})"
                ) from error
        cells = [cell.strip() for cell in cells]
        if any(cells[width:]):
            raise InputError(
                f"{place}: {len(cells)} cells under a header of {width}; put a cell that holds "
                f"{separator!r} in double quotes"
            )
        if len(cells) == 1 < sum(map(bool, header)) and cells[0]:
            raise InputError(
                f'{place}: "{cells[0][:40]}" is no row of {width} cells; the file is cut short, or '
                "has a note that must go"
            )
        if any(cells) and cells != header:
            yield place, (cells + [""] * width)[:width]


def _has_plain_quotes(cells: list[str], width: int) -> bool:
    """Most programs write TSV without quoting, so a cell may be `"Mad cow" disease`."""
    is_loose = [cell.startswith('"') and not _QUOTED.fullmatch(cell.strip()) for cell in cells]
    is_loose[-1] &= not _STILL_OPEN.fullmatch(cells[-1])
    return len(cells) == width and any(is_loose)

"""The files of a job, from the files and folders that the user names."""

import os
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from ..errors import InputError
from ..formats import InputFormat
from ..formats.records import Fields
from ..parsing.source import STANDARD_INPUT, unzipped


@dataclass(frozen=True)
class Reading:
    input_format: InputFormat | None = None
    fields: Fields = Fields()
    with_mentions: bool = False


@dataclass(frozen=True)
class Input:
    path: Path
    # With no suffix, and below the folder in which it was found: that of its result in a folder,
    # and its id if it is one document.
    name: str
    reading: Reading


def list_inputs(paths: Iterable[Path], reading: Reading, output: Path | None) -> list[Input]:
    inputs = []
    for path in paths:
        if path == STANDARD_INPUT:
            inputs.append(Input(path, "stdin", reading))
        elif path.is_dir():
            files = list(_files_below(path, output))
            if not files:
                raise InputError(f"{path}: the folder holds no file")
            inputs += [Input(file, _name(file.relative_to(path)), reading) for file in files]
        elif path.exists():
            inputs.append(Input(path, _name(Path(path.name)), reading))
        else:
            raise InputError(f"{path}: no such file")
    if sum(given.path == STANDARD_INPUT for given in inputs) > 1:
        raise InputError('Standard input can be read only once: give "-" once')
    return inputs


def _files_below(folder: Path, output: Path | None) -> Iterator[Path]:
    """In the order of their names, without hidden ones and a folder of results."""
    for path in sorted(folder.iterdir()):
        if path.name.startswith(".") or path.name in ("__MACOSX", "Thumbs.db", "desktop.ini"):
            continue
        if not path.is_dir():
            yield path
        elif not _leads_back(path) and not (output and path.resolve() == output.resolve()):
            yield from _files_below(path, output)


def _leads_back(folder: Path) -> bool:
    return folder.is_symlink() and any(map(folder.samefile, folder.absolute().parents))


def _name(relative: Path) -> str:
    name = unzipped(relative).with_suffix("").as_posix()
    # A file's name need not be UTF-8, and an id must be.
    return os.fsencode(name).decode(errors="replace")

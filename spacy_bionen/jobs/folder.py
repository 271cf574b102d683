"""An output folder: a result for each input, so that a rerun can skip what is done."""

from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

from ..errors import InputError
from ..files import remove_partial_files
from ..formats import OutputFormat
from ..parsing.source import STANDARD_INPUT
from .inputs import Input


def results_to_write(
    inputs: Sequence[Input], folder: Path, output_format: OutputFormat
) -> dict[Path, Input]:
    """The inputs by their results, less those whose result is there and no older than they are."""
    if folder.exists() and not folder.is_dir():
        raise InputError(f"{folder}: is a file; give a folder, or a file's name with its suffix")
    taken = {given.path.resolve() for given in inputs}
    # By name in lower case, which is all that some file systems tell apart.
    owners: dict[str, Path] = {}
    due = {}
    for given in inputs:
        path, result = given.path, folder / f"{given.name}{output_format.suffix}"
        if result.resolve() in taken:
            raise InputError(f"{result}: is an input too; write to another folder")
        if (owner := owners.setdefault(given.name.lower(), path)).resolve() != path.resolve():
            raise InputError(
                f"{owner} and {path} would both be written to {result}: rename one, or give "
                "each its own run and folder"
            )
        is_comparable = path != STANDARD_INPUT and path.exists() and result.is_file()
        if not is_comparable or result.stat().st_mtime_ns < path.stat().st_mtime_ns:
            due[result] = given
    names = defaultdict(set)
    for result in due:
        names[result.parent].add(result.name)
    for parent, own in names.items():
        remove_partial_files(parent, own)
    return due

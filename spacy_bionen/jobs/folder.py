"""An output folder: a result for each input, so that a rerun can skip what is done."""

from collections.abc import Sequence
from pathlib import Path

from ..errors import InputError
from ..files import remove_partial_files
from ..formats import OutputFormat, unzipped


def results_to_write(
    inputs: Sequence[Path], folder: Path, output_format: OutputFormat
) -> dict[Path, Path]:
    """The inputs by their results, less those whose result is there and no older than they are."""
    if folder.exists() and not folder.is_dir():
        raise InputError(f"{folder}: is a file; give a folder, or a file's name with its suffix")
    taken = {path.resolve() for path in inputs}
    # By name in lower case, which is all that some file systems tell apart.
    owners: dict[str, Path] = {}
    due = {}
    for path in inputs:
        result = folder / f"{unzipped(path).stem}.{output_format}"
        if result.resolve() in taken:
            raise InputError(f"{result}: is an input too; write to another folder")
        if not (owner := owners.setdefault(result.name.lower(), path)).samefile(path):
            raise InputError(
                f"{owner} and {path} would both be written to {result}: rename one, or give "
                "each its own run and folder"
            )
        if not result.is_file() or result.stat().st_mtime_ns < path.stat().st_mtime_ns:
            due[result] = path
    remove_partial_files(folder, {result.name for result in due})
    return due

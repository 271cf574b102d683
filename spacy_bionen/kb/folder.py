"""The files of a knowledge base."""

from pathlib import Path

from ..errors import InputError

META = "meta.json"
PARTS = ("concepts.jsonl.gz", "names.npz", "ngrams.npz", "vectors.faiss")


def check_replaceable(path: Path) -> None:
    """Saving replaces the whole folder, so it must hold nothing else."""
    if not path.exists():
        return
    if not path.is_dir():
        raise InputError(f"{path}: is a file; a knowledge base needs a folder")
    others = [file.name for file in path.iterdir() if file.name not in (META, *PARTS, ".DS_Store")]
    if others:
        raise InputError(
            f"{path}: holds {min(others)}, which is no part of a knowledge base; give a new folder"
        )

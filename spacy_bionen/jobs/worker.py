"""One loaded pipeline at work. spaCy is imported late, so that help and refusals come at once."""

from contextlib import nullcontext
from dataclasses import replace
from importlib.metadata import distributions
from pathlib import Path
from typing import TYPE_CHECKING

from ..errors import InputError
from .batches import Batch

if TYPE_CHECKING:
    from spacy.language import Language

# spaCy keeps every word that it meets. Past so many, a batch's new words are freed after it.
MAX_KEPT_WORDS = 100_000


def check_pipeline(name: str) -> None:
    if not ((Path(name) / "config.cfg").is_file() or (name and any(distributions(name=name)))):
        raise InputError(
            f'The pipeline "{name}" is neither installed nor a folder with a config.cfg: install '
            "it as the README says, or give another with --model"
        )


def load_pipeline(name: str) -> "Language":
    check_pipeline(name)
    import spacy

    return spacy.load(name)


class Worker:
    def __init__(self, pipeline: str) -> None:
        self._nlp = load_pipeline(pipeline)

    def __call__(self, batch: Batch) -> Batch:
        from ..pipeline.running import annotate

        is_full = len(self._nlp.vocab) > MAX_KEPT_WORDS
        try:
            with self._nlp.memory_zone() if is_full else nullcontext():
                return replace(batch, records=list(annotate(self._nlp, batch.records)))
        except InputError as error:
            return Batch(batch.result, fault=str(error))

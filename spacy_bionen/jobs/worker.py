"""One loaded pipeline at work. spaCy is imported late, so that help and refusals come at once."""

from contextlib import nullcontext
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING

from ..errors import InputError
from ..installed import check_pipeline
from .batches import Batch

if TYPE_CHECKING:
    from spacy.language import Language

# spaCy keeps every word that it meets. Past so many, a batch's new words are freed after it.
MAX_KEPT_WORDS = 100_000


@dataclass(frozen=True)
class Pipeline:
    name: str
    kb: Path | None = None

    def check(self) -> None:
        check_pipeline(self.name)
        if self.kb is not None and not self.kb.is_dir():
            raise InputError(
                f"The knowledge base {self.kb} is no folder: make one with `bionen kb build`"
            )

    def load(self) -> "Language":
        self.check()
        import spacy

        from ..pipeline.links import required_linker

        nlp = spacy.load(self.name)
        if self.kb is not None:
            required_linker(nlp).set_kb(self.kb)
        return nlp

    def absolute(self) -> "Pipeline":
        name = str(Path(self.name).resolve()) if Path(self.name).is_dir() else self.name
        return Pipeline(name, self.kb and self.kb.resolve())


class Worker:
    def __init__(self, pipeline: Pipeline) -> None:
        self._nlp = pipeline.load()

    def __call__(self, batch: Batch) -> Batch:
        from ..pipeline.running import annotate

        is_full = len(self._nlp.vocab) > MAX_KEPT_WORDS
        try:
            with self._nlp.memory_zone() if is_full else nullcontext():
                return replace(batch, records=list(annotate(self._nlp, batch.records)))
        except InputError as error:
            return Batch(batch.number, fault=str(error))

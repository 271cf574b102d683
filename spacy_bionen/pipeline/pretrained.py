"""`bionen_linker` in another pipeline. It brings its own tokenizer and encoder, and works on
documents of its own, so that nothing of the host's is touched but the links."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import nullcontext
from itertools import takewhile
from pathlib import Path
from typing import Any

import spacy
import srsly
from spacy.language import Language
from spacy.pipeline import Pipe
from spacy.tokens import Doc, Span
from spacy.util import load_config_from_str, load_model_from_config, minibatch
from thinc.api import Model

from ..errors import InputError
from ..installed import check_pipeline
from ..kb.candidates import LabelTypes
from ..kb.knowledge_base import KnowledgeBase
from ..tokenizer import with_boundaries
from .abbreviations import definitions_of
from .linker import Linker
from .linking import Linking
from .links import BaseLinker, Link, Settings, find_linker

FORMAT_VERSION = 1
# In a host's `meta`, which a loaded pipeline has before its components are made.
_BUNDLED = "bionen_pretrained"


class PretrainedLinker(Linking, Pipe):
    """It has no `model`: the host's encoder would take the listeners in one for its own."""

    def __init__(
        self,
        host: Language,
        name: str,
        settings: Settings,
        pretrained: str,
        kb: str | None,
        scorer: Callable | None,
    ) -> None:
        self.name = name
        self.vocab: Any = host.vocab
        self.scorer = scorer
        self._configure(settings)
        self._origin = {"pretrained": pretrained, "kb": kb}
        self._loaded: Language | None = None
        # A saved host holds a copy, and must load where the original is gone.
        bundled = host.meta.setdefault(_BUNDLED, {})
        if bundled.get(name) != self._origin:
            self._loaded = self._load()
        bundled[name] = dict(self._origin)

    def _load(self) -> Language:
        pretrained = str(self._origin["pretrained"])
        check_pipeline(pretrained, "as `pretrained`")
        nlp = spacy.load(pretrained)
        linker = find_linker(nlp)
        if not isinstance(linker, Linker):
            raise InputError(f'{self.name}: the pipeline "{pretrained}" has no trained linker')
        for name in set(nlp.component_names) - {*names_before_linker(nlp), linker.name}:
            nlp.remove_pipe(name)
        if self._origin["kb"] is not None:
            linker.set_kb(self._origin["kb"])
        return nlp

    @property
    def _nlp(self) -> Language:
        if self._loaded is None:
            self._loaded = self._load()
        return self._loaded

    @property
    def _linker(self) -> Any:
        return self._nlp.pipeline[-1][1]

    @property
    def kb(self) -> KnowledgeBase:
        return self._linker.kb

    def set_kb(self, kb: KnowledgeBase | str | Path) -> None:
        self._linker.set_kb(kb)

    @property
    def network(self) -> Model:
        return self._linker.network

    @property
    def label_types(self) -> LabelTypes:
        return self._linker.label_types

    def __call__(self, doc: Doc) -> Doc:
        self.set_annotations([doc], self.predict([doc]))
        return doc

    def pipe(self, stream: Iterable[Doc], *, batch_size: int = 128) -> Iterator[Doc]:
        # A host's batches may be of a thousand, and the encoder's output is large.
        for docs in minibatch(stream, min(batch_size, self._nlp.batch_size)):
            try:
                self.set_annotations(docs, self.predict(docs))
            except Exception as error:
                self.get_error_handler()(self.name, self, docs, error)
            else:
                yield from docs

    def predict(self, docs: Iterable[Doc]) -> list[list[Link]]:
        """A link for each entity of each document."""
        mentions = list(map(self._mentions, docs))
        with self._nlp.memory_zone() if self.vocab.in_memory_zone else nullcontext():
            own = [self._in_own_document(ents) for ents in mentions if ents]
            own_docs = [spans[0].doc for spans in own]
            for _, pipe in self._nlp.pipeline[:-1]:
                own_docs = list(
                    pipe.pipe(own_docs) if hasattr(pipe, "pipe") else map(pipe, own_docs)
                )
            for doc, ents in zip(own_docs, filter(None, mentions), strict=True):
                _add_definitions(doc, ents[0].doc)
            links = iter(self._link(own_docs, own))
        return [next(links) if ents else [] for ents in mentions]

    def _in_own_document(self, ents: list[Span]) -> list[Any]:
        ranges = [(ent.start_char, ent.end_char) for ent in ents]
        doc = with_boundaries(self._nlp.tokenizer(ents[0].doc.text), ranges)
        labels = (self._known_label(ent.label_) for ent in ents)
        return [doc.char_span(*own, label) for own, label in zip(ranges, labels, strict=True)]

    def to_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> None:
        Path(path).mkdir(parents=True, exist_ok=True)
        self._nlp.to_disk(Path(path) / "pipeline")
        srsly.write_json(Path(path) / "cfg", {"format_version": FORMAT_VERSION} | self._origin)

    def from_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> "PretrainedLinker":
        saved = srsly.read_json(Path(path) / "cfg")
        return self._restore(saved, lambda: spacy.load(Path(path) / "pipeline"))

    def to_bytes(self, *, exclude: Iterable[str] = ()) -> bytes:
        copy = {"config": self._nlp.config.to_str(), "pipeline": self._nlp.to_bytes()}
        return srsly.msgpack_dumps({"format_version": FORMAT_VERSION} | self._origin | copy)

    def from_bytes(self, bytes_data: bytes, *, exclude: Iterable[str] = ()) -> "PretrainedLinker":
        saved = srsly.msgpack_loads(bytes_data)

        def load_copy() -> Language:
            nlp = load_model_from_config(load_config_from_str(saved["config"]))
            return nlp.from_bytes(saved["pipeline"])

        return self._restore(saved, load_copy)

    def _restore(self, saved: Any, load_copy: Callable[[], Language]) -> "PretrainedLinker":
        """What the config now says in place of what was saved, as an override does, comes first."""
        if saved["format_version"] > FORMAT_VERSION:
            raise InputError(
                f"{self.name} was saved in format {saved['format_version']}, and this release "
                f"reads up to {FORMAT_VERSION}: upgrade spacy-bionen"
            )
        if saved["pretrained"] == self._origin["pretrained"]:
            self._loaded = load_copy()
            if self._origin["kb"] not in (None, saved["kb"]):
                self.set_kb(str(self._origin["kb"]))
        return self


def names_before_linker(nlp: Language) -> list[str]:
    """The components that the linker needs, less those that find the entities."""
    before = takewhile(lambda name: not isinstance(nlp.get_pipe(name), BaseLinker), nlp.pipe_names)
    return [name for name in before if "doc.ents" not in nlp.get_pipe_meta(name).assigns]


def _add_definitions(own: Doc, host: Doc) -> None:
    """The host's abbreviations count where the linker's own finder has none."""
    found = {definition["short_text"] for definition in own._.bionen_abbreviations}
    further = [d for d in definitions_of(host) if d["short_text"] not in found]
    own._.bionen_abbreviations = own._.bionen_abbreviations + further

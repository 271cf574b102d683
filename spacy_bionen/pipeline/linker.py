"""`bionen_linker` as a head of the shared encoder: how it learns, and is saved."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from itertools import chain
from pathlib import Path
from typing import Any

import numpy
import srsly
from spacy.language import Language
from spacy.tokens import Doc
from spacy.training import Example, validate_get_examples
from spacy.vocab import Vocab
from thinc.api import Model

from ..errors import InputError
from ..kb.candidates import LabelTypes, Query, gather_candidates
from ..kb.knowledge_base import KnowledgeBase
from ..kb.supervision import telling_names
from ..models.linker import context_loss
from ..models.losses import with_gradient
from ..models.name_encoder import fingerprint
from .documents import gold_ids
from .head import SpanHead, aligned
from .lessons import fit_rankers
from .linking import Linking, unit
from .links import Link, Settings

# Of a training mention's concept, so many names join those that the searches find.
GOLD_NAMES = 4


class Linker(Linking, SpanHead):
    def __init__(
        self,
        vocab: Vocab,
        model: Model,
        name: str,
        settings: Settings,
        kb: str | None,
        loss_weight: float,
        scorer: Callable | None,
    ) -> None:
        SpanHead.__init__(self, vocab, model, name, loss_weight, scorer)
        self._configure(settings)
        self.cfg["label_types"] = {}
        self._configured_kb = kb
        self._kb: KnowledgeBase | None = None

    @property
    def network(self) -> Model:
        return self.model

    @property
    def label_types(self) -> LabelTypes:
        return self.cfg["label_types"]

    @property
    def kb(self) -> KnowledgeBase:
        if self._kb is None:
            raise InputError(
                f"{self.name} has no knowledge base: give its folder as `kb` under "
                f"[initialize.components.{self.name}], or call set_kb()"
            )
        return self._kb

    def set_kb(self, kb: KnowledgeBase | str | Path) -> None:
        """Take a knowledge base, or the folder of one, that this linker's name encoder made."""
        place = "" if isinstance(kb, KnowledgeBase) else f" {kb}"
        kb = kb if isinstance(kb, KnowledgeBase) else KnowledgeBase.from_disk(kb)
        kb.check_encoder(fingerprint(self.model.get_ref("name_encoder").initialize()), place)
        self._kb = kb

    def initialize(
        self,
        get_examples: Callable[[], Iterable[Example]],
        *,
        nlp: Language | None = None,
        kb: str | None = None,
        documents: Callable[[Language], Iterable[Example]] | None = None,
    ) -> None:
        """Fits the rankers: on the reader `documents`, if the examples are not whole documents."""
        validate_get_examples(get_examples, "Linker.initialize")
        if kb := kb or self._configured_kb:
            self.set_kb(kb)
        self.cfg["kb"] = self._configured_kb
        self._initialize_model(get_examples)
        examples = get_examples() if documents is None or nlp is None else documents(nlp)
        docs = [example.y for example in examples]
        self.cfg["label_types"] = _usual_types(self.kb, docs)
        fit_rankers(self.ranking, docs)

    def predict(self, docs: Iterable[Doc]) -> list[list[Link]]:
        """A link for each entity of each document."""
        docs = list(docs)
        return self._link(docs, list(map(self._mentions, docs)))

    def _backpropagate(self, examples: list[Example]) -> float:
        rows = self.kb.cui_to_entity.rows
        mentions = [[s for s in aligned(e, e.y.ents) if rows(gold_ids(s))] for e in examples]
        queries, inputs = self._prepare([example.x for example in examples], mentions)
        context, backprop = self.model.begin_update(inputs)
        loss, d_context = 0.0, self.model.ops.alloc2f(*context.shape)
        if any(queries):
            gold = [rows(gold_ids(span)) for spans in mentions for span in spans]
            loss, d_context = self._context_loss(list(chain(*queries)), context, gold)
        backprop(self.loss_weight * d_context)
        return loss

    def _context_loss(
        self, queries: list[Query], context: Any, gold: list[tuple[int, ...]]
    ) -> tuple[float, Any]:
        """The wrong names are hard ones: the nearest to the text, and to the context as it is."""
        names = self.kb.names
        vectors = self.ranking.embed(queries), unit(self.model.ops.to_numpy(context))
        searches = [self.kb.vectors.search(rows, self.k, quick=True) for rows in vectors]
        searches.append([names.names_of(rows[0])[:GOLD_NAMES] for rows in gold])
        candidates = gather_candidates(self.kb, queries, searches)
        right = candidates.present & [
            numpy.isin(targets, [*rows, names.target_of(rows)])
            for targets, rows in zip(candidates.targets, gold, strict=True)
        ]
        allowed = telling_names(candidates, right)
        return with_gradient(context_loss, context, candidates.vectors, right, allowed)

    def to_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> None:
        super().to_disk(path, exclude=exclude)
        if self._kb is not None and "kb" not in exclude:
            self._kb.to_disk(Path(path) / "kb")

    def from_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> "Linker":
        super().from_disk(path, exclude=exclude)
        if self.model.get_ref("name_encoder").has_dim("nO") and "kb" not in exclude:
            self.set_kb(self._newly_configured_kb() or Path(path) / "kb")
        return self

    def to_bytes(self, *, exclude: Iterable[str] = ()) -> bytes:
        kb = self._kb.to_files() if self._kb is not None and "kb" not in exclude else None
        return srsly.msgpack_dumps({"pipe": super().to_bytes(exclude=exclude), "kb": kb})

    def from_bytes(self, bytes_data: bytes, *, exclude: Iterable[str] = ()) -> "Linker":
        saved = srsly.msgpack_loads(bytes_data)
        super().from_bytes(saved["pipe"], exclude=exclude)
        if saved["kb"] is not None and "kb" not in exclude:
            self.set_kb(self._newly_configured_kb() or KnowledgeBase.from_files(saved["kb"]))
        return self

    def _newly_configured_kb(self) -> str | None:
        """Once the pipeline is saved it holds a copy, and the folder in its config may go."""
        is_new = self._configured_kb != self.cfg.get("kb")
        self.cfg["kb"] = self._configured_kb
        return self._configured_kb if is_new else None


def _usual_types(kb: KnowledgeBase, docs: Iterable[Doc]) -> dict[str, list[str]]:
    """For each label, the types that at least a tenth of its mentions' concepts have."""
    types: dict[str, Counter[str]] = defaultdict(Counter)
    for doc in docs:
        for ent in doc.ents:
            for row in kb.cui_to_entity.rows(gold_ids(ent)):
                types[ent.label_].update(kb.cui_to_entity[kb.cui_to_entity.ids[row]].types)
    return {
        label: sorted(name for name, count in counts.items() if 10 * count >= counts.total())
        for label, counts in types.items()
    }

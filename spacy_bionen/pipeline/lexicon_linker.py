"""What the papers' linkers share: a vocabulary that is fixed when they are initialized."""

from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

import numpy
import srsly
from spacy.language import Language
from spacy.tokens import Doc, Span
from spacy.training import Example, validate_get_examples
from spacy.vocab import Vocab
from thinc.api import Model

from ..errors import InputError
from ..kb.lexicon import Lexicon
from ..kb.vocabulary import read_vocabulary
from .abbreviations import AbbreviationFinder, LongForms
from .documents import gold_ids
from .head import Documents, SpanHead
from .links import BaseLinker, Link, Settings


class LexiconLinker(BaseLinker, SpanHead):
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
        self._lexicon: Lexicon | None = None
        if kb is not None:
            self.set_kb(kb)

    @staticmethod
    def normalize(text: str) -> str:
        raise NotImplementedError

    @property
    def kb(self) -> Lexicon:
        if self._lexicon is None:
            raise InputError(
                f"{self.name} has no vocabulary yet: call nlp.initialize(), or load it"
            )
        return self._lexicon

    def set_kb(self, kb: Any) -> None:
        raise InputError(
            f"{self.name} is one of the papers' linkers, and takes no knowledge base: train it "
            f"with a `vocabulary` under [initialize.components.{self.name}]"
        )

    def _read_lexicon(
        self,
        get_examples: Callable[[], Iterable[Example]],
        nlp: Language | None,
        kb: str | None,
        documents: Documents | None,
        vocabulary: str | None,
    ) -> Lexicon:
        validate_get_examples(get_examples, f"{self.name}.initialize")
        if kb is not None or vocabulary is None:
            self.set_kb(kb)
        examples = get_examples() if documents is None or nlp is None else documents(nlp)
        mentions = [
            (ent.label_.upper(), text, tuple(gold_ids(ent)))
            for doc in map(AbbreviationFinder(), (example.y for example in examples))
            for ent, text in zip(doc.ents, self._texts(doc, doc.ents), strict=True)
            if self._is_taught(ent)
        ]
        if not mentions:
            raise InputError(f"{self.name}: the corpus has no linked mention to learn from")
        return Lexicon.build(read_vocabulary(Path(str(vocabulary))), mentions, self.normalize)

    def _is_taught(self, mention: Span) -> bool:
        raise NotImplementedError

    def _texts(self, doc: Doc, mentions: Iterable[Span]) -> list[str]:
        long_forms = LongForms(doc, self.resolve_abbreviations)
        return [self.normalize(long_forms.spell_out(mention)) for mention in mentions]

    def _decide(self, answers: Iterable[int], chances: numpy.ndarray) -> Link:
        """The best one wins, as in the papers. Those of one answer add up to its score."""
        of_answers: dict[int, float] = {}
        for answer, chance in sorted(
            zip(answers, chances.tolist(), strict=True), key=lambda p: -p[1]
        ):
            of_answers[answer] = min(1.0, of_answers.get(answer, 0.0) + chance)
        ranking: dict[str, float] = {}
        for answer, chance in of_answers.items():
            for concept_id in self.kb.answers[answer] if chance >= self.threshold else []:
                ranking.setdefault(concept_id, chance)
        best, score = next(iter(of_answers.items()))
        ids = self.kb.answers[best] if score >= self.threshold else []
        score = score if ids else of_answers.get(0, 0.0)
        return Link(ids, score, list(ranking.items())[: self.max_entities_per_mention])

    def _state(self) -> dict[str, bytes]:
        return {} if self._lexicon is None else {"lexicon": self._lexicon.to_bytes()}

    def _set_state(self, state: dict[str, bytes]) -> None:
        if state:
            self._set_lexicon(Lexicon.from_bytes(state["lexicon"]))

    def _set_lexicon(self, lexicon: Lexicon) -> None:
        self._lexicon = lexicon

    def to_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> None:
        super().to_disk(path, exclude=exclude)
        srsly.write_msgpack(Path(path) / "names", self._state())

    def from_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> "LexiconLinker":
        super().from_disk(path, exclude=exclude)
        self._set_state(srsly.read_msgpack(Path(path) / "names"))
        return self

    def to_bytes(self, *, exclude: Iterable[str] = ()) -> bytes:
        return srsly.msgpack_dumps(
            {"pipe": super().to_bytes(exclude=exclude), "names": self._state()}
        )

    def from_bytes(self, bytes_data: bytes, *, exclude: Iterable[str] = ()) -> "LexiconLinker":
        saved = srsly.msgpack_loads(bytes_data)
        super().from_bytes(saved["pipe"], exclude=exclude)
        self._set_state(saved["names"])
        return self

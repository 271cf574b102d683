"""`bionen_linker` under `ConceptVectorLinker.v1`: a classifier with a class for each concept."""

import random
from collections.abc import Callable, Iterable
from functools import partial

import numpy
from spacy.language import Language
from spacy.tokens import Doc, Span
from spacy.training import Example

from ..arrays import softmax
from ..kb.lexicon import Lexicon
from ..models.concept_vectors import NIL_CLASS, overwrite
from ..models.losses import arcface, with_gradient
from ..models.shim import shim_of
from ..spelling import plain_typography
from ..threads import one_thread
from .documents import gold_ids
from .head import Documents, aligned
from .lexicon_linker import LexiconLinker
from .links import NAMES_PER_CALL, Link


class ConceptLinker(LexiconLinker):
    """The classes are the lexicon's answers, so ids that a mention has together are one class.
    The softmax is over each mention's `k` nearest classes, since the rest add next to nothing."""

    @staticmethod
    def normalize(text: str) -> str:
        return " ".join(plain_typography(text).split())

    def _is_taught(self, mention: Span) -> bool:
        return bool(mention.kb_id_)

    def initialize(
        self,
        get_examples: Callable[[], Iterable[Example]],
        *,
        nlp: Language | None = None,
        kb: str | None = None,
        documents: Documents | None = None,
        vocabulary: str | None = None,
    ) -> None:
        self._set_lexicon(self._read_lexicon(get_examples, nlp, kb, documents, vocabulary))
        self.model.set_dim("n_classes", len(self.kb.answers))
        self.model.initialize()

    def _set_lexicon(self, lexicon: Lexicon) -> None:
        super()._set_lexicon(lexicon)
        self._classes = {tuple(ids): number for number, ids in enumerate(lexicon.answers)}
        meanings = zip(lexicon.names, lexicon.listed_meanings, strict=True)
        self._listed = [(name, number) for name, numbers in meanings for number in numbers]

    def _nearest(self, vectors: numpy.ndarray, is_rough: bool) -> numpy.ndarray:
        table = shim_of(self.model.get_ref("table")).module
        nearest = table.nearest(self.model.ops.to_numpy(vectors), self.k, is_rough)
        return numpy.insert(nearest, 0, NIL_CLASS, axis=1)

    @one_thread()
    def predict(self, docs: Iterable[Doc]) -> list[list[Link]]:
        return [self._link_texts(self._texts(doc, self._mentions(doc)), "") for doc in docs]

    def _link_texts(self, texts: list[str], label: str) -> list[Link]:
        distinct = list(dict.fromkeys(texts))
        links: list[Link] = []
        for at in range(0, len(distinct), NAMES_PER_CALL):
            vectors = self.model.predict(
                list(map(self.normalize, distinct[at : at + NAMES_PER_CALL]))
            )
            nearest = self._nearest(vectors, is_rough=False)
            classes = numpy.unique(nearest)
            cosines = self.model.ops.to_numpy(
                self.model.get_ref("table").predict([vectors, classes])
            )
            own = numpy.take_along_axis(cosines, numpy.searchsorted(classes, nearest), axis=1)
            links += map(self._decide, nearest.tolist(), softmax(self.model.attrs["scale"] * own))
        return list(map(dict(zip(distinct, links, strict=True)).__getitem__, texts))

    def _backpropagate(self, examples: list[Example]) -> float:
        attrs = self.model.attrs
        if attrs["steps"] == attrs["overwrite_at"]:
            names, numbers = zip(*self._listed, strict=True)
            overwrite(self.model, list(names), numpy.array(numbers))
        attrs["steps"] += 1
        taught = [pair for example in examples for pair in self._taught(example)]
        listed = random.choices(self._listed, k=attrs["names_per_step"])
        if not taught + listed:
            return 0.0
        shares = [(attrs["corpus_share"], taught), (1 - attrs["corpus_share"], listed)]
        weights = numpy.array([share / len(own) for share, own in shares for _ in own], "float32")
        texts, right = zip(*taught, *listed, strict=True)
        vectors, backprop = self.model.begin_update(list(texts))
        classes = numpy.union1d(self._nearest(vectors, is_rough=True), right)
        cosines, backprop_cosines = self.model.get_ref("table").begin_update([vectors, classes])
        loss = partial(arcface, attrs["scale"], attrs["margin"])
        value, d_cosines = with_gradient(loss, cosines, classes.searchsorted(right), weights)
        backprop(backprop_cosines(self.loss_weight * d_cosines))
        return value

    def _taught(self, example: Example) -> Iterable[tuple[str, int]]:
        mentions = list(filter(self._is_taught, aligned(example, example.y.ents)))
        for mention, text in zip(mentions, self._texts(example.x, mentions), strict=True):
            if (number := self._classes.get(self.kb.main_ids(gold_ids(mention)))) is not None:
                yield text, number

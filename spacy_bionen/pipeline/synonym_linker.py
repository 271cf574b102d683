"""`bionen_linker` under `SynonymLinker.v1`: a mention has the concept of its best name."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from itertools import chain
from pathlib import Path
from typing import Any

import faiss
import numpy
import spacy
from spacy.language import Language
from spacy.tokens import Doc, Span
from spacy.training import Example

from ..arrays import softmax
from ..errors import InputError
from ..kb.lexicon import Lexicon
from ..kb.tfidf import CharacterTfidf
from ..models.losses import marginal_nll, with_gradient
from ..models.name_transformer import embed_many
from ..models.suggesters import join_spans
from ..spelling import words
from ..threads import one_thread
from .abbreviations import LongForms
from .documents import gold_ids
from .head import Documents, aligned, token_ranges
from .lexicon_linker import LexiconLinker
from .linking import unit
from .links import NAMES_PER_CALL, Link, find_linker

# Bounds the memory of the sparse candidates that are kept.
REMEMBERED_TEXTS = 100_000


class SynonymLinker(LexiconLinker):
    """Half of a mention's `k` candidates are the nearest by the sparse score, half by the dense.
    Training searches the vocabulary's names, and prediction the training mentions too."""

    _vectors: numpy.ndarray | None

    @staticmethod
    def normalize(text: str) -> str:
        return " ".join(words(text))

    def _is_taught(self, mention: Span) -> bool:
        return bool(gold_ids(mention))

    def initialize(
        self,
        get_examples: Callable[[], Iterable[Example]],
        *,
        nlp: Language | None = None,
        kb: str | None = None,
        documents: Documents | None = None,
        vocabulary: str | None = None,
        fixed_names: str | None = None,
    ) -> None:
        """`fixed_names` is a trained pipeline with such a linker. Its names, their vectors and its
        name encoder are taken over, and do not learn."""
        self.cfg["names_learn"] = fixed_names is None
        if fixed_names is None:
            self._set_lexicon(self._read_lexicon(get_examples, nlp, kb, documents, vocabulary))
        else:
            self._take_over(fixed_names)
        self._initialize_model(get_examples)

    def _take_over(self, pipeline: str) -> None:
        other = find_linker(spacy.load(pipeline)) if Path(pipeline).is_dir() else None
        if not isinstance(other, SynonymLinker) or not self.model.maybe_get_ref("mention_encoder"):
            raise InputError(
                f"{self.name}: `fixed_names` ({pipeline}) must be a pipeline trained from "
                "configs/papers/biosyn.cfg, and this linker needs a `mention_encoder` to learn"
            )
        self.model.get_ref("name_encoder").from_bytes(
            other.model.get_ref("name_encoder").to_bytes()
        )
        self._set_lexicon(other.kb)
        self._vectors = other._vectors

    def _set_lexicon(self, lexicon: Lexicon) -> None:
        super()._set_lexicon(lexicon)
        self._tfidf = CharacterTfidf(lexicon.names)
        self._sparse_nearest: dict[tuple[range, int, str], numpy.ndarray] = {}
        self._vectors = None
        self._steps_since_refresh = 0

    def _name_vectors(self, max_age: int = 0) -> numpy.ndarray:
        if self._vectors is None or self._steps_since_refresh > max_age:
            vectors = unit(embed_many(self.model.get_ref("name_encoder"), self.kb.names))
            # As they are stored, so that saving changes no result.
            self._vectors = vectors.astype("float16").astype("float32")
            self._steps_since_refresh = 0
        return self._vectors

    def _inputs(self, docs: list[Doc], mentions: list[list[Span]]) -> tuple[list[str], Any, Any]:
        """An abbreviation stands for its long form, in the text and in the context."""
        texts, ranges = [], []
        for doc, spans in zip(docs, mentions, strict=True):
            texts += self._texts(doc, spans)
            long_forms = LongForms(doc, self.resolve_abbreviations)
            ranges.append(token_ranges(map(long_forms.meant_span, spans)))
        return texts, docs, join_spans(ranges, self.model.ops)

    def _candidates(
        self,
        texts: list[str],
        parts: list[range],
        vectors: numpy.ndarray,
        names: numpy.ndarray | None,
    ) -> list[numpy.ndarray]:
        """With no vectors of `names` all come from the sparse score, as in BioSyn's first epoch."""
        n_dense = 0 if names is None else (self.k + 1) // 2
        found: list[Any] = [None] * len(texts)
        for part in set(parts):
            own = [i for i, other in enumerate(parts) if other == part]
            searches = [self._nearest_by_letters([texts[i] for i in own], part, self.k - n_dense)]
            if names is not None:
                searched, k = names[part.start : part.stop], min(n_dense, len(part))
                _, rows = faiss.knn(unit(vectors[own]), searched, k, faiss.METRIC_INNER_PRODUCT)
                searches.append(rows + part.start)
            for i, rows in zip(own, numpy.hstack(searches), strict=True):
                found[i] = numpy.unique(rows)
        return found

    def _nearest_by_letters(self, texts: list[str], part: range, k: int) -> numpy.ndarray:
        known, k = self._sparse_nearest, min(k, len(part))
        if len(known) > REMEMBERED_TEXTS:
            known.clear()
        if new := [text for text in dict.fromkeys(texts) if (part, k, text) not in known]:
            nearest = numpy.argpartition(-self._tfidf.scores(new, part), max(0, k - 1))[:, :k]
            known.update(zip(((part, k, text) for text in new), nearest + part.start, strict=True))
        return numpy.array([known[part, k, text] for text in texts])

    def _scores(
        self, texts: list[str], mentions: Any, rows: numpy.ndarray, names: Any, is_train: bool
    ) -> tuple[Any, Callable]:
        sparse = self._tfidf.scores(texts, rows) * numpy.float32(self.use_ngrams)
        vectors = self.model.ops.xp.concatenate([mentions, self.model.ops.asarray2f(names)])
        return self.model.get_ref("score")([vectors, sparse], is_train)

    @one_thread()
    def predict(self, docs: Iterable[Doc]) -> list[list[Link]]:
        links: list[list[Link]] = []
        for doc in docs:
            links.append([])
            if mentions := self._mentions(doc):
                inputs = self._inputs([doc], [mentions])
                labels = [mention.label_ for mention in mentions]
                links[-1] += self._links(inputs[0], labels, self.model.predict(inputs))
        return links

    def _link_texts(self, texts: list[str], label: str) -> list[Link]:
        texts = list(map(self.normalize, texts))
        vectors = self.model.get_ref("name_encoder").predict(texts)
        return list(self._links(texts, [label] * len(texts), vectors))

    def _links(self, texts: list[str], labels: list[str], vectors: Any) -> Iterable[Link]:
        names, to_numpy = self._name_vectors(), self.model.ops.to_numpy
        parts = [self.kb.rows(label, with_corpus=True) for label in labels]
        for at in range(0, len(texts), NAMES_PER_CALL):
            block = slice(at, at + NAMES_PER_CALL)
            found = self._candidates(texts[block], parts[block], to_numpy(vectors[block]), names)
            rows = numpy.unique(numpy.concatenate(found))
            scores, _ = self._scores(texts[block], vectors[block], rows, names[rows], False)
            for own, own_scores in zip(found, to_numpy(scores), strict=True):
                chances = softmax(own_scores[numpy.searchsorted(rows, own)])
                yield self._decide((self.kb.meanings[row][0] for row in own), chances)

    def _backpropagate(self, examples: list[Example]) -> float:
        by_doc = [list(filter(self._is_taught, aligned(e, e.y.ents))) for e in examples]
        inputs = self._inputs([example.x for example in examples], by_doc)
        vectors, backprop = self.model.begin_update(inputs)
        loss, d_vectors = 0.0, self.model.ops.alloc2f(*vectors.shape)
        if any(by_doc):
            loss, d_vectors = self._learn_from_names(inputs[0], list(chain(*by_doc)), vectors)
        backprop(d_vectors)
        return loss

    def _learn_from_names(
        self, texts: list[str], mentions: list[Span], vectors: Any
    ) -> tuple[float, Any]:
        """Each mention chooses among the whole batch's candidates, which are embedded anyway."""
        max_age = self.model.attrs["refresh_every"]
        is_first_pass = self._vectors is None and self._steps_since_refresh <= max_age
        known = None if is_first_pass else self._name_vectors(max_age)
        parts = [self.kb.rows(mention.label_, with_corpus=False) for mention in mentions]
        found = self._candidates(texts, parts, self.model.ops.to_numpy(vectors), known)
        rows = numpy.unique(numpy.concatenate(found))
        if self.cfg["names_learn"]:
            encoder = self.model.get_ref("name_encoder")
            names, backprop_names = encoder.begin_update([self.kb.names[row] for row in rows])
            self._steps_since_refresh += 1
        else:
            names, backprop_names = self._name_vectors()[rows], None
        scores, backprop_scores = self._scores(texts, vectors, rows, names, True)
        loss, d_scores = with_gradient(marginal_nll, scores, self._right(mentions, rows))
        d_vectors = backprop_scores(self.loss_weight * d_scores)
        if backprop_names:
            backprop_names(d_vectors[len(mentions) :])
        return loss, d_vectors[: len(mentions)]

    def _right(self, mentions: list[Span], rows: numpy.ndarray) -> numpy.ndarray:
        """Whether each name is one of any of each mention's concepts."""
        columns = defaultdict(list)
        for column, row in enumerate(rows):
            for answer in self.kb.listed_meanings[row]:
                columns[self.kb.answers[answer][0]].append(column)
        right = numpy.zeros((len(mentions), len(rows)), bool)
        for own, mention in zip(right, mentions, strict=True):
            own[[c for i in self.kb.main_ids(gold_ids(mention)) for c in columns[i]]] = True
        return right

    def _state(self) -> dict[str, bytes]:
        if state := super()._state():
            state["vectors"] = self._name_vectors().astype("<f2").tobytes()
        return state

    def _set_state(self, state: dict[str, bytes]) -> None:
        super()._set_state(state)
        if state:
            vectors = numpy.frombuffer(state["vectors"], "<f2")
            self._vectors = vectors.reshape(len(self.kb.names), -1).astype("float32")

"""`bionen_tagger`: a tag, a concept or both for each token."""

from collections.abc import Callable, Iterable
from itertools import groupby
from typing import Any, Literal

import numpy
import torch
from spacy.language import Language
from spacy.tokens import Doc, Span
from spacy.training import Example, validate_get_examples
from spacy.vocab import Vocab
from thinc.api import Config, Model
from torch.nn.functional import cross_entropy

from .. import tags
from ..arrays import softmax
from ..errors import InputError
from ..ids import ID_SEPARATOR, NIL
from ..models.losses import with_gradient
from ..models.suggesters import is_word
from ..threads import one_thread
from .documents import gold_ids
from .head import Documents, SpanHead, aligned
from .selection import Scored, best_without_overlap

CONCEPTS_KEY = "bionen_concepts"
# The class of a token that gives no loss; torch's default.
IGNORED = -100

DEFAULT_CONFIG = """
[tagger]
scheme = "IOB"
decoding = "argmax"
tag_weight = 1.0
concept_weight = 0.0
scorer = {"@scorers": "spacy_bionen.ner_scorer.v1"}

[tagger.model]
@architectures = "spacy_bionen.TokenClassifier.v1"

[tagger.model.tok2vec]
@architectures = "spacy_bionen.TransformerListener.v1"
pieces = "first"
"""

Decoding = Literal["argmax", "viterbi"]


class Tagger(SpanHead):
    """A head of weight 0 is left out. Class 0 of either head is "outside any mention", and a class
    of the concept head is a label with the ids of some training mention."""

    def __init__(
        self,
        vocab: Vocab,
        model: Model,
        name: str,
        scheme: tags.Scheme,
        decoding: Decoding,
        tag_weight: float,
        concept_weight: float,
        scorer: Callable | None,
    ) -> None:
        if min(tag_weight, concept_weight) < 0 or not tag_weight + concept_weight:
            raise InputError(f"{name}: `tag_weight`, `concept_weight` or both must be positive")
        super().__init__(vocab, model, name, 1.0, scorer)
        self.scheme = scheme
        self.decoding = decoding
        self.tag_weight = tag_weight
        self.concept_weight = concept_weight
        self.cfg.update(labels=[], tags=[], concepts=[])

    @property
    def labels(self) -> tuple[str, ...]:
        return tuple(self.cfg["labels"])

    def initialize(
        self,
        get_examples: Callable[[], Iterable[Example]],
        *,
        nlp: Language | None = None,
        documents: Documents | None = None,
    ) -> None:
        """`documents` is the whole corpus: of a streamed one, spaCy gives only the first few."""
        validate_get_examples(get_examples, "Tagger.initialize")
        examples = get_examples() if documents is None or nlp is None else documents(nlp)
        found = sorted({_concept(ent) for example in examples for ent in example.y.ents})
        self.cfg["labels"] = sorted({label for label, _ in found})
        self._require_labels()
        self.cfg["scheme"] = self.scheme
        self.cfg["tags"] = tags.tag_set(self.labels, self.scheme) if self.tag_weight else []
        self.cfg["concepts"] = [("", NIL), *found] if self.concept_weight else []
        self.model.set_dim("n_tags", len(self.cfg["tags"]))
        self.model.set_dim("n_concepts", len(self.cfg["concepts"]))
        self.model.initialize(X=[Doc(self.vocab, words=["word"])])

    @one_thread()
    def predict(self, docs: Iterable[Doc]) -> list[Any]:
        """Each document's logits."""
        return [self.model.predict([doc])[0] if len(doc) else None for doc in docs]

    def set_annotations(self, docs: Iterable[Doc], scores: list[Any]) -> None:
        for doc, logits in zip(docs, scores, strict=True):
            if self.cfg["concepts"]:
                doc.spans[CONCEPTS_KEY] = []
            if (words := numpy.flatnonzero(is_word(doc))).size:
                self._annotate(doc, words, self.model.ops.to_numpy(logits)[words])

    def _annotate(self, doc: Doc, words: numpy.ndarray, logits: numpy.ndarray) -> None:
        def span(start: int, end: int, label: str, ids: str = "") -> Span:
            return Span(doc, words[start], words[end - 1] + 1, label, kb_id=ids)

        of_tags, of_concepts = numpy.split(logits, [len(self.cfg["tags"])], axis=1)
        runs = list(self._concept_runs(of_concepts)) if of_concepts.size else []
        mentions = list(self._tagged(of_tags)) if of_tags.size else [run[:3] for run in runs]
        found = {}
        for start, end, label in mentions:
            ids, score = (
                self._concept_of(of_concepts[start:end], label) if of_concepts.size else ("", 1)
            )
            ent = span(start, end, label, ids.split(ID_SEPARATOR)[0])
            found[ent] = [] if ids == NIL else ids.split(ID_SEPARATOR), score
        kept = best_without_overlap(doc, [Scored(ent, 1.0) for ent in found])
        doc.ents = [item.span for item in kept]
        if of_concepts.size:
            doc.spans[CONCEPTS_KEY] = [span(*run) for run in runs]
            for ent in found.keys() & set(doc.ents):
                ent._.kb_ids, ent._.kb_score = found[ent]

    def _tagged(self, logits: numpy.ndarray) -> Iterable[tags.Tagged]:
        # A token's log probabilities are its logits less a constant, so the best path is the same.
        if self.decoding == "viterbi":
            path = tags.viterbi(logits, tags.transitions(self.cfg["tags"], self.cfg["scheme"]))
        else:
            path = logits.argmax(axis=1)
        return tags.to_mentions([self.cfg["tags"][tag] for tag in path])

    def _concept_runs(self, logits: numpy.ndarray) -> Iterable[tuple[int, int, str, str]]:
        """Each run of tokens that probably have a concept, with its label and ids. Token by token,
        "breast cancer" would often get two."""
        chances, end = softmax(logits), 0
        for has_concept, run in groupby(chances[:, 0] < 0.5):
            start, end = end, end + len(list(run))
            if has_concept:
                label, ids = self.cfg["concepts"][1 + chances[start:end, 1:].sum(axis=0).argmax()]
                yield start, end, label, ids

    def _concept_of(self, logits: numpy.ndarray, label: str) -> tuple[str, float]:
        """The label's likeliest ids over a mention's tokens, and their mean probability."""
        fits = [own == label for own, _ in self.cfg["concepts"]]
        chances = numpy.where(fits, softmax(logits).mean(axis=0), -1)
        return self.cfg["concepts"][chances.argmax()][1], float(chances.max())

    def _backpropagate(self, examples: list[Example]) -> float:
        logits, backprop = self.model.begin_update([example.x for example in examples])
        loss, d_logits = self.get_loss(examples, logits)
        backprop(d_logits)
        return loss

    def get_loss(self, examples: Iterable[Example], scores: Any) -> tuple[float, Any]:
        xp = self.model.ops.xp
        numbers = {tuple(concept): i for i, concept in enumerate(self.cfg["concepts"])}
        right = numpy.concatenate([self._right_classes(e, numbers) for e in examples])
        loss, gradient = with_gradient(self._loss, xp.concatenate(scores), right)
        return loss, xp.split(gradient, numpy.cumsum(list(map(len, scores)))[:-1].tolist())

    def _loss(self, logits: torch.Tensor, right: torch.Tensor) -> Any:
        heads = logits.tensor_split([len(self.cfg["tags"])], dim=1)
        return sum(
            weight * cross_entropy(head, classes, reduction="sum")
            for head, classes, weight in zip(
                heads, right.T, (self.tag_weight, self.concept_weight), strict=True
            )
            if head.shape[1]
        )

    def _right_classes(self, example: Example, concepts: dict[tuple, int]) -> numpy.ndarray:
        """A row of tag and concept for each token."""
        right = numpy.full((len(example.x), 2), IGNORED)
        if not example.y.has_annotation("ENT_IOB"):
            return right
        words = numpy.flatnonzero(is_word(example.x))
        right[words] = 0
        for span in aligned(example, example.y.ents):
            if span.label_ not in self.labels or (concepts and _concept(span) not in concepts):
                raise InputError(
                    f'{self.name} has no class for "{span.text}", {_concept(span)}: give the whole '
                    f"corpus as `documents` under [initialize.components.{self.name}]"
                )
            own = words[(span.start <= words) & (words < span.end)]
            if self.cfg["tags"] and len(own):
                names = tags.to_tags([(0, len(own), span.label_)], len(own), self.cfg["scheme"])
                right[own, 0] = list(map(self.cfg["tags"].index, names))
            right[own, 1] = concepts.get(_concept(span), IGNORED)
        return right


def _concept(span: Span) -> tuple[str, str]:
    return span.label_, ID_SEPARATOR.join(sorted(gold_ids(span))) or NIL


@Language.factory(
    "bionen_tagger",
    assigns=["doc.ents", "doc.spans"],
    default_config=Config().from_str(DEFAULT_CONFIG)["tagger"],
    default_score_weights={"ents_f": 1.0, "ents_p": 0.0, "ents_r": 0.0},
)
def make_tagger(
    nlp: Language,
    name: str,
    model: Model,
    scheme: tags.Scheme,
    decoding: Decoding,
    tag_weight: float,
    concept_weight: float,
    scorer: Callable | None,
) -> Tagger:
    return Tagger(nlp.vocab, model, name, scheme, decoding, tag_weight, concept_weight, scorer)

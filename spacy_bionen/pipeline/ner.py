"""`bionen_ner`: a span categorizer with a class for "none"."""

from collections.abc import Callable, Iterable
from typing import Any

import numpy
from scipy.special import softmax
from spacy.language import Language
from spacy.tokens import Doc, Span, SpanGroup
from spacy.training import Example, validate_get_examples
from spacy.vocab import Vocab
from thinc.api import Config, Model
from thinc.types import Floats2d, Ragged

from ..errors import InputError
from ..models.losses import marginal_nll, with_gradient
from ..models.shim import shim_of
from ..models.suggesters import Suggester, split_rows
from .head import SpanHead, aligned
from .selection import Scored, best_without_overlap, follow_long_forms

# Few spans are mentions. Starting from that saves the first steps from learning only this.
NONE_BIAS = 5.0

DEFAULT_CONFIG = """
[ner]
spans_key = "sc"
threshold = 0.5
use_abbreviations = true
loss_weight = 1.0
scorer = {"@scorers": "spacy_bionen.ner_scorer.v1"}
suggester = {"@misc": "spacy_bionen.SpanSuggester.v1"}

[ner.model]
@architectures = "spacy_bionen.SpanEncoder.v1"

[ner.model.pooler]
@misc = "spacy_bionen.SpanPooler.v1"
poolings = ["first", "last", "average", "width"]

[ner.model.tok2vec]
@architectures = "spacy_bionen.TransformerListener.v1"
"""


class SpanRecognizer(SpanHead):
    """The model has a column for each label, and a last one for "none"."""

    def __init__(
        self,
        vocab: Vocab,
        model: Model,
        name: str = "bionen_ner",
        *,
        suggester: Suggester,
        spans_key: str,
        threshold: float,
        use_abbreviations: bool,
        loss_weight: float,
        scorer: Callable | None,
    ) -> None:
        super().__init__(vocab, model, name, loss_weight, scorer)
        self.suggester = suggester
        self.spans_key = spans_key
        self.threshold = threshold
        self.use_abbreviations = use_abbreviations
        self.cfg["labels"] = []

    @property
    def labels(self) -> tuple[str, ...]:
        return tuple(self.cfg["labels"])

    @property
    def label_data(self) -> list[str]:
        return list(self.labels)

    def add_label(self, label: str) -> int:
        if label in self.labels:
            return 0
        self._allow_extra_label()
        self.cfg["labels"].append(label)
        self.vocab.strings.add(label)
        return 1

    def initialize(
        self,
        get_examples: Callable[[], Iterable[Example]],
        *,
        nlp: Language | None = None,
        labels: list[str] | None = None,
    ) -> None:
        validate_get_examples(get_examples, "SpanRecognizer.initialize")
        found = {span.label_ for example in get_examples() for span in self._gold(example.y)}
        for label in [*(labels or []), *sorted(found)]:
            self.add_label(label)
        self._require_labels()
        self.model.set_dim("nO", len(self.labels) + 1)
        self._initialize_model(get_examples)
        shim_of(self.model).module.output.bias.data[-1] = NONE_BIAS

    def predict(self, docs: Iterable[Doc]) -> tuple[Ragged, Floats2d]:
        """The suggested spans, and their logits."""
        docs = list(docs)
        spans = self.suggester(docs, ops=self.model.ops)
        if not spans.dataXd.size:
            return spans, self.model.ops.alloc2f(0, len(self.labels) + 1)
        return spans, self.model.predict((docs, spans))

    def set_annotations(self, docs: Iterable[Doc], scores: tuple[Ragged, Floats2d]) -> None:
        suggested, logits = scores
        ops = self.model.ops
        by_doc = split_rows(suggested.dataXd, suggested, ops), split_rows(logits, suggested, ops)
        for doc, ranges, doc_logits in zip(docs, *by_doc, strict=False):
            probabilities = softmax(doc_logits, axis=1)[:, :-1] if len(ranges) else doc_logits
            best = probabilities.max(axis=1)
            # Together the labels must be likely enough, though the model may waver between them.
            rows = numpy.flatnonzero(probabilities.sum(axis=1) >= self.threshold)
            labels = probabilities[rows].argmax(axis=1)
            chosen = zip(ranges[rows].tolist(), labels, best[rows].tolist(), strict=True)
            found = [
                Scored(Span(doc, start, end, self.labels[label]), score)
                for (start, end), label, score in chosen
            ]
            if self.use_abbreviations:
                found = follow_long_forms(doc, found)
            doc.spans[self.spans_key] = SpanGroup(
                doc,
                attrs={"scores": [item.score for item in found]},
                spans=[item.span for item in found],
            )
            doc.ents = [item.span for item in best_without_overlap(doc, found)]

    def _backpropagate(self, examples: list[Example]) -> float:
        docs = [example.x for example in examples]
        spans = self.suggester(docs, ops=self.model.ops)
        logits, backprop = self.model.begin_update((docs, spans))
        loss, d_logits = self.get_loss(examples, (spans, logits))
        backprop(self.loss_weight * d_logits)
        return loss

    def get_loss(self, examples: Iterable[Example], scores: Any) -> tuple[float, Any]:
        spans, logits = scores
        ranges = split_rows(spans.dataXd, spans, self.model.ops)
        right = [self._right_classes(*pair) for pair in zip(examples, ranges, strict=True)]
        return with_gradient(marginal_nll, logits, numpy.concatenate(right))

    def _gold(self, reference: Doc) -> Iterable[Span]:
        return reference.spans.get(self.spans_key, reference.ents)

    def _right_classes(self, example: Example, ranges: numpy.ndarray) -> numpy.ndarray:
        """A span that is not gold is "none", or has any label that its corpus does not mark."""
        marked = example.y._.bionen_marked_labels
        if marked is None:
            is_annotated = self.spans_key in example.y.spans or example.y.has_annotation("ENT_IOB")
            marked = self.labels if is_annotated else ()
        may_be = [label not in marked for label in self.labels] + [True]
        right = numpy.tile(may_be, (len(ranges), 1))
        rows = {tuple(pair): row for row, pair in enumerate(ranges.tolist())}
        gold = [s for s in aligned(example, self._gold(example.y)) if (s.start, s.end) in rows]
        right[[rows[span.start, span.end] for span in gold]] = False
        for span in gold:
            if span.label_ not in self.labels:
                raise InputError(
                    f'The label "{span.label_}" is not among those of {self.name}, {self.labels}: '
                    "initialize the component with examples of it"
                )
            right[rows[span.start, span.end], self.labels.index(span.label_)] = True
        return right


@Language.factory(
    "bionen_ner",
    assigns=["doc.ents", "doc.spans"],
    default_config=Config().from_str(DEFAULT_CONFIG)["ner"],
    default_score_weights={"ents_f": 1.0, "ents_p": 0.0, "ents_r": 0.0},
)
def make_span_recognizer(
    nlp: Language,
    name: str,
    model: Model,
    suggester: Suggester,
    spans_key: str,
    threshold: float,
    use_abbreviations: bool,
    loss_weight: float,
    scorer: Callable | None,
) -> SpanRecognizer:
    return SpanRecognizer(
        nlp.vocab,
        model,
        name,
        suggester=suggester,
        spans_key=spans_key,
        threshold=threshold,
        use_abbreviations=use_abbreviations,
        loss_weight=loss_weight,
        scorer=scorer,
    )

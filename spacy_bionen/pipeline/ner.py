"""`bionen_ner`: a span categorizer with a class for "none"."""

from collections.abc import Callable, Iterable
from functools import partial
from typing import Any

import numpy
from scipy.special import expit, logit
from spacy.language import Language
from spacy.tokens import Doc, Span, SpanGroup
from spacy.training import Example, validate_get_examples
from spacy.vocab import Vocab
from thinc.api import Config, Model
from thinc.types import Floats2d, Ragged

from ..arrays import softmax
from ..errors import InputError
from ..models.losses import marginal_nll, with_gradient
from ..models.shim import shim_of
from ..models.suggesters import Suggester, split_rows
from ..threads import one_thread
from .agreement import agree
from .documents import DOUBTS_KEY
from .head import SpanHead, aligned
from .linking import link_scores
from .selection import Scored, best_without_overlap, follow_long_forms

# Few spans are mentions. Starting from that saves the first steps from learning only this.
NONE_BIAS = 5.0
# The linker is not asked about likelier spans: it would seldom change their fate.
SURE = 0.95

DEFAULT_CONFIG = """
[ner]
spans_key = "sc"
threshold = 0.5
use_abbreviations = true
document_weight = 0.5
link_weight = 1.5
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
        document_weight: float,
        link_weight: float,
        link_scores: Callable[[list[Span]], numpy.ndarray | None],
        loss_weight: float,
        scorer: Callable | None,
    ) -> None:
        super().__init__(vocab, model, name, loss_weight, scorer)
        self.suggester = suggester
        self.spans_key = spans_key
        self.threshold = threshold
        self.use_abbreviations = use_abbreviations
        self.document_weight = document_weight
        self.link_weight = link_weight
        self.link_scores = link_scores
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

    @one_thread()
    def predict(self, docs: Iterable[Doc]) -> tuple[Ragged, Floats2d]:
        """The suggested spans, and their logits."""
        docs = list(docs)
        spans = self.suggester(docs, ops=self.model.ops)
        if not spans.dataXd.size:
            return spans, self.model.ops.alloc2f(0, len(self.labels) + 1)
        return spans, self.model.predict((docs, spans))

    @one_thread()
    def set_annotations(self, docs: Iterable[Doc], scores: tuple[Ragged, Floats2d]) -> None:
        suggested, logits = scores
        ops = self.model.ops
        by_doc = split_rows(suggested.dataXd, suggested, ops), split_rows(logits, suggested, ops)
        for doc, ranges, doc_logits in zip(docs, *by_doc, strict=False):
            found = self._choose(doc, ranges, doc_logits) if len(ranges) else []
            doc.spans[self.spans_key] = SpanGroup(
                doc,
                attrs={"scores": [item.score for item in found]},
                spans=[item.span for item in found],
            )
            doc.ents = [item.span for item in best_without_overlap(doc, found)]

    def _choose(self, doc: Doc, ranges: numpy.ndarray, logits: numpy.ndarray) -> list[Scored]:
        # Sums over a few classes are fast only if each class lies in one piece.
        chances = softmax(numpy.asfortranarray(logits))[:, :-1]
        if self.document_weight:
            chances = agree(doc, ranges, chances, self.document_weight)
        # Together the labels must be likely enough, though the model may waver between them.
        totals = chances.sum(axis=1)
        reach = expit(logit(self.threshold) - self.link_weight / 2)
        rows = numpy.flatnonzero(totals >= reach)
        pairs = zip(ranges[rows].tolist(), chances[rows].argmax(axis=1), strict=True)
        spans = [Span(doc, start, end, self.labels[label]) for (start, end), label in pairs]
        revised = self._with_link_scores(spans, totals[rows].clip(max=1))
        scores = chances[rows].max(axis=1) * revised / totals[rows].clip(min=1e-30)
        found = [
            Scored(span, score)
            for span, score, total in zip(spans, scores.tolist(), revised, strict=True)
            if total >= self.threshold
        ]
        return follow_long_forms(doc, found) if self.use_abbreviations else found

    def _with_link_scores(self, spans: list[Span], chances: numpy.ndarray) -> numpy.ndarray:
        """A doubtful span gains if it is surely a concept's name, and loses if it is not."""
        rows = numpy.flatnonzero(chances < SURE)
        if not self.link_weight or not len(rows):
            return chances
        revised = chances.copy()
        if (scores := self.link_scores([spans[row] for row in rows])) is not None:
            revised[rows] = expit(logit(chances[rows]) + self.link_weight * (scores - 0.5))
        return revised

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
        """A span that is not gold is "none", or has any label that is in doubt there: by the
        document's list of doubts, or else because its corpus does not mark the label."""
        marked = None if DOUBTS_KEY in example.y.spans else example.y._.bionen_marked_labels
        if marked is None:
            is_annotated = self.spans_key in example.y.spans or example.y.has_annotation("ENT_IOB")
            marked = self.labels if is_annotated else ()
        may_be = [label not in marked for label in self.labels] + [True]
        right = numpy.tile(may_be, (len(ranges), 1))
        for doubt in aligned(example, example.y.spans.get(DOUBTS_KEY, [])):
            if doubt.label_ in self.labels:
                overlaps = (ranges[:, 0] < doubt.end) & (doubt.start < ranges[:, 1])
                right[overlaps, self.labels.index(doubt.label_)] = True
        gold = aligned(example, self._gold(example.y))
        rows = [(ranges == (span.start, span.end)).all(axis=1) for span in gold]
        for row in rows:
            right[row] = False
        for span, row in zip(gold, rows, strict=True):
            if span.label_ not in self.labels:
                raise InputError(
                    f'The label "{span.label_}" is not among those of {self.name}, {self.labels}: '
                    "initialize the component with examples of it"
                )
            right[row, self.labels.index(span.label_)] = True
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
    document_weight: float,
    link_weight: float,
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
        document_weight=document_weight,
        link_weight=link_weight,
        link_scores=partial(link_scores, nlp),
        loss_weight=loss_weight,
        scorer=scorer,
    )

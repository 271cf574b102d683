"""What the two heads have in common."""

from collections.abc import Callable, Iterable
from itertools import islice
from typing import Any

import numpy
from spacy.language import Language
from spacy.pipeline import TrainablePipe
from spacy.tokens import Doc, Span
from spacy.training import Example, validate_examples
from spacy.vocab import Vocab
from thinc.api import Model, Optimizer, set_dropout_rate

from ..models.suggesters import join_spans

# A corpus reader.
Documents = Callable[[Language], Iterable[Example]]


class SpanHead(TrainablePipe):
    def __init__(
        self, vocab: Vocab, model: Model, name: str, loss_weight: float, scorer: Callable | None
    ) -> None:
        self.vocab = vocab
        self.model = model
        self.name = name
        self.loss_weight = loss_weight
        self.scorer = scorer
        self.cfg: dict[str, Any] = {}

    def update(
        self,
        examples: Iterable[Example],
        *,
        drop: float = 0.0,
        sgd: Optimizer | None = None,
        losses: dict[str, float] | None = None,
    ) -> dict[str, float]:
        examples = list(examples)
        validate_examples(examples, f"{self.name}.update")
        losses = {} if losses is None else losses
        losses.setdefault(self.name, 0.0)
        # On a batch with no token the encoder does not run either.
        if any(len(example.x) for example in examples):
            set_dropout_rate(self.model, drop)
            losses[self.name] += self._backpropagate(examples)
            if sgd is not None:
                self.finish_update(sgd)
        return losses

    def _backpropagate(self, examples: list[Example]) -> float:
        """Send back the gradient times `loss_weight`, even if it is zero, and give the loss."""
        raise NotImplementedError

    def _initialize_model(self, get_examples: Callable[[], Iterable[Example]]) -> None:
        docs = [example.x for example in islice(get_examples(), 10)]
        docs = [doc for doc in docs if len(doc)] or [Doc(self.vocab, words=["word"])]
        self.model.initialize(
            X=(docs, join_spans([token_ranges([]) for _ in docs], self.model.ops))
        )


def token_ranges(spans: Iterable[Span]) -> numpy.ndarray:
    return numpy.array([(span.start, span.end) for span in spans], "int32").reshape(-1, 2)


def aligned(example: Example, gold_spans: Iterable[Span]) -> list[Span]:
    """The gold spans that fall on the predicted document's tokens, with their labels and ids."""
    found = []
    is_same_text = example.x.text == example.y.text
    for gold in gold_spans:
        if is_same_text:
            span = example.x.char_span(gold.start_char, gold.end_char)
        else:
            span = next(iter(example.get_aligned_spans_y2x([gold])), None)
        if span:
            found.append(Span(example.x, span.start, span.end, gold.label_, kb_id=gold.kb_id_))
    return found

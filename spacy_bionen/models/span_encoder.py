"""The network of both heads: token vectors in, one output row for each span."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy
import torch
from spacy.tokens import Doc
from spacy.util import registry
from thinc.api import Model
from thinc.types import Floats2d, Ragged
from torch import Tensor, nn

from ..errors import InputError
from .activation import GELU
from .features import feature_rows, initialize_features
from .pooling import PoolerBuilder
from .shim import ModuleShim, shim_of
from .suggesters import is_word, split_rows

SpanEncoder = Model[tuple[list[Doc], Ragged], Floats2d]

# Bounds the memory that a long document needs.
SPANS_PER_CALL = 16_384


class SpanNetwork(nn.Module):
    def __init__(self, pooler: PoolerBuilder, n_inputs: int, n_features: int, n_outputs: int):
        super().__init__()
        self.pooler = pooler(n_inputs)
        self.feature_vectors = nn.Parameter(torch.zeros(n_features, pooler.width))
        self.activation = GELU()
        self.output = nn.Linear(pooler.width, n_outputs)

    def forward(self, tokens: Tensor, starts: Tensor, ends: Tensor, flags: Tensor) -> Tensor:
        hidden = self.pooler(tokens, starts, ends) + flags @ self.feature_vectors
        return self.output(self.activation(hidden))


@registry.architectures("spacy_bionen.SpanEncoder.v1")
def build_span_encoder(
    tok2vec: Model[list[Doc], list[Floats2d]],
    pooler: PoolerBuilder,
    dictionary_features: Model | None = None,
    learn_rate_factor: float = 1.0,
) -> SpanEncoder:
    """The component sets the number of outputs, `nO`."""
    if pooler.needs_cls:
        if "with_cls" not in tok2vec.attrs:
            raise InputError(
                "Only spacy_bionen.TransformerListener.v1 gives a CLS vector: use it, or take "
                '"cls" out of `poolings`'
            )
        tok2vec.attrs["with_cls"] = True
    return Model(
        "span_encoder",
        _forward,
        init=_init,
        layers=[tok2vec] if dictionary_features is None else [tok2vec, dictionary_features],
        refs={"tok2vec": tok2vec},
        dims={"nO": None},
        attrs={"dropout_rate": 0.0},
        shims=[ModuleShim(partial(SpanNetwork, pooler), learn_rate_factor)],
    )


def _init(model: SpanEncoder, X: Any = None, Y: Any = None) -> None:
    tok2vec, *features = model.layers
    docs, _ = X
    tok2vec.initialize(X=docs)
    shim_of(model).build(
        n_inputs=tok2vec.predict(docs)[0].shape[1],
        n_features=initialize_features(features),
        n_outputs=model.get_dim("nO"),
    )


def _forward(
    model: SpanEncoder, inputs: tuple[list[Doc], Ragged], is_train: bool
) -> tuple[Floats2d, Callable]:
    ops = model.ops
    tok2vec, *features = model.layers
    docs, ragged = inputs
    shim = shim_of(model)
    shim.check_built()
    vectors, backprop_vectors = tok2vec(docs, is_train)
    spans_by_doc = split_rows(ragged.data, ragged, ops)
    outputs = [ops.alloc2f(0, model.get_dim("nO"))]
    callbacks = []
    for d, (doc, all_spans) in enumerate(zip(docs, spans_by_doc, strict=True)):
        if not len(all_spans):
            continue
        words, word_spans = _without_white_space(doc, all_spans)
        if not vectors[d].any() and is_word(doc).any():
            raise InputError(
                "The shared encoder has not run on this document: keep the `transformer` or "
                "`tok2vec` component enabled, and before the components that listen to it"
            )
        flags = feature_rows(features, (doc, all_spans), len(all_spans))
        for first in range(0, len(all_spans), SPANS_PER_CALL):
            block = slice(first, first + SPANS_PER_CALL)
            starts, ends = word_spans[block].T
            rows = ops.xp.asarray(words[starts.min() : ends.max()])
            tokens = vectors[d][rows]
            mask = (
                ops.get_dropout_mask(tokens.shape, model.attrs["dropout_rate"]) if is_train else 1
            )
            offset = starts.min()
            output, callback = shim(
                [tokens * mask, starts - offset, ends - offset, flags[block]], is_train
            )
            outputs.append(output)
            callbacks.append((d, rows, mask, len(output), callback))

    def backprop(d_outputs: Floats2d) -> Any:
        d_vectors = [ops.alloc2f(*part.shape) for part in vectors]
        first = 0
        for d, rows, mask, count, callback in callbacks:
            d_vectors[d][rows] += callback(d_outputs[first : first + count]) * mask
            first += count
        # Also when there was no span: the encoder waits for its last listener to call back.
        return backprop_vectors(d_vectors)

    return ops.xp.concatenate(outputs), backprop


def _without_white_space(doc: Doc, spans: numpy.ndarray) -> tuple[numpy.ndarray, numpy.ndarray]:
    """The tokens to pool, and the spans counted in those, so that a line break changes nothing."""
    kept = is_word(doc)
    if kept.all():
        return numpy.arange(len(doc)), spans.astype(int)
    before = numpy.concatenate([[0], numpy.cumsum(kept)])
    is_blank = before[spans[:, 0]] == before[spans[:, 1]]
    kept[spans[is_blank, 0]] = True
    return numpy.flatnonzero(kept), numpy.concatenate([[0], numpy.cumsum(kept)])[spans]

"""The networks of BioSyn's linker and of the thesis's: a mention's score for each name."""

from collections.abc import Callable
from typing import Any

import numpy
import torch
from spacy.tokens import Doc
from spacy.util import registry
from thinc.api import Model
from thinc.types import Ragged
from torch import Tensor, nn

from ..arrays import ranges
from ..errors import InputError
from .lstm import TokenVectors
from .name_encoder import NameEncoder
from .shim import ModuleShim, shim_of
from .span_encoder import SpanEncoder
from .suggesters import split_rows

DENSE_SCALE = 20.0
# One number that must travel far.
SPARSE_WEIGHT_RATE_FACTOR = 200.0


class HybridScore(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.sparse_weight = nn.Parameter(torch.zeros(()))

    def forward(self, vectors: Tensor, sparse: Tensor) -> Tensor:
        """`vectors` are the mentions' and then the names'; `sparse` has a row for each mention."""
        mentions, names = nn.functional.normalize(vectors, dim=1).split(list(sparse.shape))
        return DENSE_SCALE * mentions @ names.T + self.sparse_weight * sparse


@registry.architectures("spacy_bionen.SynonymLinker.v1")
def build_synonym_linker(
    name_encoder: NameEncoder, mention_encoder: SpanEncoder | None = None, refresh_every: int = 500
) -> Model:
    """With no `mention_encoder`, the name encoder reads the mention alone, as in BioSyn. While the
    name encoder learns, the vocabulary is embedded anew every `refresh_every` steps."""
    score: Model = Model(
        "hybrid_score",
        _score,
        shims=[ModuleShim(HybridScore, SPARSE_WEIGHT_RATE_FACTOR)],
    )
    parts: dict[str, Any] = {"name_encoder": name_encoder, "score": score}
    parts |= {} if mention_encoder is None else {"mention_encoder": mention_encoder}
    return Model(
        "synonym_linker",
        _forward,
        init=_init,
        layers=list(parts.values()),
        refs={"mention_encoder": None} | parts,
        attrs={"refresh_every": refresh_every},
    )


def _score(model: Model, inputs: Any, is_train: bool) -> tuple[Any, Callable]:
    return shim_of(model)(inputs, is_train)


def _init(model: Model, X: Any = None, Y: Any = None) -> None:
    width = model.get_ref("name_encoder").initialize().get_dim("nO")
    shim_of(model.get_ref("score")).build()
    if encoder := model.maybe_get_ref("mention_encoder"):
        encoder.set_dim("nO", width)
        encoder.initialize(X=X)


def _forward(model: Model, inputs: Any, is_train: bool) -> tuple[Any, Callable]:
    """The mentions' vectors, from their texts, their documents and their spans."""
    texts, *in_context = inputs
    if encoder := model.maybe_get_ref("mention_encoder"):
        return encoder(tuple(in_context), is_train)
    return model.get_ref("name_encoder")(texts, is_train)


@registry.architectures("spacy_bionen.SpanMean.v1")
def build_span_mean(tok2vec: TokenVectors) -> SpanEncoder:
    """The mean of a span's token vectors. With no layer of its own, it starts in the space of a
    name encoder that has the same pretrained weights."""
    return Model(
        "span_mean",
        _span_mean,
        init=_init_span_mean,
        layers=[tok2vec],
        refs={"tok2vec": tok2vec},
        dims={"nO": None},
    )


def _init_span_mean(model: SpanEncoder, X: Any = None, Y: Any = None) -> None:
    docs, _ = X
    width = model.layers[0].initialize(X=docs).predict(docs)[0].shape[1]
    if width != model.get_dim("nO"):
        raise InputError(
            f"The tokens' vectors are {width} wide and the names' {model.get_dim('nO')}: give "
            "both encoders the same pretrained model"
        )


def _span_mean(
    model: SpanEncoder, inputs: tuple[list[Doc], Ragged], is_train: bool
) -> tuple[Any, Callable]:
    docs, spans = inputs
    ops = model.ops
    vectors, backprop_vectors = model.layers[0](docs, is_train)
    tokens = ops.xp.concatenate(vectors)
    offsets = numpy.cumsum([0, *map(len, docs)])
    by_doc = zip(split_rows(spans.data, spans, ops), offsets, strict=False)
    starts, ends = numpy.concatenate([own + offset for own, offset in by_doc]).reshape(-1, 2).T
    lengths = ops.xp.asarray(ends - starts, "int32")
    rows = ops.xp.asarray(ranges(starts, ends - starts), "int32")

    def backprop(d_means: Any) -> Any:
        d_tokens = ops.alloc2f(*tokens.shape)
        if len(rows):
            ops.scatter_add(
                d_tokens, rows, ops.backprop_reduce_mean(ops.as_contig(d_means), lengths)
            )
        return backprop_vectors(ops.xp.split(d_tokens, offsets[1:-1].tolist()))

    return ops.reduce_mean(tokens[rows], lengths) if len(rows) else tokens[:0], backprop

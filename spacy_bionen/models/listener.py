"""From the shared transformer's wordpieces to a vector for each token."""

from collections.abc import Callable
from functools import partial
from typing import Any, Literal

from spacy.tokens import Doc
from spacy.util import registry
from spacy_transformers.data_classes import TransformerData
from spacy_transformers.layers import TransformerListener
from thinc.api import Model, Ops
from thinc.types import Floats2d
from transformers.utils.generic import ModelOutput

Pieces = Literal["mean", "first"]


@registry.architectures("spacy_bionen.TransformerListener.v1")
def build_transformer_listener(
    upstream: str = "*", pieces: Pieces = "mean"
) -> Model[list[Doc], list[Floats2d]]:
    """The mean of a token's wordpieces, or the first. A pooler that wants the CLS vector sets
    `with_cls`, and finds that of the token's window in the second half of each row."""
    listener = TransformerListener(upstream_name=upstream)
    return Model(
        "token_vectors",
        partial(_forward, pieces),
        layers=[listener],
        refs={"listener": listener},
        attrs={"with_cls": False},
    )


@registry.architectures("spacy_bionen.TransformerTokens.v1")
def build_transformer_tokens(
    transformer: Model, pieces: Pieces = "mean"
) -> Model[list[Doc], list[Floats2d]]:
    """The same over a `spacy_bionen.Transformer.v1` that is not shared."""
    own: Model = Model("own_transformer", _own_forward, layers=[transformer], dims={"nO": None})
    return Model(
        "token_vectors",
        partial(_forward, pieces),
        init=_own_init,
        layers=[own],
        attrs={"with_cls": False},
    )


def _own_init(model: Model, X: Any = None, Y: Any = None) -> None:
    own = model.layers[0]
    own.set_dim("nO", own.layers[0].initialize().get_dim("nO"))


def _own_forward(model: Model, docs: list[Doc], is_train: bool) -> tuple[Any, Callable]:
    batch, backprop = model.layers[0](docs, is_train)
    return batch.doc_data, lambda d_data: backprop([data.tensors[0] for data in d_data])


def _forward(
    pieces: Pieces, model: Model, docs: list[Doc], is_train: bool
) -> tuple[list[Floats2d], Callable]:
    encoded, backprop_listener = model.layers[0](docs, is_train)
    width = model.layers[0].get_dim("nO")
    pooled = [
        _pool(model.ops, data, len(doc), width, pieces, model.attrs["with_cls"])
        for data, doc in zip(encoded, docs, strict=True)
    ]

    def backprop(d_vectors: list[Floats2d]) -> Any:
        return backprop_listener([back(d) for (_, back), d in zip(pooled, d_vectors, strict=True)])

    return [vectors for vectors, _ in pooled], backprop


def _pool(
    ops: Ops, data: TransformerData, n_tokens: int, width: int, pieces: Pieces, with_cls: bool
) -> tuple[Any, Callable]:
    states = data.model_output.get("last_hidden_state", ops.alloc3f(0, 0, width))
    flat = states.reshape(-1, width)
    places = ops.xp.asarray(data.align.data, "int32").reshape(-1)
    counts: Any = ops.asarray1i(data.align.lengths)
    if pieces == "first":
        places, counts = places[(counts.cumsum() - counts)[counts > 0]], counts.clip(0, 1)
    sources = [places, places - places % max(1, states.shape[1])] if with_cls else [places]
    if len(places):
        vectors = ops.xp.hstack([ops.reduce_mean(flat[rows], counts) for rows in sources])
    else:
        vectors = ops.alloc2f(n_tokens, width * len(sources))

    def backprop(d_vectors: Any) -> TransformerData:
        d_flat = ops.alloc2f(*flat.shape)
        for i, rows in enumerate(sources if len(places) else []):
            d_part = ops.as_contig(d_vectors[:, i * width : (i + 1) * width])
            ops.scatter_add(d_flat, rows, ops.backprop_reduce_mean(d_part, counts))
        d_states = ModelOutput(last_hidden_state=d_flat.reshape(states.shape))
        return TransformerData(data.wordpieces, d_states, data.align)

    return vectors, backprop

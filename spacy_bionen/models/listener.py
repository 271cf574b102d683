"""From the shared transformer's wordpieces to a vector for each token."""

from collections.abc import Callable
from typing import Any

from spacy.tokens import Doc
from spacy.util import registry
from spacy_transformers.data_classes import TransformerData
from spacy_transformers.layers import TransformerListener
from thinc.api import Model, Ops
from thinc.types import Floats2d
from transformers.utils.generic import ModelOutput


@registry.architectures("spacy_bionen.TransformerListener.v1")
def build_transformer_listener(upstream: str = "*") -> Model[list[Doc], list[Floats2d]]:
    """The mean of a token's wordpieces. A pooler that wants the CLS vector sets `with_cls`, and
    finds that of the token's window in the second half of each row."""
    listener = TransformerListener(upstream_name=upstream)
    return Model(
        "token_vectors",
        _forward,
        layers=[listener],
        refs={"listener": listener},
        attrs={"with_cls": False},
    )


def _forward(model: Model, docs: list[Doc], is_train: bool) -> tuple[list[Floats2d], Callable]:
    encoded, backprop_listener = model.layers[0](docs, is_train)
    width = model.layers[0].get_dim("nO")
    pooled = [
        _pool(model.ops, data, len(doc), width, model.attrs["with_cls"])
        for data, doc in zip(encoded, docs, strict=True)
    ]

    def backprop(d_vectors: list[Floats2d]) -> Any:
        return backprop_listener([back(d) for (_, back), d in zip(pooled, d_vectors, strict=True)])

    return [vectors for vectors, _ in pooled], backprop


def _pool(
    ops: Ops, data: TransformerData, n_tokens: int, width: int, with_cls: bool
) -> tuple[Any, Callable]:
    states = data.model_output.get("last_hidden_state", ops.alloc3f(0, 0, width))
    flat = states.reshape(-1, width)
    places = ops.xp.asarray(data.align.data, "int32").reshape(-1)
    counts = ops.asarray1i(data.align.lengths)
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

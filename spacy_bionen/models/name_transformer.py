"""A transformer that gives a name its vector, with no context."""

from collections.abc import Callable
from functools import partial
from itertools import chain
from typing import Any, Literal

import numpy
import torch
from spacy.util import registry
from thinc.api import Model
from torch import Tensor

from ..errors import InputError
from .name_encoder import NameEncoder
from .precision import mixed_precision
from .shim import ModuleShim, shim_of
from .transformer import PIECES_PER_CALL, FeaturedTransformer, build_from_pretrained

NamePooling = Literal["cls", "mean"]


class PooledTransformer(FeaturedTransformer):
    def __init__(self, pooling: NamePooling, **spec: Any) -> None:
        super().__init__(n_features=0, **spec)
        self.pooling = pooling

    def forward(self, pieces: Tensor, lengths: Tensor, is_rough: Tensor) -> Tensor:
        """Names of like length go through together, since padding costs time."""
        order = lengths.argsort(descending=True, stable=True)
        vectors = []
        with mixed_precision(self.training or bool(is_rough), pieces.device):
            rest = order
            while len(rest):
                longest = int(lengths[rest[0]])
                rows = rest[: max(1, PIECES_PER_CALL // longest)]
                rows = rows[lengths[rows] >= 0.7 * longest]
                vectors.append(self._pooled(pieces[rows, :longest], lengths[rows, None]))
                rest = rest[len(rows) :]
        return torch.cat(vectors)[order.argsort()]

    def _pooled(self, pieces: Tensor, lengths: Tensor) -> Tensor:
        places = torch.arange(pieces.shape[1], device=pieces.device)
        states = self.encoder(pieces, attention_mask=places < lengths).last_hidden_state.float()
        if self.pooling == "cls":
            return states[:, 0]
        is_text = (places > 0) & (places < lengths - 1)
        return (states * is_text[..., None]).sum(dim=1) / (lengths - 2)


@registry.architectures("spacy_bionen.NameTransformer.v1")
def build_name_transformer(
    name: str | None, pooling: NamePooling = "cls", max_pieces: int = 25
) -> NameEncoder:
    """`name` is a Hugging Face model or a folder, read at initialization only. The mean leaves out
    the special pieces. While the attribute `is_rough` is set, it predicts as it trains: fast."""
    if max_pieces < 3:
        raise InputError(f"{max_pieces} wordpieces have no room for a name: use 3 or more")
    return Model(
        "name_transformer",
        partial(_forward, max_pieces),
        init=partial(_init, name, max_pieces),
        dims={"nO": None},
        attrs={"is_rough": False},
        shims=[ModuleShim(partial(PooledTransformer, pooling))],
    )


def embed_many(model: NameEncoder, names: list[str]) -> numpy.ndarray:
    """A whole vocabulary: in bfloat16 where that is faster, and a block at a time."""
    model.attrs["is_rough"] = True
    try:
        blocks = (model.predict(names[at : at + 8192]) for at in range(0, len(names), 8192))
        return numpy.concatenate(list(map(model.ops.to_numpy, blocks)))
    finally:
        model.attrs["is_rough"] = False


def _init(name: str | None, max_pieces: int, model: Model, X: Any = None, Y: Any = None) -> None:
    if not shim_of(model).is_built:
        build_from_pretrained(model, name, max_pieces)


def _forward(
    max_pieces: int, model: Model, names: list[str], is_train: bool
) -> tuple[Any, Callable]:
    shim = shim_of(model)
    special, split = shim.module.special, shim.module.splitter.pieces
    if not names:
        return model.ops.alloc2f(0, model.get_dim("nO")), lambda d_vectors: []
    pieces = numpy.full((len(names), max_pieces), special.padding)
    lengths = numpy.zeros(len(names), int)
    for row, name in enumerate(names):
        own = list(chain(*map(split, name.split())))[: max_pieces - 2] or [special.unknown]
        lengths[row] = len(own) + 2
        pieces[row, : lengths[row]] = [special.first, *own, special.last]
    return shim([pieces, lengths, numpy.array(model.attrs.get("is_rough", False))], is_train)

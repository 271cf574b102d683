"""The network of TTI-COIN's linker: a mention's cosine with a learned vector for each concept."""

from collections.abc import Callable
from typing import Any

import numpy
import torch
from spacy.util import registry
from thinc.api import Model
from torch import Tensor, nn
from torch.nn.functional import normalize

from ..errors import InputError
from .name_encoder import NameEncoder
from .name_transformer import embed_many
from .precision import mixed_precision
from .shim import ModuleShim, SparseShim, shim_of

# The class of "no concept", which has a learned score in place of a cosine.
NIL_CLASS = 0
START_OF_NIL_SCORE = 0.5
# These start from nothing, so they learn faster than the pretrained weights.
PROJECTION_RATE_FACTOR = 2.0
TABLE_RATE_FACTOR = 20.0


class Projection(nn.Module):
    def __init__(self, n_inputs: int, width: int) -> None:
        super().__init__()
        self.linear = nn.Linear(n_inputs, width)
        nn.init.orthogonal_(self.linear.weight)

    def forward(self, pooled: Tensor) -> Tensor:
        return normalize(self.linear(pooled).tanh(), dim=1)


class ConceptVectors(nn.Module):
    def __init__(self, n_classes: int, width: int) -> None:
        super().__init__()
        self.vectors = nn.Embedding(n_classes, width, sparse=True)
        self.nil_score = nn.Embedding(1, 1, sparse=True)
        nn.init.normal_(self.vectors.weight, std=width**-0.5)
        nn.init.constant_(self.nil_score.weight, START_OF_NIL_SCORE)

    def forward(self, mentions: Tensor, classes: Tensor) -> Tensor:
        cosines = mentions @ normalize(self.vectors(classes), dim=1).T
        return torch.where(classes == NIL_CLASS, self.nil_score(classes.new_zeros(1)), cosines)

    @torch.no_grad()
    def nearest(self, mentions: numpy.ndarray, k: int, is_rough: bool) -> numpy.ndarray:
        table = self.vectors.weight[NIL_CLASS + 1 :]
        with mixed_precision(is_rough, table.device):
            products = torch.from_numpy(mentions).to(table.device) @ table.T
        cosines = products / table.norm(dim=1)
        return cosines.topk(min(k, len(table))).indices.cpu().numpy() + NIL_CLASS + 1


@registry.architectures("spacy_bionen.ConceptVectorLinker.v1")
def build_concept_vector_linker(
    name_encoder: NameEncoder,
    total_steps: int,
    overwrite_after: float | None = 0.75,
    width: int = 256,
    scale: float = 30.0,
    margin: float = 0.2,
    names_per_step: int = 64,
    corpus_share: float = 0.5,
) -> Model:
    """`scale` and `margin` are ArcFace's. Each step learns from the batch's mentions and from
    `names_per_step` names of the vocabulary; the mentions are up-sampled to `corpus_share` of the
    loss. After the share `overwrite_after` of the steps, concepts take their names' mean."""
    if not 0 <= corpus_share <= 1 or not 0 <= (overwrite_after or 0) < 1:
        raise InputError("`corpus_share` and `overwrite_after` are shares, from 0 to 1")
    parts: dict[str, Any] = {
        "name_encoder": name_encoder,
        "projection": Model(
            "projection", _shim, shims=[ModuleShim(Projection, PROJECTION_RATE_FACTOR)]
        ),
        "table": Model("table", _shim, shims=[SparseShim(ConceptVectors, TABLE_RATE_FACTOR)]),
    }
    model: Model = Model(
        "concept_linker",
        _forward,
        init=_init,
        layers=list(parts.values()),
        refs=parts,
        dims={"n_classes": None},
        attrs={
            "width": width,
            "scale": scale,
            "margin": margin,
            "names_per_step": names_per_step,
            "corpus_share": corpus_share,
            "overwrite_at": -1 if overwrite_after is None else int(overwrite_after * total_steps),
            "steps": 0,
        },
    )
    return model


def _shim(model: Model, inputs: Any, is_train: bool) -> tuple[Any, Callable]:
    return shim_of(model)(inputs, is_train)


def _init(model: Model, X: Any = None, Y: Any = None) -> None:
    name_encoder, projection, table = model.layers
    width = model.attrs["width"]
    shim_of(projection).build(n_inputs=name_encoder.initialize().get_dim("nO"), width=width)
    shim_of(table).build(n_classes=model.get_dim("n_classes"), width=width)


def _forward(model: Model, names: list[str], is_train: bool) -> tuple[Any, Callable]:
    """A unit vector for each name."""
    name_encoder, projection, _ = model.layers
    pooled, backprop_pooled = name_encoder(names, is_train)
    vectors, backprop_vectors = projection([pooled], is_train)
    return vectors, lambda d_vectors: backprop_pooled(backprop_vectors(d_vectors))


def overwrite(model: Model, names: list[str], classes: numpy.ndarray) -> None:
    """Each class of these names gets their mean vector, and Adam starts afresh."""
    name_encoder, projection, table = model.layers
    weight = shim_of(table).module.vectors.weight.data
    vectors = projection.predict([embed_many(name_encoder, names)])
    rows = torch.from_numpy(classes).to(weight.device)
    weight.index_fill_(0, rows, 0).index_add_(0, rows, torch.as_tensor(vectors))
    weight /= rows.bincount(minlength=len(weight)).clamp(min=1)[:, None]
    for part in model.layers:
        shim_of(part).reset_optimizer()

"""The linker's networks, and the loss of its contextual vector."""

from collections.abc import Callable
from typing import Any

import torch
from spacy.util import registry
from thinc.api import Model
from torch import Tensor, nn

from ..kb.candidates import N_NAME_FEATURES
from ..kb.choices import N_CHOICE_FEATURES
from .losses import marginal_nll
from .name_encoder import NameEncoder
from .ranker import build_ranker
from .span_encoder import SpanEncoder

CONTEXT_SCALE = 16.0


@registry.architectures("spacy_bionen.ContextualLinker.v1")
def build_contextual_linker(
    mention_encoder: SpanEncoder, name_encoder: NameEncoder, ranker_width: int = 32
) -> SpanEncoder:
    """Gives each mention's contextual vector, in the space of the name encoder, which is fixed."""
    parts: dict[str, Any] = {
        "mention_encoder": mention_encoder,
        "name_encoder": name_encoder,
        # They start from the two similarities, and from the probability by names.
        "name_ranker": build_ranker("name_ranker", N_NAME_FEATURES, ranker_width, [12, 4], -10),
        "choice_ranker": build_ranker("choice_ranker", N_CHOICE_FEATURES, ranker_width, [4], 0),
    }
    return Model("contextual_linker", _forward, init=_init, layers=list(parts.values()), refs=parts)


def _init(model: Model, X: Any = None, Y: Any = None) -> None:
    mention_encoder, name_encoder, *rankers = model.layers
    mention_encoder.set_dim("nO", name_encoder.initialize().get_dim("nO"))
    mention_encoder.initialize(X=X)
    for ranker in rankers:
        ranker.initialize()


def _forward(model: Model, inputs: Any, is_train: bool) -> tuple[Any, Callable]:
    return model.get_ref("mention_encoder")(inputs, is_train)


def context_loss(mentions: Tensor, names: Tensor, right: Tensor, allowed: Tensor) -> Tensor:
    similarities = torch.einsum("mnw,mw->mn", names, nn.functional.normalize(mentions, dim=1))
    return marginal_nll(CONTEXT_SCALE * similarities, right, allowed)

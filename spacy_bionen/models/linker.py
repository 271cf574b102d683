"""The linker's networks, and how their scores become probabilities."""

from collections.abc import Callable
from typing import Any

import numpy
import torch
from scipy.special import expit, softmax
from spacy.util import registry
from thinc.api import Model
from torch import Tensor, nn

from .losses import marginal_nll
from .name_encoder import NameEncoder
from .shim import ModuleShim, shim_of
from .span_encoder import SpanEncoder

CONTEXT_SCALE = 16.0


class NameRanker(nn.Module):
    """The logit of a name for a mention's text. That of "no concept" is zero."""

    def __init__(self, n_features: int, width: int) -> None:
        super().__init__()
        self.hidden = nn.Sequential(nn.Linear(n_features, width), nn.GELU(), nn.Linear(width, 1))
        self.direct = nn.Linear(n_features, 1)
        nn.init.zeros_(self.direct.weight)

    def forward(self, features: Tensor) -> Tensor:
        # Learn corrections to a fair start: the two similarities, which come first.
        start = 12 * features[..., 0] + 4 * features[..., 1] - 10
        return start + 3 * (self.direct(features) + self.hidden(features))[..., 0]


@registry.architectures("spacy_bionen.ContextualLinker.v1")
def build_contextual_linker(
    mention_encoder: SpanEncoder,
    name_encoder: NameEncoder,
    ranker_width: int = 32,
    learn_rate_factor: float = 1.0,
) -> SpanEncoder:
    """Gives each mention's contextual vector, in the space of the name encoder, which is fixed."""
    ranker: Model = Model(
        "name_ranker",
        _rank,
        dims={"nI": None, "nH": ranker_width},
        shims=[ModuleShim(NameRanker, learn_rate_factor)],
    )
    parts: dict[str, Any] = {
        "mention_encoder": mention_encoder,
        "name_encoder": name_encoder,
        "ranker": ranker,
    }
    return Model("contextual_linker", _forward, init=_init, layers=list(parts.values()), refs=parts)


def _init(model: Model, X: Any = None, Y: Any = None) -> None:
    mention_encoder, name_encoder, ranker = model.layers
    mention_encoder.set_dim("nO", name_encoder.initialize().get_dim("nO"))
    mention_encoder.initialize(X=X)
    shim_of(ranker).build(n_features=ranker.get_dim("nI"), width=ranker.get_dim("nH"))


def _forward(model: Model, inputs: Any, is_train: bool) -> tuple[Any, Callable]:
    return model.get_ref("mention_encoder")(inputs, is_train)


def _rank(model: Model, features: Any, is_train: bool) -> tuple[Any, Callable]:
    return shim_of(model)([features], is_train)


def context_loss(mentions: Tensor, names: Tensor, right: Tensor, allowed: Tensor) -> Tensor:
    similarities = torch.einsum("mnw,mw->mn", names, nn.functional.normalize(mentions, dim=1))
    return marginal_nll(CONTEXT_SCALE * similarities, right, allowed)


def text_loss(logits: Tensor, right: Tensor, allowed: Tensor) -> Tensor:
    """Where no allowed name is right, "no concept" is."""
    is_nil = ~(right & allowed).any(dim=1, keepdim=True)
    return marginal_nll(
        torch.cat([logits, torch.zeros_like(logits[:, :1])], dim=1),
        torch.cat([right, is_nil], dim=1),
        torch.cat([allowed, torch.ones_like(is_nil)], dim=1),
    )


def target_probabilities(
    targets: numpy.ndarray,
    text_logits: numpy.ndarray | None,
    context_cosines: numpy.ndarray,
    context_weight: float,
) -> tuple[dict[int, float], float]:
    """From one mention's candidate names, the probability of each target and of no concept.

    The text decides whether there is a concept; text and context together decide which. Each sums
    over a target's names first: two concepts may share the name that the text matches, and the
    context tells them apart by their other names.
    """
    if not len(targets):
        return {}, 1.0
    distinct = numpy.unique(targets)
    is_member = distinct[:, None] == targets

    def by_target(logits: numpy.ndarray) -> numpy.ndarray:
        return numpy.logaddexp.reduce(numpy.where(is_member, logits, -numpy.inf), axis=1)

    logits = context_weight * by_target(CONTEXT_SCALE * context_cosines)
    nil = 0.0
    if text_logits is not None:
        logits += by_target(text_logits)
        nil = float(expit(-numpy.logaddexp.reduce(text_logits)))
    probabilities = softmax(logits) * (1 - nil)
    return dict(zip(distinct.tolist(), probabilities.tolist(), strict=True)), nil

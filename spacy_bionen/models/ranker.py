"""The small networks that turn a candidate's features into its logit."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy
import torch
from thinc.api import Adam, Model, warmup_linear
from torch import Tensor, nn

from .activation import GELU
from .losses import marginal_nll, with_gradient
from .shim import ModuleShim, shim_of

EPOCHS = 12
ROWS_PER_BATCH = 128
LEARN_RATE = 0.01


class Ranker(nn.Module):
    """Learns corrections to a fair start: `bias`, plus the first features times `start`."""

    def __init__(self, n_features: int, width: int, start: list[float], bias: float) -> None:
        super().__init__()
        self.start, self.bias = start, bias
        self.hidden = nn.Sequential(
            nn.Linear(n_features, width), GELU(), nn.Linear(width, width), GELU()
        )
        self.output = nn.Linear(n_features + width, 1, bias=False)
        nn.init.zeros_(self.output.weight)

    def forward(self, features: Tensor) -> Tensor:
        start = features[..., : len(self.start)] @ features.new_tensor(self.start) + self.bias
        return start + self.output(torch.cat([features, self.hidden(features)], dim=-1))[..., 0]


class Lesson(NamedTuple):
    """Mentions with their candidates. Where none is right, one more with the logit zero is."""

    features: numpy.ndarray
    present: numpy.ndarray
    right: numpy.ndarray
    weights: numpy.ndarray


def build_ranker(name: str, n_features: int, width: int, start: list[float], bias: float) -> Model:
    init = partial(_init, {"n_features": n_features, "width": width, "start": start, "bias": bias})
    return Model(name, _forward, init=init, shims=[ModuleShim(Ranker)])


def _init(spec: dict[str, Any], model: Model, X: Any = None, Y: Any = None) -> None:
    shim_of(model).build(**spec)


def _forward(model: Model, features: Any, is_train: bool) -> tuple[Any, Callable]:
    return shim_of(model)([features], is_train)


def fit_ranker(model: Model, lessons: Sequence[Lesson], or_none: bool) -> None:
    """With `or_none`, the choice with the logit zero is open to every mention."""
    rows = [
        (features[present], right[present], weight)
        for lesson in lessons
        for features, present, right, weight in zip(*lesson, strict=True)
        if weight and present.any()
    ]
    starts = range(0, len(rows), ROWS_PER_BATCH)
    steps = EPOCHS * len(starts)
    rates: Any = warmup_linear(LEARN_RATE, steps // 20, steps)
    optimizer = Adam(rates, L2=0.03, use_averages=False)
    rng = numpy.random.default_rng(0)
    for _ in range(EPOCHS if rows else 0):
        order = rng.permutation(len(rows))
        for start in starts:
            batch = [rows[i] for i in order[start : start + ROWS_PER_BATCH]]
            features, right, weights = zip(*batch, strict=True)
            lengths = numpy.array([len(row) for row in right])
            present = numpy.arange(lengths.max()) < lengths[:, None]
            logits, backprop = model.begin_update(numpy.concatenate(features))
            arrays = present, numpy.concatenate(right), numpy.array(weights), numpy.array(or_none)
            backprop(with_gradient(_loss, logits, *arrays)[1])
            model.finish_update(optimizer)
            optimizer.step_schedules()


def _loss(
    logits: Tensor, present: Tensor, right: Tensor, weights: Tensor, or_none: Tensor
) -> Tensor:
    """`logits` and `right` hold the present candidates end to end."""
    logits = logits.new_zeros(present.shape).masked_scatter(present, logits)
    right = torch.zeros_like(present).masked_scatter(present, right)
    return marginal_nll(
        nn.functional.pad(logits, (0, 1)),
        torch.cat([right, ~right.any(dim=1, keepdim=True)], dim=1),
        torch.cat([present, or_none.expand(len(present), 1)], dim=1),
        weights / len(weights),
    )

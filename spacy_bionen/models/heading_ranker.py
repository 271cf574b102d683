"""The network that turns a candidate heading's features into its logit."""

from typing import Any

import numpy
from scipy.special import expit
from thinc.api import Adam, Linear, Model, Relu, chain, use_ops, warmup_linear

ROWS_PER_BATCH = 512
LEARN_RATE = 0.005


def build_heading_ranker(width: int) -> Model:
    """In thinc and on the CPU: on so few rows, a call into torch takes longer than the sums."""
    with use_ops("numpy"):
        return chain(Relu(width), Relu(width), Linear(1))


def fit_heading_ranker(
    model: Model, features: numpy.ndarray, right: numpy.ndarray, epochs: int
) -> None:
    model.initialize(X=features[:1])
    n_batches = -(-len(right) // ROWS_PER_BATCH)
    rates: Any = warmup_linear(LEARN_RATE, epochs * n_batches // 20, epochs * n_batches)
    optimizer = Adam(rates, L2=0.1, use_averages=False)
    rng = numpy.random.default_rng(0)
    for _ in range(epochs):
        for rows in numpy.array_split(rng.permutation(len(right)), n_batches):
            logits, backprop = model.begin_update(features[rows])
            backprop((expit(logits) - right[rows, None]) / numpy.float32(len(rows)))
            model.finish_update(optimizer)
            optimizer.step_schedules()


def predict_chances(model: Model, features: numpy.ndarray) -> numpy.ndarray:
    """`model.predict` would spend most of its time between the layers."""
    *hidden, (weights, bias) = ((own.get_param("W"), own.get_param("b")) for own in model.layers)
    for own_weights, own_bias in hidden:
        features = numpy.maximum(features @ own_weights.T + own_bias, 0)
    return expit(features @ weights[0] + bias[0])

"""Losses, written in torch and called with arrays."""

from collections.abc import Callable
from typing import Any

import torch
from thinc.api import torch2xp, xp2torch


def marginal_nll(
    logits: torch.Tensor,
    right: torch.Tensor,
    allowed: torch.Tensor | None = None,
    weights: torch.Tensor | None = None,
) -> torch.Tensor:
    """Minus the log of the probability that each row gives to its right columns together, summed.

    Columns that are not `allowed` are out of the softmax. A row with no right column adds nothing.
    """
    if allowed is not None:
        right = right & allowed
        logits = logits.masked_fill(~allowed, -torch.inf)
    answerable = right.any(dim=1)
    logits, right = logits[answerable], right[answerable]
    losses = logits.logsumexp(1) - logits.masked_fill(~right, -torch.inf).logsumexp(1)
    return (losses if weights is None else losses * weights[answerable]).sum()


def arcface(
    scale: float, margin: float, cosines: torch.Tensor, right: torch.Tensor, weights: torch.Tensor
) -> torch.Tensor:
    """Cross-entropy, with `margin` radians added to the angle of each row's `right` column
    (Deng et al., 2019)."""
    own = cosines.gather(1, right[:, None]).clamp(-1 + 1e-6, 1 - 1e-6)
    # Past half a turn the cosine would rise again.
    widened = (own.acos() + margin).clamp(max=torch.pi).cos()
    logits = scale * cosines.scatter(1, right[:, None], widened)
    return torch.nn.functional.cross_entropy(logits, right, reduction="none") @ weights


def with_gradient(loss: Callable[..., torch.Tensor], scores: Any, *rest: Any) -> tuple[float, Any]:
    """The value of `loss(scores, *rest)`, and its gradient with respect to the scores."""
    tensor = xp2torch(scores, requires_grad=True)
    value = loss(tensor, *(xp2torch(array, device=tensor.device) for array in rest))
    return value.item(), torch2xp(torch.autograd.grad(value, tensor)[0])

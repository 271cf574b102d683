"""One vector for a span, from the vectors of its tokens."""

from dataclasses import dataclass, replace
from typing import Literal, get_args

import torch
from spacy.util import registry
from torch import Tensor, nn
from torch.nn.functional import embedding_bag

from ..errors import InputError

Pooling = Literal["first", "last", "average", "max", "attention", "width", "cls"]

# Wider spans share the last width embedding.
MAX_WIDTH = 16


class SpanPooler(nn.Module):
    """Each pooling projects the tokens first, and the results are summed. That matches a linear
    layer over their concatenation, at a cost by token and not by span."""

    def __init__(
        self, poolings: list[str], token_width: int, width: int, scaled: bool = False
    ) -> None:
        super().__init__()
        self.token_width = token_width
        self.attention_scale = token_width**-0.5 if scaled else 1.0
        self.projections = nn.ModuleDict(
            {name: nn.Linear(token_width, width) for name in poolings if name != "width"}
        )
        self.widths = nn.Embedding(MAX_WIDTH, width) if "width" in poolings else None
        self.attention = nn.Linear(token_width, 1) if "attention" in poolings else None
        if self.widths is not None:
            nn.init.normal_(self.widths.weight, std=0.1)

    def forward(self, rows: Tensor, starts: Tensor, ends: Tensor) -> Tensor:
        tokens, cls = rows[:, : self.token_width], rows[:, self.token_width :]
        lengths = ends - starts
        offsets = lengths.cumsum(0) - lengths
        owners = torch.repeat_interleave(lengths)
        members = (starts - offsets)[owners] + torch.arange(len(owners), device=rows.device)
        pooled = []
        for name, project in self.projections.items():
            projected = project(cls if name == "cls" else tokens)
            if name in ("first", "cls", "last"):
                pooled.append(projected.index_select(0, ends - 1 if name == "last" else starts))
            elif name == "attention":
                weights = self._attend(tokens, members, owners, len(starts))
                pooled.append(
                    embedding_bag(
                        members, projected, offsets, mode="sum", per_sample_weights=weights
                    )
                )
            elif name == "average":
                # Only the sum has a vectorized kernel.
                sums = embedding_bag(members, projected, offsets, mode="sum")
                pooled.append(sums / lengths[:, None])
            else:
                pooled.append(embedding_bag(members, projected, offsets, mode="max"))
        if self.widths is not None:
            pooled.append(self.widths(lengths.clamp(max=MAX_WIDTH) - 1))
        return sum(pooled[1:], pooled[0])

    def _attend(self, tokens: Tensor, members: Tensor, owners: Tensor, n_spans: int) -> Tensor:
        """A softmax within each span."""
        assert self.attention is not None
        scores = self.attention(tokens)[members, 0] * self.attention_scale
        peaks = scores.new_full((n_spans,), -torch.inf).scatter_reduce(0, owners, scores, "amax")
        weights = (scores - peaks.detach()[owners]).exp()
        return weights / weights.new_zeros(n_spans).index_add(0, owners, weights)[owners]


@dataclass
class PoolerBuilder:
    """Makes the pooler once the width of the token vectors is known."""

    poolings: list[str]
    width: int
    scaled: bool = False

    @property
    def needs_cls(self) -> bool:
        return "cls" in self.poolings

    def __call__(self, row_width: int) -> SpanPooler:
        token_width = row_width // 2 if self.needs_cls else row_width
        return SpanPooler(self.poolings, token_width, self.width, self.scaled)


@registry.misc("spacy_bionen.SpanPooler.v1")
def build_span_pooler(poolings: list[Pooling], width: int = 128) -> PoolerBuilder:
    if not poolings or set(poolings) - set(get_args(Pooling)):
        raise InputError(f"`poolings` is {poolings}: choose one or more of {get_args(Pooling)}")
    return PoolerBuilder(list(poolings), width)


@registry.misc("spacy_bionen.SpanPooler.v2")
def build_scaled_span_pooler(poolings: list[Pooling], width: int = 128) -> PoolerBuilder:
    """Divides attention's scores by the root of the tokens' width. Unscaled, they soon leave some
    tokens no weight, and spans that differ by such a token get the same vector."""
    return replace(build_span_pooler(poolings, width), scaled=True)

"""A logit for a bag of sentences: attention over each one's wordpieces, then over the sentences."""

from collections.abc import Callable, Sequence
from enum import IntEnum
from functools import partial
from itertools import chain
from typing import Any, NamedTuple

import numpy
import torch
from thinc.api import Model
from torch import Tensor, nn
from torch.nn.utils.rnn import pad_sequence

from ..errors import InputError
from .precision import mixed_precision
from .shim import ModuleShim, shim_of
from .transformer import PIECES_PER_CALL, FeaturedTransformer, build_from_pretrained


class Sentence(NamedTuple):
    """A mention among its document's tokens. `term` names the bag's concept, if the mention's own
    is a child of that."""

    tokens: Sequence[str]
    start: int
    end: int
    term: str


Bag = list[Sentence]


class Marker(IntEnum):
    """Wordpieces that the encoder's vocabulary lacks. Each is the unknown piece with a feature."""

    BOM = -1
    EOM = -2
    SHORT = -3
    CSEP = -4


class AttentionPooling(nn.Module):
    def __init__(self, width: int, heads: int) -> None:
        super().__init__()
        self.scores = nn.Linear(width, heads)

    def forward(self, vectors: Tensor, mask: Tensor) -> Tensor:
        """Each head weighs its own part of the width."""
        weights = self.scores(vectors).masked_fill(~mask[..., None], -torch.inf).softmax(dim=1)
        parts = vectors.unflatten(2, (weights.shape[2], -1))
        return (weights[..., None] * parts).sum(dim=1).flatten(1)


class BagClassifier(FeaturedTransformer):
    def __init__(self, heads: int, dropout: float, **spec: Any) -> None:
        super().__init__(n_features=len(Marker), **spec)
        width = self.encoder.config.hidden_size
        if width % heads:
            raise InputError(f"`heads` ({heads}) must divide the encoder's width, {width}")
        nn.init.normal_(self.feature_vectors, std=0.005)
        self.words = AttentionPooling(width, heads)
        self.sentences = AttentionPooling(width, heads)
        self.output = nn.Sequential(nn.Dropout(dropout), nn.Linear(width, 1))

    def forward(self, pieces: Tensor, mask: Tensor, sizes: Tensor) -> Tensor:
        rows = max(1, PIECES_PER_CALL // pieces.shape[1])
        vectors = torch.cat(list(map(self._encode, pieces.split(rows), mask.split(rows))))
        bags = pad_sequence(list(vectors.split(sizes.tolist())), batch_first=True)
        is_filled = torch.arange(bags.shape[1], device=sizes.device) < sizes[:, None]
        return self.output(self.sentences(bags, is_filled))[:, 0]

    def _encode(self, pieces: Tensor, mask: Tensor) -> Tensor:
        flags = (pieces[..., None] == pieces.new_tensor(list(Marker))).float()
        embedded = self.embed(pieces.masked_fill(pieces < 0, self.special.unknown), flags)
        with mixed_precision(self.training, pieces.device):
            states = self.encoder(inputs_embeds=embedded, attention_mask=mask).last_hidden_state
        return self.words(states.float(), mask)


def build_bag_classifier(
    name: str, context: int, max_mention: int, heads: int, dropout: float
) -> Model:
    if context < 0 or max_mention < 1:
        raise InputError("`context` must be 0 or more, and `max_mention` 1 or more")
    return Model(
        "sentence_bags",
        partial(_forward, context, max_mention),
        init=partial(_init, name, 2 * (context + max_mention) + 5),
        dims={"nO": None},
        shims=[ModuleShim(partial(BagClassifier, heads, dropout))],
    )


def _init(name: str, window: int, model: Model, X: Any = None, Y: Any = None) -> None:
    build_from_pretrained(model, name, window)


def marked_pieces(
    sentence: Sentence, split: Callable[[str], Sequence[int]], context: int, max_mention: int
) -> list[int]:
    def pieces(tokens: Sequence[str]) -> list[int]:
        return list(chain.from_iterable(map(split, tokens)))

    def shortened(own: list[int]) -> list[int]:
        if len(own) <= max_mention:
            return own
        return [*own[: max_mention // 2], Marker.SHORT, *own[len(own) - (max_mention - 1) // 2 :]]

    tokens, start, end, term = sentence
    before = pieces(tokens[max(0, start - context) : start])
    return [
        *before[max(0, len(before) - context) :],
        Marker.BOM,
        *shortened(pieces(tokens[start:end])),
        *([Marker.CSEP, *shortened(pieces(term.split()))] if term else []),
        Marker.EOM,
        *pieces(tokens[end : end + context])[:context],
    ]


def _forward(
    context: int, max_mention: int, model: Model, bags: Sequence[Bag], is_train: bool
) -> tuple[Any, Callable]:
    shim = shim_of(model)
    special, split = shim.module.special, shim.module.splitter.pieces
    marked = [marked_pieces(sentence, split, context, max_mention) for sentence in chain(*bags)]
    lengths = numpy.array([len(own) + 2 for own in marked])
    mask = numpy.arange(lengths.max()) < lengths[:, None]
    pieces = numpy.full(mask.shape, special.padding)
    pieces[mask] = [piece for own in marked for piece in (special.first, *own, special.last)]
    return shim([pieces, mask, numpy.array(list(map(len, bags)))], is_train)

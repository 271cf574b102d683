"""The small shared encoder, as a model for spaCy's `tok2vec` component."""

import zlib
from collections.abc import Callable
from functools import lru_cache, partial
from itertools import accumulate, chain, compress
from typing import Any

import numpy
import torch
from spacy.tokens import Doc
from spacy.util import registry
from thinc.api import Model
from thinc.types import Floats2d
from torch import Tensor, nn

from ..threads import one_thread
from ..tokens import token_texts
from .activation import GELU
from .features import feature_rows, initialize_features
from .name_encoder import build_name_encoder
from .pieces import REMEMBERED_TOKENS, Splitter
from .precision import mixed_precision
from .shim import ModuleShim, shim_of
from .suggesters import is_word

MAX_PIECES = 12
# In training, so that a word is also known by its pieces alone, as an unseen one must be.
WORD_DROPOUT = 0.3
DROPOUT = 0.1


class TokenCNN(nn.Module):
    """Residual, dilated convolutions over tokens. A token is the sum of its wordpieces' mean,
    its hashed spelling and ending, and its features."""

    def __init__(
        self, tokenizer: str, width: int, dilations: list[int], rows: int, n_features: int
    ) -> None:
        super().__init__()
        self.splitter = Splitter(tokenizer)
        self.dilations = dilations
        self.pieces = nn.EmbeddingBag(self.splitter.n_pieces, width)
        self.hashed = nn.Embedding(rows, width)
        nn.init.zeros_(self.hashed.weight)
        self.feature_vectors = nn.Parameter(torch.randn(n_features, width) / 4)
        self.norms = nn.ModuleList(nn.LayerNorm(width) for _ in range(len(dilations) + 1))
        self.blocks = nn.ModuleList(
            nn.Sequential(nn.Linear(3 * width, width), GELU(), nn.Linear(width, width))
            for _ in dilations
        )

    def forward(
        self, pieces: Tensor, offsets: Tensor, hashes: Tensor, flags: Tensor, owners: Tensor
    ) -> Tensor:
        """The documents' tokens stand end to end; `owners` tells whose each token is."""
        word, ending = self.hashed(hashes % self.hashed.num_embeddings).unbind(1)
        if self.training:
            word = word * (torch.rand_like(word[:, :1]) > WORD_DROPOUT)
        states = self.pieces(pieces, offsets) + word + ending + flags @ self.feature_vectors
        states = nn.functional.dropout(states, DROPOUT, self.training)
        with mixed_precision(self.training, states.device):
            for step, norm, block in zip(self.dilations, self.norms, self.blocks, strict=False):
                states = states + block(_with_neighbours(norm(states), owners, step))
        return self.norms[-1](states)


def _with_neighbours(states: Tensor, owners: Tensor, step: int) -> Tensor:
    if owners[0] == owners[-1]:
        padded = nn.functional.pad(states, (0, 0, step, step))
        return torch.cat([padded[: -2 * step], states, padded[2 * step :]], dim=1)
    joined = (owners[step:] == owners[:-step])[:, None]
    gap = min(step, len(states))
    before = nn.functional.pad(states[:-step] * joined, (0, 0, gap, 0))
    after = nn.functional.pad(states[step:] * joined, (0, 0, 0, gap))
    return torch.cat([before, states, after], dim=1)


@registry.architectures("spacy_bionen.TokenCNN.v1")
def build_token_cnn(
    name_encoder: str | None,
    width: int,
    dilations: list[int],
    rows: int = 16_384,
    case_features: Model | None = None,
    dictionary_features: Model | None = None,
) -> Model[list[Doc], list[Floats2d]]:
    """Starts from the wordpiece vectors in `name_encoder`, a file that the `align` command wrote.
    It is read at initialization only."""
    return Model(
        "token_cnn",
        _forward,
        init=partial(
            _init, name_encoder, {"width": width, "dilations": list(dilations), "rows": rows}
        ),
        layers=[model for model in (case_features, dictionary_features) if model is not None],
        dims={"nO": width},
        shims=[ModuleShim(TokenCNN)],
    )


def _init(path: str | None, shape: dict, model: Model, X: Any = None, Y: Any = None) -> None:
    shim = shim_of(model)
    if shim.is_built:
        return
    names = shim_of(build_name_encoder(path).initialize())
    n_features = initialize_features(model.layers)
    shim.build(tokenizer=names.cfg["tokenizer"], n_features=n_features, **shape)
    aligned = names.module.embed.weight.data[:, : shape["width"]]
    shim.module.pieces.weight.data[:, : aligned.shape[1]] = aligned


def _forward(model: Model, docs: list[Doc], is_train: bool) -> tuple[list[Floats2d], Callable]:
    shim_of(model).check_built()
    if is_train:
        return _encode(model, docs, _inputs(model, docs), is_train)
    # Alone, since the rounding of a matrix product depends on its shape. All inputs come first,
    # so that the weights then stay in the CPU's cache.
    inputs = [_inputs(model, [doc]) for doc in docs]
    with one_thread():
        pairs = zip(docs, inputs, strict=True)
        return [_encode(model, [doc], own, False)[0][0] for doc, own in pairs], lambda d: docs


def _inputs(model: Model, docs: list[Doc]) -> list[numpy.ndarray]:
    """White space is passed over, so that a line break changes nothing."""
    words = list(map(is_word, docs))
    texts = list(compress(chain(*map(token_texts, docs)), chain(*(own.tolist() for own in words))))
    if not texts:
        return []
    pieces = [found[:MAX_PIECES] for found in map(shim_of(model).module.splitter.pieces, texts)]
    return [
        numpy.fromiter(chain.from_iterable(pieces), "int64"),
        numpy.cumsum([0, *map(len, pieces[:-1])], dtype="int64"),
        numpy.fromiter(chain.from_iterable(map(_hashes, texts)), "int64").reshape(-1, 2),
        numpy.concatenate(
            [feature_rows(model.layers, d, len(d))[w] for d, w in zip(docs, words, strict=True)]
        ),
        numpy.repeat(numpy.arange(len(docs)), [own.sum() for own in words]),
    ]


def _encode(
    model: Model, docs: list[Doc], inputs: list[numpy.ndarray], is_train: bool
) -> tuple[list[Floats2d], Callable]:
    ops = model.ops
    vectors: list[Any] = [ops.alloc2f(len(doc), model.get_dim("nO")) for doc in docs]
    if not inputs:
        return vectors, lambda d_vectors: docs
    words = [numpy.flatnonzero(is_word(doc)) for doc in docs]
    output, callback = shim_of(model)(inputs, is_train)
    for own, rows, end in zip(vectors, words, accumulate(map(len, words)), strict=True):
        own[rows] = output[end - len(rows) : end]

    def backprop(d_vectors: list) -> list[Doc]:
        callback(ops.xp.concatenate([d[rows] for d, rows in zip(d_vectors, words, strict=True)]))
        return docs

    return vectors, backprop


@lru_cache(REMEMBERED_TOKENS)
def _hashes(token: str) -> tuple[int, int]:
    lower = token.lower().encode(errors="replace")
    return zlib.crc32(lower), zlib.crc32(b" " + lower[-4:])

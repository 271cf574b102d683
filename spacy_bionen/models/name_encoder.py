"""A small network that gives a name its vector, with no context."""

import hashlib
from collections.abc import Callable
from functools import partial
from itertools import chain
from pathlib import Path
from typing import Any

import numpy
import torch
from spacy.util import registry
from thinc.api import Model
from thinc.types import Floats2d
from torch import nn

from ..errors import InputError
from ..spelling import words
from .activation import GELU
from .pieces import Splitter
from .pretrained import load_pretrained
from .shim import ModuleShim, shim_of

NameEncoder = Model[list[str], Floats2d]

# Longer names are systematic chemical ones, which the n-gram score tells apart.
MAX_PIECES = 48


class WordpieceCNN(nn.Module):
    """Residual convolutions over wordpieces, averaged into a unit vector."""

    def __init__(self, tokenizer: str, width: int, depth: int) -> None:
        super().__init__()
        self.splitter = Splitter(tokenizer)
        self.embed = nn.Embedding(self.splitter.n_pieces, width)
        self.blocks = nn.ModuleList(
            nn.Sequential(nn.Linear(3 * width, 2 * width), GELU(), nn.Linear(2 * width, width))
            for _ in range(depth)
        )

    def forward(self, pieces: torch.Tensor, owners: torch.Tensor) -> torch.Tensor:
        """`pieces` holds all names end to end, unpadded; `owners` tells whose each piece is."""
        joined = (owners[1:] == owners[:-1])[:, None]
        states = self.embed(pieces)
        for block in self.blocks:
            before = nn.functional.pad(states[:-1] * joined, (0, 0, 1, 0))
            after = nn.functional.pad(states[1:] * joined, (0, 0, 0, 1))
            states = states + block(torch.cat([before, states, after], dim=1))
        sums = states.new_zeros(int(owners[-1]) + 1, states.shape[1]).index_add(0, owners, states)
        return nn.functional.normalize(sums, dim=1)


@registry.architectures("spacy_bionen.NameEncoder.v1")
def build_name_encoder(path: str | None = None) -> NameEncoder:
    """`path` is a file that the `align` command wrote. It is read at initialization only."""
    return Model(
        "name_encoder",
        _forward,
        init=partial(_init, path),
        dims={"nO": None},
        shims=[ModuleShim(WordpieceCNN)],
    )


def start_from_transformer(name: str, width: int, depth: int) -> NameEncoder:
    """An unaligned name encoder, with the principal components of a transformer's embeddings."""
    transformer, tokenizer = load_pretrained(name)
    table = transformer.get_input_embeddings().weight.detach()[: len(tokenizer)]
    table = table - table.mean(dim=0)
    components = table @ torch.linalg.svd(table, full_matrices=False).Vh[:width].T
    model = build_name_encoder()
    width = components.shape[1]
    shim_of(model).build(tokenizer=tokenizer.backend_tokenizer.to_str(), width=width, depth=depth)
    shim_of(model).module.embed.weight.data.copy_(components / components.std() / 2)
    model.set_dim("nO", width)
    return model


def fingerprint(model: NameEncoder) -> str:
    """Differs between any two encoders whose vectors differ."""
    return hashlib.sha256(shim_of(model).weights()).hexdigest()[:16]


def _init(path: str | None, model: NameEncoder, X: Any = None, Y: Any = None) -> None:
    if shim_of(model).is_built:
        return
    if path is None or not Path(path).is_file():
        raise InputError(
            f"The name encoder ({path}) is missing: make it with `spacy project run align`, "
            "and give it as the `path` of the linker's `name_encoder`"
        )
    model.from_disk(path)


def _forward(model: NameEncoder, names: list[str], is_train: bool) -> tuple[Floats2d, Callable]:
    if not names:
        return model.ops.alloc2f(0, model.get_dim("nO")), lambda d_vectors: []
    shim = shim_of(model)
    split = shim.module.splitter.pieces
    pieces = [list(chain(*map(split, words(name))))[:MAX_PIECES] or [0] for name in names]
    owners = numpy.repeat(numpy.arange(len(names)), [len(ids) for ids in pieces])
    return shim([numpy.fromiter(chain.from_iterable(pieces), "int64"), owners], is_train)

"""A BiLSTM over token vectors, a sentence at a time."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy
import torch
from spacy.attrs import SPACY
from spacy.tokens import Doc
from spacy.util import registry
from thinc.api import Model
from thinc.types import Floats2d
from torch import Tensor, nn
from torch.nn.utils.rnn import pack_sequence, unpack_sequence

from ..errors import InputError
from ..tokenizer import sentence_starts
from ..tokens import token_texts
from .shim import ModuleShim, shim_of

TokenVectors = Model[list[Doc], list[Floats2d]]


class SentenceLSTM(nn.Module):
    def __init__(self, width: int, depth: int, dropout: float) -> None:
        super().__init__()
        self.dropout = nn.Dropout(dropout)
        between = dropout if depth > 1 else 0.0
        self.lstm = nn.LSTM(width, width // 2, depth, dropout=between, bidirectional=True)

    def forward(self, tokens: Tensor, lengths: Tensor) -> Tensor:
        sentences = list(self.dropout(tokens).split(lengths.tolist()))
        states, _ = self.lstm(pack_sequence(sentences, enforce_sorted=False))
        return torch.cat(unpack_sequence(states))


@registry.architectures("spacy_bionen.BiLSTM.v1")
def build_bilstm(
    tok2vec: TokenVectors, depth: int = 2, dropout: float = 0.1, learn_rate_factor: float = 20.0
) -> TokenVectors:
    """Its two directions together are as wide as its input."""
    if depth < 1:
        raise InputError(f"An LSTM's `depth` must be 1 or more, not {depth}")
    shim = ModuleShim(partial(SentenceLSTM, depth=depth, dropout=dropout), learn_rate_factor)
    return Model("bilstm", _forward, init=_init, layers=[tok2vec], shims=[shim])


def _init(model: TokenVectors, X: Any = None, Y: Any = None) -> None:
    shim_of(model).build(width=model.layers[0].initialize(X=X).predict(X)[0].shape[1])


def _forward(model: TokenVectors, docs: list[Doc], is_train: bool) -> tuple[Any, Callable]:
    vectors, backprop_vectors = model.layers[0](docs, is_train)
    lengths = [length for doc in docs for length in _sentence_lengths(doc)]
    if not lengths:
        return vectors, backprop_vectors
    xp, ends = model.ops.xp, numpy.cumsum([len(doc) for doc in docs])[:-1].tolist()
    states, callback = shim_of(model)([xp.concatenate(vectors), numpy.array(lengths)], is_train)

    def backprop(d_states: list[Floats2d]) -> Any:
        return backprop_vectors(xp.split(callback(xp.concatenate(d_states)), ends))

    return xp.split(states, ends), backprop


def _sentence_lengths(doc: Doc) -> list[int]:
    starts = sentence_starts(token_texts(doc), doc.to_array(SPACY).tolist())
    return [length for length in numpy.diff([0, *starts, len(doc)]).tolist() if length]

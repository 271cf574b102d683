"""The networks of `bionen_tagger`: a row of logits for each token, the tags' and the concepts'."""

from collections.abc import Callable
from typing import Any

import numpy
from scipy.special import log_softmax, logsumexp
from spacy.tokens import Doc
from spacy.util import registry
from thinc.api import Model
from torch import nn

from ..errors import InputError
from .lstm import TokenVectors
from .shim import ModuleShim, shim_of

_DIMS = {"n_tags": None, "n_concepts": None}


@registry.architectures("spacy_bionen.TokenClassifier.v1")
def build_token_classifier(tok2vec: TokenVectors, learn_rate_factor: float = 20.0) -> TokenVectors:
    """Dropout and a linear layer. The component sets `n_tags` and `n_concepts`."""
    return Model(
        "token_classifier",
        _forward,
        init=_init,
        layers=[tok2vec],
        refs={"tok2vec": tok2vec},
        dims=dict(_DIMS),
        attrs={"dropout_rate": 0.0},
        shims=[ModuleShim(nn.Linear, learn_rate_factor)],
    )


def _init(model: TokenVectors, X: Any = None, Y: Any = None) -> None:
    shim_of(model).build(
        in_features=model.layers[0].initialize(X=X).predict(X)[0].shape[1],
        out_features=sum(map(model.get_dim, _DIMS)),
    )


def _forward(model: TokenVectors, docs: list[Doc], is_train: bool) -> tuple[Any, Callable]:
    shim_of(model).check_built()
    vectors, backprop_vectors = model.layers[0](docs, is_train)
    xp, ends = model.ops.xp, numpy.cumsum([len(doc) for doc in docs])[:-1].tolist()
    tokens = xp.concatenate(vectors)
    mask = model.ops.get_dropout_mask(tokens.shape, model.attrs["dropout_rate"]) if is_train else 1
    logits, callback = shim_of(model)([tokens * mask], is_train)

    def backprop(d_logits: list) -> Any:
        return backprop_vectors(xp.split(callback(xp.concatenate(d_logits)) * mask, ends))

    return xp.split(logits, ends), backprop


@registry.architectures("spacy_bionen.TaggerEnsemble.v1")
def build_tagger_ensemble(member: TokenVectors, size: int = 5) -> TokenVectors:
    """Averages the probabilities of `size` copies of `member`. A training batch is dealt out
    among them, so each is a run of its own, with a batch `size` times smaller."""
    if size < 1 or any("listener" in node.ref_names for node in member.walk()):
        raise InputError(
            "An ensemble needs a `size` of 1 or more, and members with encoders of their own: "
            "use spacy_bionen.TransformerTokens.v1 in place of a listener"
        )
    return Model(
        "tagger_ensemble",
        _ensemble_forward,
        init=_ensemble_init,
        layers=[member.copy() for _ in range(size)],
        dims=dict(_DIMS),
        attrs={"turn": 0},
    )


def _ensemble_init(model: TokenVectors, X: Any = None, Y: Any = None) -> None:
    for member in model.layers:
        for name in _DIMS:
            member.set_dim(name, model.get_dim(name))
        member.initialize(X=X)


def _ensemble_forward(model: TokenVectors, docs: list[Doc], is_train: bool) -> tuple[Any, Callable]:
    if not is_train:
        by_doc = zip(*(member.predict(docs) for member in model.layers), strict=True)
        return [_averaged(model, logits) for logits in by_doc], lambda d_logits: docs
    size, turn = len(model.layers), model.attrs["turn"]
    model.attrs["turn"] = (turn + len(docs)) % size
    logits: list[Any] = [None] * len(docs)
    callbacks = []
    for first in range(min(size, len(docs))):
        member = model.layers[(turn + first) % size]
        logits[first::size], callback = member(docs[first::size], is_train)
        callbacks.append(callback)

    def backprop(d_logits: list) -> list[Doc]:
        for first, callback in enumerate(callbacks):
            callback(d_logits[first::size])
        return docs

    return logits, backprop


def _averaged(model: TokenVectors, logits: tuple) -> Any:
    """For each head, the log of the mean probabilities."""
    stacked = numpy.stack([model.ops.to_numpy(own) for own in logits])
    if not stacked.size:
        return logits[0]
    heads = [head for head in numpy.split(stacked, [model.get_dim("n_tags")], axis=2) if head.size]
    means = [logsumexp(log_softmax(head, axis=2), axis=0, b=1 / len(logits)) for head in heads]
    return model.ops.xp.asarray(numpy.hstack(means), "float32")

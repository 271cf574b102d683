"""What the encoder cannot see for itself: letter case, and matches in a dictionary."""

from collections.abc import Callable
from functools import lru_cache, partial
from pathlib import Path
from typing import Any

import numpy
from spacy.attrs import IS_SPACE, SPACY
from spacy.tokens import Doc
from spacy.util import registry
from thinc.api import Model, deserialize_attr, serialize_attr

from ..errors import InputError
from ..kb.dictionary import Dictionary
from ..tokens import token_texts
from .pieces import REMEMBERED_TOKENS
from .suggesters import word_spans

# Both give a row of flags, in numpy: for each token, and for each `(start, end)` of tokens.
TokenFeatures = Model[Doc, numpy.ndarray]
SpanFeatures = Model[tuple[Doc, numpy.ndarray], numpy.ndarray]

MAX_MATCH_WORDS = 12
_CASES = ("lower", "title", "upper", "mixed", "none")


@registry.architectures("spacy_bionen.CaseFeatures.v1")
def build_case_features() -> TokenFeatures:
    """A token's letter case, and whether it touches the one before: uncased encoders lose both."""
    return Model("case_features", _case_forward, dims={"nO": len(_CASES) + 1})


@registry.architectures("spacy_bionen.DictionaryTokenFeatures.v1")
def build_dictionary_token_features(path: str | None = None) -> TokenFeatures:
    """For each branch, whether a token starts, lies in or ends one of its longest matches."""
    return _dictionary_model("dictionary_token_features", _token_forward, path, per_branch=3)


@registry.architectures("spacy_bionen.DictionarySpanFeatures.v1")
def build_dictionary_span_features(path: str | None = None) -> SpanFeatures:
    """For each branch, whether the span's text is one of its names."""
    return _dictionary_model("dictionary_span_features", _span_forward, path, per_branch=1)


def initialize_features(features: list[Model]) -> int:
    """Load what they need, and give their number of columns."""
    return sum(model.initialize().get_dim("nO") for model in features)


def feature_rows(features: list[Model], inputs: Any, count: int) -> numpy.ndarray:
    columns = [model.predict(inputs) for model in features]
    return numpy.hstack([numpy.zeros((count, 0), bool), *columns], dtype="float32")


@lru_cache(REMEMBERED_TOKENS)
def _case_column(text: str) -> int:
    return _CASES.index(_case(text))


def _case(text: str) -> str:
    if text.islower():
        return "lower"
    if text.isupper():
        return "upper"
    if text.lower() == text:
        return "none"
    return "title" if text[0].isupper() and text[1:].islower() else "mixed"


def _case_forward(model: Model, doc: Doc, is_train: bool) -> tuple[numpy.ndarray, Callable]:
    flags = numpy.zeros((len(doc), len(_CASES) + 1), bool)
    flags[numpy.arange(len(doc)), list(map(_case_column, token_texts(doc)))] = True
    flags[1:, -1] = ~doc.to_array([SPACY, IS_SPACE])[:-1].any(axis=1)
    return flags, _no_gradient


def _dictionary_model(name: str, forward: Callable, path: str | None, per_branch: int) -> Model:
    init = partial(_load_dictionary, path, per_branch)
    attrs = {"dictionary": Dictionary.build([])}
    return Model(name, forward, init=init, dims={"nO": None}, attrs=attrs)


def _load_dictionary(
    path: str | None, per_branch: int, model: Model, X: Any = None, Y: Any = None
) -> None:
    if model.has_dim("nO"):
        return
    if path is None or not Path(path).is_file():
        raise InputError(
            f"The dictionary ({path}) is missing: make it with `spacy project run dictionary`, "
            "or set the dictionary features to null"
        )
    model.attrs["dictionary"] = Dictionary.from_bytes(Path(path).read_bytes())
    model.set_dim("nO", per_branch * len(model.attrs["dictionary"].branches))


def _span_forward(
    model: Model, inputs: tuple[Doc, numpy.ndarray], is_train: bool
) -> tuple[numpy.ndarray, Callable]:
    doc, spans = inputs
    return model.attrs["dictionary"].lookup(token_texts(doc), *spans.T), _no_gradient


def _token_forward(model: Model, doc: Doc, is_train: bool) -> tuple[numpy.ndarray, Callable]:
    spans = word_spans(doc, MAX_MATCH_WORDS)
    matches, _ = _span_forward(model, (doc, spans), is_train)
    flags = numpy.zeros((len(doc), matches.shape[1], 3), bool)
    covered_to = [0] * matches.shape[1]
    rows, branches = numpy.divmod(numpy.flatnonzero(matches), max(1, matches.shape[1]))
    found = zip(*spans[rows].T.tolist(), branches.tolist(), strict=True)
    for start, end, branch in sorted(found, key=lambda match: (match[0], -match[1])):
        if end > covered_to[branch]:
            flags[start, branch, 0] = flags[end - 1, branch, 2] = True
            flags[start:end, branch, 1] = True
            covered_to[branch] = end
    return flags.reshape(len(doc), model.get_dim("nO")), _no_gradient


def _no_gradient(d_flags: Any) -> None:
    return None


@serialize_attr.register(Dictionary)
def _dictionary_to_bytes(_: Any, value: Dictionary, name: str, model: Model) -> bytes:
    return value.to_bytes()


@deserialize_attr.register(Dictionary)
def _dictionary_from_bytes(_: Any, value: bytes, name: str, model: Model) -> Dictionary:
    return Dictionary.from_bytes(value)

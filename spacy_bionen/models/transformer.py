"""The shared encoder, as a model for spacy-transformers' `transformer` component."""

import json
from collections.abc import Callable, Iterator
from dataclasses import asdict
from functools import partial
from typing import Any, cast

import numpy
import torch
from spacy.tokens import Doc
from spacy.util import registry
from spacy_transformers.data_classes import FullTransformerBatch, TransformerData, WordpieceBatch
from thinc.api import Model
from thinc.types import Floats2d, Ints1d, Ints2d, Ragged
from torch import nn
from transformers import AutoConfig, AutoModel
from transformers.utils.generic import ModelOutput

from ..errors import InputError
from ..threads import one_thread
from .features import feature_rows, initialize_features
from .pieces import Splitter
from .precision import mixed_precision
from .pretrained import load_pretrained
from .shim import ModuleShim, shim_of
from .windows import SpecialPieces, Windows, cut_windows

PIECES_PER_CALL = 2048
# By a frozen encoder in training: about 2 GB of MiniLM's vectors, if they are chunks.
REMEMBERED_DOCUMENTS = 20_000
# The features start from zero, and this lets them learn faster than the pretrained weights.
FEATURE_GAIN = 10.0


class FeaturedTransformer(nn.Module):
    """A Hugging Face encoder with token features added to its wordpiece embeddings."""

    def __init__(self, config: str, tokenizer: str, special: dict, n_features: int) -> None:
        super().__init__()
        self.splitter = Splitter(tokenizer)
        self.special = SpecialPieces(**special)
        settings = AutoConfig.for_model(**json.loads(config))
        # On windows this short, the fused kernel's backward pass is the slower one in bfloat16.
        self.encoder = AutoModel.from_config(settings, attn_implementation="eager").float()
        self.encoder.pooler = None
        # A small corpus barely moves these, and updating them would take a third of each step.
        self.encoder.get_input_embeddings().requires_grad_(False)
        width = self.encoder.get_input_embeddings().embedding_dim
        self.feature_vectors = nn.Parameter(torch.zeros(n_features, width))

    def embed(self, pieces: torch.Tensor, flags: torch.Tensor) -> torch.Tensor:
        embedded = self.encoder.get_input_embeddings()(pieces)
        return embedded + FEATURE_GAIN * flags @ self.feature_vectors

    def forward(self, pieces: torch.Tensor, mask: torch.Tensor, flags: torch.Tensor) -> Any:
        embedded = self.embed(pieces, flags)
        with mixed_precision(self.training, pieces.device):
            output = self.encoder(inputs_embeds=embedded, attention_mask=mask)
        return output.last_hidden_state.float()


class EncodedDocs(FullTransformerBatch):
    """A batch that is made by document, and takes its gradients the same way."""

    def unsplit_by_doc(self, arrays: Any) -> Any:
        return [d_states for d_states, *_ in arrays]


@registry.architectures("spacy_bionen.Transformer.v1")
def build_transformer(
    name: str | None,
    window: int = 128,
    quantize: bool = True,
    case_features: Model | None = None,
    dictionary_features: Model | None = None,
    stride: int | None = None,
    frozen: bool = False,
) -> Model[list[Doc], FullTransformerBatch]:
    """`name` is a Hugging Face model or a folder, read at initialization only. With `quantize`,
    a BERT on a CPU predicts with int8 weights. With `stride`, a window starts every so many
    wordpieces. A `frozen` one does not learn, and in training it encodes each window once."""
    if window < 3:
        raise InputError(f"A window of {window} wordpieces has no room for text: use 3 or more")
    if stride is not None and not 0 < stride <= window - 2:
        raise InputError(f"A `stride` of {stride} must be 1 to {window - 2}, or text is skipped")
    return Model(
        "transformer",
        partial(_forward, window, stride, quantize, frozen),
        init=partial(_init, name, window),
        layers=[model for model in (case_features, dictionary_features) if model is not None],
        dims={"nO": None},
        shims=[ModuleShim(FeaturedTransformer)],
    )


def _init(name: str | None, window: int, model: Model, X: Any = None, Y: Any = None) -> None:
    if not shim_of(model).is_built:
        build_from_pretrained(model, name, window, n_features=initialize_features(model.layers))


def build_from_pretrained(model: Model, name: str | None, window: int, **spec: Any) -> None:
    """Build the model's `FeaturedTransformer`, with a Hugging Face model's weights."""
    if name is None:
        raise InputError("The encoder has no `name`: give a Hugging Face model or a folder")
    shim = shim_of(model)
    pretrained, tokenizer = load_pretrained(name)
    limit = min(tokenizer.model_max_length, pretrained.config.max_position_embeddings)
    if window > limit:
        raise InputError(f'"{name}" reads {limit} wordpieces at most: lower `window` from {window}')
    # Drawing this mask is slow on a CPU, and the other dropouts remain.
    pretrained.config.attention_probs_dropout_prob = 0.0
    special = SpecialPieces(
        tokenizer.cls_token_id,
        tokenizer.sep_token_id,
        tokenizer.unk_token_id,
        tokenizer.pad_token_id,
    )
    shim.build(
        config=pretrained.config.to_json_string(),
        tokenizer=tokenizer.backend_tokenizer.to_str(),
        special=asdict(special),
        **spec,
    )
    pretrained.pooler = None
    shim.module.encoder.load_state_dict(pretrained.state_dict())
    model.set_dim("nO", pretrained.config.hidden_size)


def _forward(
    window: int,
    stride: int | None,
    quantize: bool,
    frozen: bool,
    model: Model,
    docs: list[Doc],
    is_train: bool,
) -> tuple[FullTransformerBatch, Callable]:
    module = shim_of(model).module
    windows = [cut_windows(doc, module.splitter, module.special, window, stride) for doc in docs]
    flags = [_piece_flags(model, doc, cut) for doc, cut in zip(docs, windows, strict=True)]
    width = model.get_dim("nO")
    states: list[Any] = [model.ops.alloc_f((*cut.pieces.shape, width)) for cut in windows]
    is_fast = quantize and module.feature_vectors.is_cpu and _is_plain_bert(module.encoder.config)
    callback: Callable = _no_gradient
    encode = _encode_in_int8 if is_fast else partial(_encode_in_torch, is_train=False)
    if not is_train:
        encode(model, windows, flags, states)
    elif frozen:
        _encode_once(encode, model, windows, flags, states)
    else:
        callback = _encode_in_torch(model, windows, flags, states, is_train)

    def backprop(d_states: list) -> list[Doc]:
        callback(d_states)
        return docs

    batch = EncodedDocs.empty(len(docs))
    batch.cached_doc_data = list(map(_transformer_data, docs, windows, states))
    return batch, backprop


def _no_gradient(d_states: list) -> None:
    return None


def _is_plain_bert(config: Any) -> bool:
    return config.model_type == "bert" and config.hidden_act == "gelu" and not config.is_decoder


def _quantized(module: FeaturedTransformer) -> Callable[[numpy.ndarray], numpy.ndarray]:
    # Late, so that a pipeline with no transformer does not load ONNX Runtime.
    from .int8 import Int8Bert

    return Int8Bert(module.encoder)


def _remembered_states(module: FeaturedTransformer) -> dict[bytes, Any]:
    return {}


def _encode_once(
    encode: Callable, model: Model, windows: list[Windows], flags: list, states: list
) -> None:
    remembered = shim_of(model).derived(_remembered_states)
    for cut, own_flags, own_states in zip(windows, flags, states, strict=True):
        key = cut.pieces.tobytes() + own_flags.astype(bool).tobytes()
        if key in remembered:
            own_states[...] = remembered[key]
            continue
        encode(model, [cut], [own_flags], [own_states])
        if len(remembered) < REMEMBERED_DOCUMENTS:
            remembered[key] = own_states.copy()


@one_thread()
@torch.no_grad()
def _encode_in_int8(model: Model, windows: list[Windows], flags: list, states: list) -> None:
    shim = shim_of(model)
    encode = shim.derived(_quantized)
    for cut, own_flags, own_states in zip(windows, flags, states, strict=True):
        for row, n in enumerate(cut.lengths):
            inputs = map(torch.from_numpy, (cut.pieces[row, :n], own_flags[row, :n]))
            own_states[row, :n] = encode(shim.module.embed(*inputs).numpy())


def _encode_in_torch(
    model: Model, windows: list[Windows], flags: list, states: list, is_train: bool
) -> Callable[[list], None]:
    shim = shim_of(model)
    callbacks = []
    for call in _calls(windows):
        lengths = numpy.array([length for length, _, _ in call])
        mask = numpy.arange(lengths.max()) < lengths[:, None]
        pieces = numpy.full(mask.shape, shim.module.special.padding)
        pieces[mask] = numpy.concatenate([windows[d].pieces[row, :n] for n, d, row in call])
        call_flags = numpy.zeros((*mask.shape, flags[0].shape[2]), "float32")
        call_flags[mask] = numpy.concatenate([flags[d][row, :n] for n, d, row in call])
        output, callback = shim([pieces, mask, call_flags], is_train)
        for (n, d, row), vectors in zip(call, output, strict=True):
            states[d][row, :n] = vectors[:n]
        callbacks.append((call, output.shape, callback))

    def backprop(d_states: list) -> None:
        for call, shape, callback in callbacks:
            d_output = model.ops.alloc3f(*shape)
            for i, (n, d, row) in enumerate(call):
                d_output[i, :n] = d_states[d][row, :n]
            callback(d_output)

    return backprop


def _piece_flags(model: Model, doc: Doc, windows: Windows) -> numpy.ndarray:
    by_token = feature_rows(model.layers, doc, len(doc))
    of_no_token = numpy.zeros((1, by_token.shape[1]), "float32")
    return numpy.concatenate([by_token, of_no_token])[windows.owners]


def _calls(windows: list[Windows]) -> Iterator[list[tuple[int, int, int]]]:
    """`(length, document, row)` of all windows, in groups of like length: padding costs time."""
    rows = [(n, d, row) for d, cut in enumerate(windows) for row, n in enumerate(cut.lengths)]
    rows.sort(reverse=True)
    start = 0
    while start < len(rows):
        longest = rows[start][0]
        group = rows[start : start + max(1, PIECES_PER_CALL // longest)]
        group = [row for row in group if row[0] >= 0.75 * longest]
        yield group
        start += len(group)


def _transformer_data(doc: Doc, windows: Windows, states: Any) -> TransformerData:
    mask = numpy.arange(windows.pieces.shape[1]) < windows.lengths[:, None]
    wordpieces = WordpieceBatch(
        strings=[[] for _ in windows.lengths],
        input_ids=cast(Ints2d, windows.pieces),
        attention_mask=cast(Floats2d, mask.astype("float32")),
        lengths=windows.lengths.tolist(),
        token_type_ids=None,
    )
    counts = numpy.bincount(windows.tokens, minlength=len(doc))
    align = Ragged(
        cast(Ints1d, windows.places.astype("int32")), cast(Ints1d, counts.astype("int32"))
    )
    return TransformerData(wordpieces, ModelOutput(last_hidden_state=states), align)

"""A BERT's layers with int8 weights, in ONNX Runtime.

The graph is made from the torch weights when first needed, which takes a fraction of a second. So
a pipeline stores its encoder once, and fine-tuning leaves no stale copy.
"""

from typing import Any

import numpy
import onnxruntime
from onnx import TensorProto, helper, numpy_helper

# Seven bits: without VNNI, sums of full int8 products overflow, and processors would disagree.
WEIGHT_LEVELS = 63
_FUSED = "com.microsoft"


class Int8Bert:
    """Takes one window a call, for the scales of the activations come from the whole input."""

    def __init__(self, bert: Any) -> None:
        embeddings = bert.embeddings
        self._places = _array(
            embeddings.position_embeddings.weight + embeddings.token_type_embeddings.weight[0]
        )
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        # Its plans are kept for each length of input.
        options.enable_mem_pattern = False
        # It would fuse each sum with its norm, into a kernel that takes three times as long.
        options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
        self._session = onnxruntime.InferenceSession(
            _Graph(bert).to_bytes(), options, providers=["CPUExecutionProvider"]
        )

    def __call__(self, embedded: numpy.ndarray) -> numpy.ndarray:
        inputs = embedded + self._places[: len(embedded)]
        return self._session.run(None, {"inputs": inputs[None]})[0][0]


class _Graph:
    def __init__(self, bert: Any) -> None:
        self._nodes: list[Any] = []
        self._weights: list[Any] = []
        self._config = bert.config
        states = self._norm(bert.embeddings.LayerNorm, "inputs")
        for layer in bert.encoder.layer:
            states = self._layer(layer, states)
        self._output = states

    def _layer(self, layer: Any, states: str) -> str:
        attention = layer.attention.self
        heads = self._node(
            "MultiHeadAttention",
            *(self._linear(p, states) for p in (attention.query, attention.key, attention.value)),
            num_heads=self._config.num_attention_heads,
        )
        states = self._residual(layer.attention.output, heads, states)
        hidden = self._node("Gelu", self._linear(layer.intermediate.dense, states))
        return self._residual(layer.output, hidden, states)

    def _residual(self, block: Any, inputs: str, skipped: str) -> str:
        added = self._node("Add", self._linear(block.dense, inputs), skipped, domain="")
        return self._norm(block.LayerNorm, added)

    def _norm(self, norm: Any, inputs: str) -> str:
        return self._node(
            "LayerNormalization", inputs, norm.weight, norm.bias, domain="", epsilon=norm.eps
        )

    def _linear(self, linear: Any, inputs: str) -> str:
        weights = _array(linear.weight).T
        scales = numpy.abs(weights).max(axis=0).clip(min=1e-12) / WEIGHT_LEVELS
        levels = numpy.rint(weights / scales).astype("int8")
        no_zero_point = ""
        return self._node(
            "DynamicQuantizeMatMul", inputs, levels, scales, no_zero_point, linear.bias
        )

    def _node(self, kind: str, *inputs: Any, domain: str = _FUSED, **settings: Any) -> str:
        names = [item if isinstance(item, str) else self._weight(item) for item in inputs]
        output = f"{kind}{len(self._nodes)}"
        self._nodes.append(helper.make_node(kind, names, [output], domain=domain, **settings))
        return output

    def _weight(self, values: Any) -> str:
        name = f"weight{len(self._weights)}"
        self._weights.append(numpy_helper.from_array(_array(values), name))
        return name

    def to_bytes(self) -> bytes:
        shape: list[int | str] = [1, "pieces", self._config.hidden_size]
        inputs, outputs = (
            [helper.make_tensor_value_info(name, TensorProto.FLOAT, shape)]
            for name in ("inputs", self._output)
        )
        graph = helper.make_graph(self._nodes, "bert", inputs, outputs, self._weights)
        opsets = [helper.make_opsetid("", 17), helper.make_opsetid(_FUSED, 1)]
        return helper.make_model(graph, opset_imports=opsets, ir_version=8).SerializeToString()


def _array(values: Any) -> numpy.ndarray:
    return values if isinstance(values, numpy.ndarray) else values.detach().numpy()

"""The bridge from thinc to the torch modules of this package."""

from collections.abc import Callable, Sequence
from typing import Any, TypeVar

import numpy
import safetensors.torch
import srsly
import torch
from thinc.api import Model, Optimizer, Shim, get_torch_default_device, torch2xp, xp2torch

from ..errors import InputError

WEIGHTS_FORMAT = 1

T = TypeVar("T")


class ModuleShim(Shim):
    """Holds a torch module that is built late: at initialization, or from saved bytes.

    `build(**spec)` makes the module, and the spec is saved beside the weights. Unlike thinc's
    own shim this one never unpickles, leaves dropout off between updates, and steps with torch's
    fused AdamW, which is several times faster on a CPU.
    """

    def __init__(self, build: Callable[..., torch.nn.Module], learn_rate_factor: float = 1.0):
        super().__init__(None)
        self._build = build
        self._learn_rate_factor = learn_rate_factor
        self._derived: dict[Callable, Any] = {}

    @property
    def is_built(self) -> bool:
        return self._model is not None

    @property
    def module(self) -> Any:
        self.check_built()
        return self._model

    def check_built(self) -> None:
        if not self.is_built:
            raise InputError("The model has no weights yet: call nlp.initialize(), or load it")

    def build(self, **spec: Any) -> None:
        self.cfg = spec
        self._model = self._build(**spec).to(get_torch_default_device()).eval()
        self._optimizer = None
        self._derived = {}

    def derived(self, make: Callable[[Any], T]) -> T:
        """`make(module)`, kept until the weights change. It is neither saved nor pickled."""
        if make not in self._derived:
            self._derived[make] = make(self.module)
        return self._derived[make]

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_derived": {}}

    def __call__(self, inputs: Sequence[Any], is_train: bool) -> tuple[Any, Callable]:
        """Run on arrays. The callback gives the gradient of the first input, if it is of floats."""
        device = next(self.module.parameters()).device
        tensors = [_tensor(array, device) for array in inputs]
        if not is_train:
            with torch.inference_mode():
                output = self.module(*tensors)
            return output.numpy() if output.is_cpu else torch2xp(output), lambda d_output: None
        first = tensors[0].requires_grad_(tensors[0].is_floating_point())
        output = self.module.train()(*tensors)
        self.module.eval()

        def backprop(d_output: Any) -> Any:
            output.backward(xp2torch(d_output, device=device))
            return None if first.grad is None else torch2xp(first.grad)

        return torch2xp(output.detach()), backprop

    def finish_update(self, optimizer: Optimizer) -> None:
        parameters = list(self.module.parameters())
        if all(parameter.grad is None for parameter in parameters):
            return
        if self._optimizer is None:
            self._optimizer = self._new_optimizer(parameters)
        self._optimizer.param_groups[0].update(
            lr=optimizer.learn_rate * self._learn_rate_factor,
            betas=(optimizer.b1, optimizer.b2),
            eps=optimizer.eps,
            weight_decay=optimizer.L2,
        )
        if optimizer.grad_clip:
            self._clip(parameters, optimizer.grad_clip)
        self._optimizer.step()
        self._optimizer.zero_grad()
        self._derived = {}

    def _new_optimizer(self, parameters: list) -> torch.optim.Optimizer:
        return torch.optim.AdamW(parameters, fused=True)

    def _clip(self, parameters: list, limit: float) -> None:
        torch.nn.utils.clip_grad_norm_(parameters, limit)

    def reset_optimizer(self) -> None:
        self._optimizer = None

    def to_device(self, device_type: str, device_id: int) -> None:
        if self.is_built:
            self._model.to("cpu" if device_type == "cpu" else f"cuda:{device_id}")

    def round_to_half(self) -> None:
        """Round the weights to fp16, which halves their size on disk."""
        for parameter in self.module.parameters():
            parameter.data = parameter.data.half().float()
        self._derived = {}

    def weights(self) -> bytes:
        """Each tensor as fp16 if that loses nothing, so saving never changes a result."""
        tensors = {}
        for name, tensor in self.module.state_dict().items():
            tensor = tensor.detach().cpu().contiguous()
            fits = tensor.dtype == torch.float32 and torch.equal(tensor.half().float(), tensor)
            tensors[name] = tensor.half() if fits else tensor
        return safetensors.torch.save(tensors)

    def to_bytes(self) -> bytes:
        weights = self.weights() if self.is_built else None
        return srsly.msgpack_dumps({"format": WEIGHTS_FORMAT, "spec": self.cfg, "weights": weights})

    def from_bytes(self, data: bytes) -> "ModuleShim":
        saved = srsly.msgpack_loads(data)
        if saved["format"] > WEIGHTS_FORMAT:
            raise InputError(
                f"The weights have format {saved['format']}, and this release reads up to "
                f"{WEIGHTS_FORMAT}: upgrade spacy-bionen"
            )
        if saved["weights"] is not None:
            self.build(**saved["spec"])
            self._model.load_state_dict(safetensors.torch.load(saved["weights"]))
        return self


class SparseShim(ModuleShim):
    """For a large table with sparse gradients: a step touches only the rows that were used."""

    def _new_optimizer(self, parameters: list) -> torch.optim.Optimizer:
        return torch.optim.SparseAdam(parameters)

    def _clip(self, parameters: list, limit: float) -> None:
        """torch has no norm of a sparse gradient, and Adam bounds each step as it is."""


def _tensor(array: Any, device: torch.device) -> torch.Tensor:
    """thinc's way, through DLPack, takes longer than a small layer does."""
    if device.type == "cpu" and isinstance(array, numpy.ndarray):
        return torch.from_numpy(array)
    return xp2torch(array, device=device)


def shim_of(model: Model) -> ModuleShim:
    shim = model.shims[0]
    assert isinstance(shim, ModuleShim)
    return shim

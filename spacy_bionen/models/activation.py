"""GELU for inputs of ever new shapes."""

import torch
from torch import Tensor, nn

SMALL_INPUT = 2**17


class GELU(nn.Module):
    """On a CPU torch compiles a kernel for each shape, which takes longer than a small input."""

    def forward(self, inputs: Tensor) -> Tensor:
        if self.training or inputs.numel() > SMALL_INPUT:
            return nn.functional.gelu(inputs)
        return torch.special.ndtr(inputs) * inputs

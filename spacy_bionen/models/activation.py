"""GELU for inputs of ever new shapes."""

from torch import Tensor, nn


class GELU(nn.Module):
    """For a contiguous input on a CPU, torch compiles a kernel for each shape, which takes longer
    than a document's input does. A transposed one gets the plain kernel."""

    def forward(self, inputs: Tensor) -> Tensor:
        if self.training:
            return nn.functional.gelu(inputs)
        return nn.functional.gelu(inputs.transpose(0, -1)).transpose(0, -1)

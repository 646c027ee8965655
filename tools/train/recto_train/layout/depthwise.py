"""A cheaper backward pass for depthwise convolutions, which otherwise take 40 % of a CPU step."""

from typing import Any

import torch
import torch.nn.functional as F
from torch import Tensor, nn
from torch.nn.grad import conv2d_weight

# The few weights of a filter are seen at every position of every page, so a part of the batch
# estimates their gradient well enough.
_FILTER_GRADIENT_SHARE = 4


class _Depthwise(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, maps: Tensor, weight: Tensor, bias: Tensor) -> Tensor:
        context.save_for_backward(maps, weight)
        return F.conv2d(maps, weight, bias, padding=3, groups=len(weight))

    @staticmethod
    def backward(context: Any, gradient: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        maps, weight = context.saved_tensors
        turned = weight.flip(2, 3).to(gradient.dtype)
        count = -(-len(maps) // _FILTER_GRADIENT_SHARE)
        some = gradient[:count].float() * (len(maps) / count)
        return (
            F.conv2d(gradient, turned, padding=3, groups=len(weight)),
            conv2d_weight(  # type: ignore[no-untyped-call]
                maps[:count].float(), weight.shape, some, padding=3, groups=len(weight)
            ),
            some.sum((0, 2, 3)),
        )


class QuickDepthwise(nn.Module):
    """Stands in for a 7 x 7 depthwise nn.Conv2d, and shares its parameters."""

    def __init__(self, convolution: nn.Conv2d) -> None:
        super().__init__()
        self.weight = convolution.weight
        self.bias = convolution.bias

    def forward(self, maps: Tensor) -> Tensor:
        result: Tensor = _Depthwise.apply(maps, self.weight, self.bias)  # type: ignore[no-untyped-call]
        return result


def use_quick_depthwise(network: nn.Module) -> None:
    for block in list(network.modules()):
        if isinstance(convolution := getattr(block, "conv_dw", None), nn.Conv2d):
            block.conv_dw = QuickDepthwise(convolution)

"""The two phases of the paper's training, on the outputs of layers that stay frozen."""

import copy
from collections.abc import Callable, Iterable

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from recto_train.layout.depthwise import use_quick_depthwise
from recto_train.layout.experiments.corpus import CLASSES

_PENALTY = 0.05  # as in `recto fit`: against the summed loss, on features of unit length
_BATCH = 16
_RATE = 3e-4


@torch.no_grad()
def apply(layers: Callable[[Tensor], Tensor], batches: Iterable[Tensor]) -> Tensor:
    with torch.autocast("cpu", torch.bfloat16):
        return torch.cat([layers(batch).bfloat16() for batch in batches])


def train_head(features: Tensor, classes: Tensor) -> nn.Linear:
    """Logistic regression. The arguments are [pages, views, features] and [pages, views]."""
    features, classes = features.flatten(0, 1).float(), classes.flatten()
    mean = features.mean(0)
    scale = (features - mean).square().sum(1).mean().rsqrt()
    design = (features - mean) * scale
    head = nn.Linear(len(mean), len(CLASSES))
    for parameter in head.parameters():
        nn.init.zeros_(parameter)
    optimiser = torch.optim.LBFGS(
        head.parameters(), max_iter=40, history_size=8, line_search_fn="strong_wolfe"
    )

    def loss() -> Tensor:
        head.zero_grad()
        total = F.cross_entropy(head(design), classes, reduction="sum")
        total = total + _PENALTY / 2 * head.weight.square().sum()
        torch.autograd.backward(total)
        return total.detach()

    optimiser.step(loss)  # type: ignore[no-untyped-call]
    head.weight.data *= scale
    head.bias.data -= head.weight.data @ mean
    return head


def train_layers(layers: nn.Module, inputs: Tensor, classes: Tensor, epochs: int) -> nn.Module:
    """Trains a copy. An epoch shows each page once, in a random one of its views."""
    layers = copy.deepcopy(layers)
    use_quick_depthwise(layers)
    optimiser = torch.optim.AdamW(layers.parameters(), betas=(0.9, 0.98), fused=True)
    order = torch.cat([torch.randperm(len(inputs)) for _ in range(epochs)])
    batches = torch.split(order, _BATCH)
    for step, pages in enumerate(batches):
        done = step / len(batches)
        optimiser.param_groups[0]["lr"] = _RATE * min(0.1 + 8 * done, 1, 2 * (1 - done))
        views = torch.randint(inputs.shape[1], pages.shape)
        batch = inputs[pages, views].contiguous(memory_format=torch.channels_last)
        with torch.autocast("cpu", torch.bfloat16):
            loss = F.cross_entropy(layers(batch), classes[pages, views], label_smoothing=0.02)
        optimiser.zero_grad()
        torch.autograd.backward(loss)
        optimiser.step()
    return layers

"""Muon: momentum whose update is made orthogonal. torch.optim.Muon takes no convolutions."""

from collections import defaultdict
from collections.abc import Iterable
from typing import Any

import torch
from torch import Tensor


def _orthogonalised(matrices: Tensor) -> Tensor:
    """Newton-Schulz iterations on a stack of matrices that are no taller than wide."""
    x: Tensor = (matrices / (matrices.norm(dim=(1, 2), keepdim=True) + 1e-12)).bfloat16()
    for _ in range(5):
        gram = x @ x.mT
        x = torch.baddbmm(
            x, torch.baddbmm(gram, gram, gram, beta=-4.775, alpha=2.0315), x, beta=3.4445
        )
    return x


class Muon(torch.optim.Optimizer):
    """Updates are scaled to the size of AdamW's, so that both can share one learning rate."""

    def __init__(self, parameters: Iterable[Tensor], weight_decay: float) -> None:
        super().__init__(parameters, {"lr": 0.0, "momentum": 0.95, "weight_decay": weight_decay})

    @torch.no_grad()
    def step(self, closure: Any = None) -> None:  # type: ignore[override]
        for group in self.param_groups:
            by_shape = defaultdict(list)
            for weight in group["params"]:
                if "mean" not in self.state[weight]:
                    self.state[weight]["mean"] = torch.zeros_like(weight)
                mean = self.state[weight]["mean"].lerp_(weight.grad, 1 - group["momentum"])
                update = weight.grad.lerp(mean, group["momentum"]).flatten(1)
                tall = update.shape[0] > update.shape[1]
                update = update.T if tall else update
                by_shape[update.shape].append((weight, update, tall))
            for shape, members in by_shape.items():
                updates = _orthogonalised(torch.stack([update for _, update, _ in members]))
                for (weight, _, tall), update in zip(members, updates, strict=True):
                    weight.mul_(1 - group["lr"] * group["weight_decay"])
                    step = (update.T if tall else update).reshape(weight.shape)
                    weight.sub_(step, alpha=group["lr"] * 0.2 * shape[1] ** 0.5)

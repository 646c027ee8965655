"""Shares a network's weights between Muon and AdamW."""

from collections.abc import Callable

from torch import Tensor, nn
from torch.optim import AdamW, Optimizer


def muon_and_adamw(
    network: nn.Module,
    suits_muon: Callable[[str, Tensor], bool],
    make_muon: Callable[[list[Tensor]], Optimizer],
) -> list[Optimizer]:
    """AdamW alone if no weight suits Muon. The caller sets the learning rates."""
    matrices: list[Tensor] = []
    others: list[Tensor] = []
    for name, weight in network.named_parameters():
        if weight.requires_grad:
            (matrices if suits_muon(name, weight) else others).append(weight)
    adamw = AdamW(others, betas=(0.9, 0.98), weight_decay=0, fused=True)
    return [make_muon(matrices), adamw] if matrices else [adamw]

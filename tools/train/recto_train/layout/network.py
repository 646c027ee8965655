"""ConvNeXt in PyTorch, with the extra heads that only training uses."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import timm
import torch
import torch.nn.functional as F
from timm.models.convnext import ConvNeXt
from torch import Tensor, nn

from recto import _native
from recto_train.layout.labels import LABELS
from recto_train.layout.pages.basics import Pixels
from recto_train.layout.pages.sheet import TRAITS, Region

BACKBONES: dict[str, dict[str, Any]] = {
    "atto": {"depths": [2, 2, 6, 2], "widths": [40, 80, 160, 320]},
    "tiny": {"depths": [3, 3, 9, 3], "widths": [96, 192, 384, 768]},
}
IMAGENET_WEIGHTS = {"atto": "convnext_atto.d2_in1k", "tiny": "convnext_tiny.fb_in1k"}

REGION_STRIDE = 4  # pixels to a cell of the predicted region map


class LayoutNetwork(ConvNeXt):
    """Called as it stands, this is the twin of the C++ network."""

    def __init__(self, architecture: dict[str, Any], class_count: int = len(LABELS)) -> None:
        widths = architecture["widths"]
        super().__init__(num_classes=class_count, depths=architecture["depths"], dims=widths)
        self.trait_head = nn.Linear(widths[3], len(TRAITS))
        cells = len(Region) * (16 // REGION_STRIDE) ** 2
        self.region_heads = nn.ModuleList(
            nn.Sequential(nn.LayerNorm(width), nn.Linear(width, cells * count))
            for width, count in ((widths[2], 1), (widths[3], 4))
        )

    def with_hints(self, pages: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """Logits of the class, of the traits, and of the region at each point of the page.

        The generator knows all three, and a map teaches far more per page than one label does.
        """
        third = self.stages[:3](self.stem(pages))
        fourth = self.stages[3](third)
        features = self.head(fourth, pre_logits=True)
        fine, coarse = (
            F.pixel_shuffle(
                head(stage.permute(0, 2, 3, 1)).permute(0, 3, 1, 2), stride // REGION_STRIDE
            )
            for head, stage, stride in zip(
                self.region_heads, (third, fourth), (16, 32), strict=True
            )
        )
        return self.head.fc(features), self.trait_head(features), fine + coarse


def from_imagenet(backbone: str) -> LayoutNetwork:
    network = LayoutNetwork(BACKBONES[backbone])
    start = timm.create_model(IMAGENET_WEIGHTS[backbone], pretrained=True, num_classes=0)
    state = network.state_dict()
    state.update(
        {name: value.reshape(state[name].shape) for name, value in start.state_dict().items()}
    )
    network.load_state_dict(state)
    return network


def load(path: Path) -> tuple[LayoutNetwork, dict[str, Any]]:
    """A .recto file's network and header. Training heads that the file lacks start afresh."""
    header_json, tensors = _native.read_model(str(path))
    header = json.loads(header_json)
    network = LayoutNetwork(header["architecture"], len(header["labels"]))
    heads = {name: value for name, value in network.state_dict().items() if "_head" in name}
    network.load_state_dict(heads | {name: torch.tensor(value) for name, value in tensors.items()})
    return network.eval(), header


def save(path: Path, network: LayoutNetwork, header: dict[str, Any], storage: str) -> None:
    tensors = {name: value.contiguous().numpy() for name, value in network.state_dict().items()}
    _native.write_model(str(path), json.dumps(header), tensors, storage)


def to_batch(images: Sequence[Pixels], preparation: dict[str, Any]) -> Tensor:
    """Prepared pages, normalised, with their channels last in memory."""
    mean, deviation = (torch.tensor(preparation[key]) for key in ("mean", "std"))
    return (
        torch.from_numpy(np.stack(images)).div(255).sub_(mean).div_(deviation).permute(0, 3, 1, 2)
    )

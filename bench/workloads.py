"""The networks that compare.py times, in PyTorch, with the same weights as a file for recto."""

import json
import subprocess
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import timm
import torch
from PIL import Image
from safetensors.torch import save_file
from torch import Tensor, nn

from recto import _native
from recto_train.formula.network import Architecture, Hvt


@dataclass
class Workload:
    """`module(example)[0]` is the array `traced` of `recto trace image.png --model model.recto`."""

    module: nn.Module
    example: Tensor
    traced: str
    steps: int = 1


_SHIPPED_HVT = Path(__file__).parents[1] / "models/weights/formula.recto"
_PAPER_VOCABULARY = 500


def _hvt_sizes(size: str) -> tuple[Architecture, int]:
    """The architecture, and the size of the vocabulary."""
    if size == "paper":
        return json.loads(_native.paper_hvt()), _PAPER_VOCABULARY
    header = json.loads(_native.read_model(_SHIPPED_HVT)[0])
    return header["architecture"], len(header["vocabulary"])


class Part(nn.Module):
    """Some of a network's work, with one tensor in and a tuple of one out."""

    def __init__(self, network: nn.Module, work: Callable[[Tensor], Tensor]) -> None:
        super().__init__()
        self.network = network
        self.work = work
        self.eval()

    def forward(self, example: Tensor) -> tuple[Tensor]:
        return (self.work(example),)


def _seed(network: nn.Module) -> None:
    """Weights under which every layer matters, and values stay near one."""
    torch.manual_seed(0)
    for name, value in network.eval().requires_grad_(False).named_parameters():
        if value.dim() > 1:
            value.normal_(0, value[0].numel() ** -0.5)
        else:
            value.uniform_(-0.25, 0.25).add_(name.endswith("weight"))


def _save_image(folder: Path, *shape: int) -> Tensor:
    pixels = np.random.default_rng(0).integers(0, 256, shape, np.uint8)
    Image.fromarray(pixels).save(folder / "image.png")
    return torch.from_numpy(pixels).float()


def _save_hvt(folder: Path, size: str) -> Hvt:
    architecture, tokens = _hvt_sizes(size)
    network = Hvt(architecture, tokens)
    _seed(network)
    header = {
        "task": "formula",
        "architecture": architecture,
        "preparation": {"method": "pad", "multiple": 32},
        "vocabulary": ["<start>", "<end>", "<unknown>", *map(str, range(3, tokens))],
    }
    tensors = {name: value.numpy() for name, value in network.state_dict().items() if value.dim()}
    _native.write_model(str(folder / "model.recto"), json.dumps(header), tensors, "fp32")
    return network


def _encoder(folder: Path, size: str, height: int, width: int) -> Workload:
    network = _save_hvt(folder, size)
    image = _save_image(folder, height, width)[None, None]
    return Workload(Part(network, lambda pixels: network(pixels)[1][0]), image, "encoded")


def _decoder(folder: Path, size: str, patches: int, steps: int, beams: int) -> Workload:
    """Every beam decodes greedily, which spares the peers the work of choosing among them."""
    network = _save_hvt(folder, size)
    image = _save_image(folder, *{"paper": (64, 320), "compact": (48, 288)}[size])
    encoded = network(image[None, None])[1].repeat(beams, 1, 1)
    if encoded.shape[1] != 1 + patches:
        raise SystemExit(f"the {size} decoder is compared on {encoded.shape[1] - 1} patches")
    part = Part(network.decoder, lambda tokens: network.decoder(tokens, steps)[0][:, 0])
    return Workload(part, encoded, "logits", steps)


def _convnext(folder: Path, program: Path, name: str, height: int, width: int) -> Workload:
    network = timm.create_model(name, num_classes=9)
    _seed(network)
    save_file(network.state_dict(), folder / "model.safetensors")
    command = ["import", "model.safetensors", "--from", "timm", "-o", "model.recto"]
    subprocess.run([program, *command], cwd=folder, check=True, capture_output=True)
    image = _save_image(folder, height, width, 3) / 255
    image = (image - torch.tensor([0.485, 0.456, 0.406])) / torch.tensor([0.229, 0.224, 0.225])
    return Workload(Part(network, lambda x: network(x)[0]), image.permute(2, 0, 1)[None], "logits")


def build(op: str, shape: str, folder: Path, program: Path) -> Workload:
    """The twin of `recto bench --op OP --shape SHAPE`. Writes model.recto and image.png."""
    sizes = [int(size) for size in shape.split("x")]
    size, part = op.split("_")
    if size == "convnext":
        return _convnext(folder, program, op, *sizes)
    return _encoder(folder, size, *sizes) if part == "encoder" else _decoder(folder, size, *sizes)

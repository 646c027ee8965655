"""Exports the shipped models for peer_job.py, with inputs of any size."""

import json
from pathlib import Path

import peer_job
import timm
import torch
from exports import Inputs, export
from torch import Tensor, nn
from workloads import Part

from recto import _native
from recto_train.formula.network import Hvt, grid_positions

MOST_PATCHES_ALONG = 512


class Encoder(nn.Module):
    """Hvt.forward() would fix the grid's size when traced. Also starts the decoder."""

    columns: Tensor

    def __init__(self, network: Hvt) -> None:
        super().__init__()
        self.network = network
        width, scale = (network.architecture[key] for key in ("width", "position_scale"))
        waves = grid_positions(1, MOST_PATCHES_ALONG, width, torch.device("cpu"))[:, : width // 2]
        self.register_buffer("columns", scale * torch.cat([waves, torch.zeros_like(waves)], 1))
        self.register_buffer("rows", self.columns.roll(width // 2, 1))

    def forward(self, image: Tensor) -> tuple[Tensor, ...]:
        network, decoder = self.network, self.network.decoder
        grid = network.patches(network.backbone(image / 127.5 - 1)).permute(0, 2, 3, 1)
        rows = self.get_buffer("rows")[: grid.shape[1], None]
        patches = (grid + (rows + self.columns[: grid.shape[2]])).flatten(1, 2)
        encoded = network.norm(network.blocks(torch.cat([network.cls[None, None], patches], 1)))
        memory, first = encoded[0, 1:], encoded[:, 0]
        keys = decoder.attention.key(memory)
        return memory, keys, decoder.initial_hidden(first), decoder.initial_cell(first)


class Step(nn.Module):
    """One step of beam search, from choosing the parents to the top k, as one call."""

    def __init__(self, network: Hvt) -> None:
        super().__init__()
        self.decoder = network.decoder

    def forward(self, *inputs: Tensor) -> tuple[Tensor, ...]:
        memory, keys, hidden, cell, coverage, parents, tokens, totals = inputs
        decoder, hidden, coverage = self.decoder, hidden[parents], coverage[parents]
        weights = decoder.attention(keys, hidden, coverage)
        seen = torch.cat([weights @ memory, decoder.embedding(tokens)], 1)
        hidden, cell = decoder.lstm(seen, (hidden, cell[parents]))
        scores = decoder.generator(hidden).log_softmax(-1) + totals[:, None]
        return hidden, cell, coverage + weights, *scores.flatten().topk(peer_job.BEAM)


STEP_AXES = {
    "memory": {0: "patches"},
    "keys": {0: "patches"},
    "hidden": {0: "states"},
    "cell": {0: "states"},
    "coverage": {0: "states", 1: "patches"},
    "parents": {0: "beams"},
    "tokens": {0: "beams"},
    "totals": {0: "beams"},
}


def _load(network: nn.Module, tensors: dict[str, peer_job.Floats]) -> None:
    for name, value in network.eval().requires_grad_(False).state_dict().items():
        if value.is_floating_point():
            value.copy_(torch.from_numpy(tensors[name]))


def _recording(module: nn.Module, names: list[str], calls: list[Inputs]) -> peer_job.Network:
    def run(*arrays: peer_job.Floats) -> list[peer_job.Floats]:
        calls.append(dict(zip(names, map(torch.from_numpy, arrays), strict=True)))
        return [output.numpy() for output in module(*calls[-1].values())]

    return run


def export_model(model: Path, samples: list[Path], folder: Path) -> None:
    """The int8 forms are calibrated on what the networks are given as they read the samples."""
    text, tensors = _native.read_model(str(model))
    (folder / "header.json").write_text(text)
    header = json.loads(text)
    parts: dict[str, tuple[nn.Module, dict[str, dict[int, str]]]]
    if header["task"] == "formula":
        hvt = Hvt(header["architecture"], len(header["vocabulary"]))
        _load(hvt, tensors)
        image_axes = {"image": {2: "height", 3: "width"}}
        parts = {"encoder": (Encoder(hvt), image_axes), "step": (Step(hvt), STEP_AXES)}
    else:
        depths, widths = (header["architecture"][key] for key in ("depths", "widths"))
        convnext = timm.models.ConvNeXt(
            depths=depths, dims=widths, num_classes=len(header["labels"])
        )
        _load(convnext, tensors)
        parts = {"network": (Part(convnext, lambda x: convnext(x).softmax(1)), {"pages": {}})}

    calls: dict[str, list[Inputs]] = {name: [] for name in parts}
    networks = {
        name: _recording(module, list(axes), calls[name]) for name, (module, axes) in parts.items()
    }
    for sample in samples:
        peer_job.READERS[header["task"]](header, sample, **networks)
    for name, (module, axes) in parts.items():
        export(module.eval(), calls[name][::-1], folder / name, axes)

"""Moves the formula model between PyTorch and a .recto file."""

import json
from pathlib import Path

import torch

from recto import _native

from .network import Hvt
from .objective import Objective
from .symbols import VOCABULARY

GLYPH_HEIGHT = 15.0


def save_objective(path: Path, objective: Objective, samples: int) -> None:
    """The glyph head is stored too. The engine ignores it, but training can go on from it."""
    header = {
        "task": "formula",
        "architecture": objective.network.architecture,
        "preparation": {"method": "glyphs", "glyph_height": GLYPH_HEIGHT},
        "vocabulary": VOCABULARY,
        "precision": "int8",
        "card": {"name": "recto compact HVT", "licence": "Apache-2.0", "samples_seen": samples},
    }
    tensors = {
        name.removeprefix("network."): tensor.cpu().contiguous().numpy()
        for name, tensor in objective.state_dict().items()
        if tensor.is_floating_point()
    }
    _native.write_model(str(path), json.dumps(header), tensors, "fp16")


def load_objective(path: Path) -> tuple[Objective, int]:
    """The model, and how many samples it has seen."""
    text, tensors = _native.read_model(str(path))
    header = json.loads(text)
    if header["vocabulary"] != VOCABULARY:
        raise ValueError(f"{path} has another vocabulary than the trainer")
    objective = Objective(Hvt(header["architecture"], len(VOCABULARY)))
    for name, tensor in objective.state_dict().items():
        if tensor.is_floating_point():
            tensor.copy_(torch.from_numpy(tensors[name.removeprefix("network.")]))
    return objective, header["card"]["samples_seen"]

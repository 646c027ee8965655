"""Moves the formula model between PyTorch and a .recto file."""

import json
from pathlib import Path

import torch

from recto import _native

from .network import Architecture, Hvt
from .objective import Objective
from .symbols import VOCABULARY

GLYPH_HEIGHT = 15.0
# Tensors with a row for each token.
BY_TOKEN = "embedding", "generator", "glyph_head"
_LAST_IN_A_BLOCK = "second.norm.weight", "attention.projection", "mlp.contract"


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


def load_objective(path: Path, architecture: Architecture | None = None) -> tuple[Objective, int]:
    """The model, and how many samples it has seen.

    It takes on the trainer's vocabulary. `architecture` may have more blocks than the file's, at
    the end of the backbone or of the transformer, and these start as the identity.
    """
    text, tensors = _native.read_model(str(path))
    header = json.loads(text)
    objective = Objective(Hvt(architecture or header["architecture"], len(VOCABULARY)))
    rows = {token: row for row, token in enumerate(header["vocabulary"])}
    known = torch.tensor([token in rows for token in VOCABULARY])
    order = [rows[token] for token in VOCABULARY if token in rows]
    for name, tensor in objective.state_dict().items():
        stored = tensors.get(name.removeprefix("network."))
        if stored is None:
            if any(part in name for part in _LAST_IN_A_BLOCK):
                tensor.zero_()
        elif any(part in name for part in BY_TOKEN):
            tensor[known] = torch.from_numpy(stored)[order]
            tensor[~known] = tensor[known].mean(0)  # a random row could outbid every trained one
        else:
            tensor.copy_(torch.from_numpy(stored))
    return objective, header["card"]["samples_seen"]

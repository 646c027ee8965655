"""The HVT in PyTorch. Its tensors have the names that they have in a .recto file."""

from functools import cache
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional

from .symbols import START

Architecture = dict[str, Any]


def conv_layer(channels: int, stride: tuple[int, int]) -> dict[str, Any]:
    shape = {"kernel": [3, 3], "stride": list(stride), "padding": [1, 1]}
    return {"type": "conv", "channels": channels, **shape}


COMPACT: Architecture = {
    "backbone": [
        conv_layer(32, (2, 2)),
        conv_layer(64, (2, 2)),
        {"type": "block", "channels": 64},
        conv_layer(160, (2, 2)),
        {"type": "block", "channels": 160},
        {"type": "block", "channels": 160},
    ],
    "patch": [2, 1],
    "width": 192,
    "depth": 4,
    "heads": 6,
    "mlp_width": 576,
    "positions": "grid",
    # At a scale of 1 the patches drown their positions, and the decoder loses its place.
    "position_scale": 3,
    "decoder": {
        "embedding": 96,
        "hidden": 320,
        "attention": 96,
        "location_channels": 16,
        "location_taps": 5,
    },
}


class ConvNorm(nn.Module):
    def __init__(self, inputs: int, outputs: int, kernel: Any, stride: Any, padding: Any) -> None:
        super().__init__()
        self.conv = nn.Conv2d(inputs, outputs, kernel, stride, padding, bias=False)
        self.norm = nn.BatchNorm2d(outputs, momentum=0.02)

    def forward(self, maps: Tensor) -> Tensor:
        result: Tensor = self.norm(self.conv(maps))
        return result


class ConvNormRelu(ConvNorm):
    def forward(self, maps: Tensor) -> Tensor:
        return super().forward(maps).relu_()


class ResidualBlock(nn.Module):
    def __init__(self, inputs: int, outputs: int) -> None:
        super().__init__()
        self.first = ConvNormRelu(inputs, outputs, 3, 1, 1)
        self.second = ConvNorm(outputs, outputs, 3, 1, 1)
        self.shortcut = nn.Identity() if inputs == outputs else ConvNorm(inputs, outputs, 1, 1, 0)

    def forward(self, maps: Tensor) -> Tensor:
        return torch.relu_(self.second(self.first(maps)) + self.shortcut(maps))


class SelfAttention(nn.Module):
    def __init__(self, width: int, heads: int) -> None:
        super().__init__()
        self.heads = heads
        self.qkv = nn.Linear(width, 3 * width)
        self.projection = nn.Linear(width, width)

    def forward(self, tokens: Tensor) -> Tensor:
        parts = self.qkv(tokens).unflatten(-1, (3, self.heads, -1)).permute(2, 0, 3, 1, 4)
        query, key, value = parts.contiguous().unbind()
        if tokens.is_cuda:
            mixed = functional.scaled_dot_product_attention(query, key, value)
        else:  # where this trains twice as fast
            mixed = ((query * query.shape[-1] ** -0.5) @ key.mT).softmax(-1) @ value
        result: Tensor = self.projection(mixed.transpose(1, 2).flatten(2))
        return result


class Mlp(nn.Module):
    def __init__(self, width: int, inner: int) -> None:
        super().__init__()
        self.expand = nn.Linear(width, inner)
        self.contract = nn.Linear(inner, width)

    def forward(self, tokens: Tensor) -> Tensor:
        result: Tensor = self.contract(functional.gelu(self.expand(tokens)))
        return result


class EncoderBlock(nn.Module):
    def __init__(self, width: int, heads: int, mlp_width: int) -> None:
        super().__init__()
        self.attention_norm = nn.LayerNorm(width, eps=1e-6)
        self.attention = SelfAttention(width, heads)
        self.mlp_norm = nn.LayerNorm(width, eps=1e-6)
        self.mlp = Mlp(width, mlp_width)

    def forward(self, tokens: Tensor) -> Tensor:
        tokens = tokens + self.attention(self.attention_norm(tokens))
        result: Tensor = tokens + self.mlp(self.mlp_norm(tokens))
        return result


class CoverageAttention(nn.Module):
    def __init__(self, width: int, sizes: dict[str, int]) -> None:
        super().__init__()
        channels, taps = sizes["location_channels"], sizes["location_taps"]
        self.key = nn.Linear(width, sizes["attention"])
        self.query = nn.Linear(sizes["hidden"], sizes["attention"])
        self.location_filter = nn.Conv1d(1, channels, taps, padding=taps // 2)
        self.location = nn.Linear(channels, sizes["attention"])
        self.score = nn.Linear(sizes["attention"], 1)

    def _filtered(self, coverage: Tensor) -> Tensor:
        if not coverage.is_cuda:
            filtered: Tensor = self.location_filter(coverage[:, None])
            return filtered.mT
        # The same as a matrix product, which suits a GPU better than one input channel does.
        taps, bias = self.location_filter.weight[:, 0], self.location_filter.bias
        reach = taps.shape[1] // 2
        windows = functional.pad(coverage, (reach, reach)).unfold(1, taps.shape[1], 1)
        return functional.linear(windows.contiguous(), taps, bias)

    def forward(self, keys: Tensor, hidden: Tensor, coverage: Tensor) -> Tensor:
        location = self.location(self._filtered(coverage))
        scores: Tensor = self.score(torch.tanh(keys + self.query(hidden)[:, None] + location))
        return scores[..., 0].softmax(-1)


class Decoder(nn.Module):
    def __init__(self, width: int, sizes: dict[str, int], vocabulary_size: int) -> None:
        super().__init__()
        self.initial_hidden = nn.Linear(width, sizes["hidden"])
        self.initial_cell = nn.Linear(width, sizes["hidden"])
        self.embedding = nn.Embedding(vocabulary_size, sizes["embedding"])
        self.attention = CoverageAttention(width, sizes)
        self.lstm = nn.LSTMCell(width + sizes["embedding"], sizes["hidden"])
        self.generator = nn.Linear(sizes["hidden"], vocabulary_size)

    def step(
        self, memory: Tensor, keys: Tensor, embedded: Tensor, state: tuple[Tensor, ...]
    ) -> tuple[Tensor, tuple[Tensor, ...]]:
        """The attention and the next state. A state is the hidden state, cell and coverage."""
        hidden, cell, coverage = state
        # No gradient goes back through the coverage, which spares training a pass over it.
        weights = self.attention(keys, hidden, coverage.detach())
        glimpse = (weights[:, None] @ memory)[:, 0]
        hidden, cell = self.lstm(torch.cat([glimpse, embedded], 1), (hidden, cell))
        return weights, (hidden, cell, coverage + weights)

    def forward(
        self, encoded: Tensor, steps: int, forced: Tensor | None = None
    ) -> tuple[Tensor, Tensor]:
        """Logits and attention of each step, following the likeliest tokens or ``forced`` ones."""
        memory = encoded[:, 1:]
        keys = self.attention.key(memory)
        hidden, cell = self.initial_hidden(encoded[:, 0]), self.initial_cell(encoded[:, 0])
        state: tuple[Tensor, ...] = hidden, cell, memory.new_zeros(memory.shape[:2])
        token = torch.full((len(memory),), START, device=memory.device)
        logits, weights = [], []
        for step in range(steps):
            attention, state = self.step(memory, keys, self.embedding(token), state)
            weights.append(attention)
            logits.append(self.generator(state[0]))
            token = logits[-1].argmax(-1) if forced is None else forced[step]
        return torch.stack(logits), torch.stack(weights)


def sinusoids(indices: Tensor, width: int) -> Tensor:
    """A row for each index: sines, then cosines."""
    frequencies = 10000 ** -(torch.arange(width // 2, device=indices.device) / (width // 2))
    angles = indices.reshape(-1, 1) * frequencies
    return torch.cat([angles.sin(), angles.cos()], 1)


@cache
def grid_positions(rows: int, columns: int, width: int, device: torch.device) -> Tensor:
    row, column = torch.meshgrid(torch.arange(rows), torch.arange(columns), indexing="ij")
    return torch.cat([sinusoids(column, width // 2), sinusoids(row, width // 2)], 1).to(device)


class Hvt(nn.Module):
    def __init__(self, architecture: Architecture, vocabulary_size: int) -> None:
        super().__init__()
        self.architecture = architecture
        self.backbone = nn.Sequential()
        channels, width = 1, architecture["width"]
        for layer in architecture["backbone"]:
            shape = [layer.get(key) for key in ("kernel", "stride", "padding")]
            if layer["type"] == "conv":
                self.backbone.append(ConvNormRelu(channels, layer["channels"], *shape))
            elif layer["type"] == "block":
                self.backbone.append(ResidualBlock(channels, layer["channels"]))
            else:
                self.backbone.append(nn.MaxPool2d(*shape))
            channels = layer.get("channels", channels)
        self.patches = nn.Conv2d(channels, width, architecture["patch"], architecture["patch"])
        self.cls = nn.Parameter(torch.zeros(width))
        sizes = width, architecture["heads"], architecture["mlp_width"]
        self.blocks = nn.Sequential(*(EncoderBlock(*sizes) for _ in range(architecture["depth"])))
        self.norm = nn.LayerNorm(width, eps=1e-6)
        self.decoder = Decoder(width, architecture["decoder"], vocabulary_size)

    def positions(self, rows: int, columns: int, device: torch.device) -> Tensor:
        return grid_positions(rows, columns, len(self.cls), device)

    def forward(self, images: Tensor) -> tuple[Tensor, Tensor]:
        """The backbone's map and the encoded tokens, [CLS] first, of images given as bytes."""
        maps = self.backbone((images / 127.5 - 1).to(memory_format=torch.channels_last))
        tall, wide = self.architecture["patch"]
        padding = (0, -maps.shape[3] % wide, 0, -maps.shape[2] % tall)
        grid = self.patches(functional.pad(maps, padding) if any(padding) else maps)
        batch, width, rows, columns = grid.shape
        positions = self.positions(rows, columns, grid.device)
        patches = grid.flatten(2).mT + positions * self.architecture["position_scale"]
        tokens = torch.cat([self.cls.expand(batch, 1, width), patches], 1)
        return maps, self.norm(self.blocks(tokens))

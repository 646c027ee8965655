"""A small HVT, and variants that each differ from it in one part."""

from collections.abc import Callable

import torch
from torch import Tensor, nn

from recto_train.formula.network import COMPACT, Architecture, Hvt, conv_layer, sinusoids
from recto_train.formula.objective import Objective
from recto_train.formula.symbols import START, VOCABULARY
from recto_train.formula.teacher_forcing import previous_tokens

_WIDTH, _HEADS, _MLP_WIDTH = 128, 4, 256
SMALL: Architecture = COMPACT | {
    "backbone": [
        conv_layer(16, (2, 2)),
        conv_layer(32, (2, 2)),
        {"type": "block", "channels": 32},
        conv_layer(64, (2, 2)),
        {"type": "block", "channels": 64},
    ],
    "width": _WIDTH,
    "depth": 2,
    "heads": _HEADS,
    "mlp_width": _MLP_WIDTH,
    "decoder": COMPACT["decoder"] | {"embedding": 64, "hidden": 192, "attention": 64},
}


class _SequentialHvt(Hvt):
    """Numbers the patches in reading order, as the first ViT does."""

    def positions(self, rows: int, columns: int, device: torch.device) -> Tensor:
        return sinusoids(torch.arange(rows * columns, device=device), _WIDTH)


class _BiLstm(nn.Module):
    """With a shortcut, as the transformer has, so that a patch keeps its own features."""

    def __init__(self) -> None:
        super().__init__()
        self.lstm = nn.LSTM(_WIDTH, _WIDTH // 2, 2, batch_first=True, bidirectional=True)

    def forward(self, tokens: Tensor) -> Tensor:
        mixed: Tensor = self.lstm(tokens)[0]
        return tokens + mixed


class _DecoderBlock(nn.Module):
    """PyTorch's own layer does not give its attention, which the loss needs."""

    def __init__(self) -> None:
        super().__init__()
        self.norms = nn.ModuleList(nn.LayerNorm(_WIDTH) for _ in range(3))
        self.to_text = nn.MultiheadAttention(_WIDTH, _HEADS, batch_first=True)
        self.to_image = nn.MultiheadAttention(_WIDTH, _HEADS, batch_first=True)
        self.mlp = nn.Sequential(
            nn.Linear(_WIDTH, _MLP_WIDTH), nn.GELU(), nn.Linear(_MLP_WIDTH, _WIDTH)
        )

    def forward(self, text: Tensor, memory: Tensor) -> tuple[Tensor, Tensor]:
        later = nn.Transformer.generate_square_subsequent_mask(text.shape[1], text.device)
        normed = self.norms[0](text)
        text = text + self.to_text(normed, normed, normed, attn_mask=later, need_weights=False)[0]
        seen, weights = self.to_image(self.norms[1](text), memory, memory)
        text = text + seen
        return text + self.mlp(self.norms[2](text)), weights


class _TransformerDecoder(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.embedding = nn.Embedding(len(VOCABULARY), _WIDTH)
        self.blocks = nn.ModuleList(_DecoderBlock() for _ in range(2))
        self.norm = nn.LayerNorm(_WIDTH)
        self.generator = nn.Linear(_WIDTH, len(VOCABULARY))

    def states(self, encoded: Tensor, previous: Tensor) -> tuple[Tensor, Tensor]:
        """Each step's last state, and the last block's attention as the mean of its heads."""
        steps = torch.arange(len(previous), device=previous.device)
        text = self.embedding(previous.T) + sinusoids(steps, _WIDTH)
        for block in self.blocks:
            text, weights = block(text, encoded[:, 1:])
        return self.norm(text).transpose(0, 1), weights.transpose(0, 1).float()

    def forward(self, encoded: Tensor, steps: int) -> tuple[Tensor, Tensor]:
        """Logits and attention of each step, following the likeliest tokens."""
        previous = torch.full((1, len(encoded)), START, device=encoded.device)
        for _ in range(steps):
            states, weights = self.states(encoded, previous)
            previous = torch.cat([previous, self.generator(states[-1:]).argmax(-1)])
        return self.generator(states), weights


class _TransformerObjective(Objective):
    def decode(self, encoded: Tensor, targets: Tensor) -> tuple[Tensor, Tensor]:
        decoder = self.network.decoder
        assert isinstance(decoder, _TransformerDecoder)
        return decoder.states(encoded, previous_tokens(targets))


def _small() -> Hvt:
    return Hvt(SMALL, len(VOCABULARY))


def _with(part: str, replacement: nn.Module) -> Hvt:
    network = _small()
    network.register_module(part, replacement)
    return network


def _without(*parts: str) -> Hvt:
    """The parts stay at zero, so they add nothing."""
    network = _small()
    for part in parts:
        for weight in network.get_submodule(part).parameters():
            nn.init.zeros_(weight).requires_grad_(False)
    return network


def _plain() -> Hvt:
    """The same convolutions with no shortcuts."""
    layers = []
    for layer in SMALL["backbone"]:
        is_block = layer["type"] == "block"
        layers += [conv_layer(layer["channels"], (1, 1))] * 2 if is_block else [layer]
    return Hvt(SMALL | {"backbone": layers}, len(VOCABULARY))


VARIANTS: dict[str, Callable[[], Objective]] = {
    "HVT": lambda: Objective(_small()),
    "plain backbone": lambda: Objective(_plain()),
    "1-D positions": lambda: Objective(_SequentialHvt(SMALL, len(VOCABULARY))),
    "zero first state": lambda: Objective(
        _without("decoder.initial_hidden", "decoder.initial_cell")
    ),
    "BiLSTM encoder": lambda: Objective(_with("blocks", _BiLstm())),
    "no encoder": lambda: Objective(_with("blocks", nn.Identity())),
    "no coverage": lambda: Objective(_without("decoder.attention.location_filter")),
    "transformer decoder": lambda: _TransformerObjective(_with("decoder", _TransformerDecoder())),
}

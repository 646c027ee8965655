"""An endless stream of training batches, drawn afresh from the shards."""

from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path
from random import Random

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from recto import _native

from .degrade import degrade
from .handwriting import handwrite
from .kinds import Kind
from .shard import Pixels, Shard
from .symbols import END

IGNORED = -100
_MOST_PIXELS = 175_000
_WIDTHS = [16, 32, 48, 64, 96, *(16 * round(8 * 1.16**step) for step in range(19))]


@dataclass
class Sample:
    image: Pixels
    tokens: NDArray[np.int16]
    centres: NDArray[np.float64]


@dataclass
class Batch:
    """Longest formula first."""

    images: Tensor  # [batch, 1, height, width], bytes
    targets: Tensor  # [steps, batch], with the end token and then IGNORED
    centres: Tensor  # [steps, batch, 2] in pixels; NaN for tokens that draw nothing
    gazes: Tensor  # the same, but those tokens have the place of what is drawn next

    def to(self, device: torch.device) -> "Batch":
        return Batch(**{name: tensor.to(device) for name, tensor in vars(self).items()})


@dataclass(frozen=True)
class Mix:
    kinds: dict[str, Kind]
    most_tokens: int
    pixels_per_batch: int


def load_shards(folder: Path, kind: str) -> list[Shard]:
    shards = [Shard.load(path) for path in sorted(folder.glob(f"{kind}-*.npz"))]
    if not shards:
        raise FileNotFoundError(f"no {kind} shards in {folder}")
    return shards


class Sampler:
    def __init__(self, shards: dict[str, list[Shard]], glyph_height: float, seed: int) -> None:
        self._shards = shards
        self._glyph_height = glyph_height
        self._random = Random(seed)
        self._waiting: dict[tuple[int, int], list[Sample]] = defaultdict(list)
        self._unseen: dict[str, list[tuple[Shard, int]]] = {}

    def _next_formula(self, kind: str) -> tuple[Shard, int]:
        if not self._unseen.get(kind):
            shards = self._shards[kind]
            self._unseen[kind] = [(shard, index) for shard in shards for index in range(len(shard))]
            self._random.shuffle(self._unseen[kind])
        return self._unseen[kind].pop()

    def sample(self, mix: Mix) -> Sample:
        while True:
            weights = [kind.weight for kind in mix.kinds.values()]
            [(name, kind)] = self._random.choices(list(mix.kinds.items()), weights)
            shard, index = self._next_formula(name)
            if shard.token_starts[index + 1] - shard.token_starts[index] > mix.most_tokens:
                continue
            drawing = (
                handwrite(shard, index, self._random) if kind.is_handwritten else shard.draw(index)
            )
            wild = self._random.random() < kind.degraded
            image, centres = degrade(drawing, self._random, wild)
            try:
                prepared = _native.prepare_formula(image, self._glyph_height)
            except RuntimeError:  # too large
                continue
            if not prepared:
                continue
            image = prepared.image
            if image.size <= _MOST_PIXELS and image.shape[1] <= _WIDTHS[-1]:
                centres = centres * prepared.scale + prepared.shift
                return Sample(image, drawing.tokens, centres)

    def next_batch(self, mix: Mix) -> Batch:
        """Samples wait for others of their shape. Few shapes let PyTorch reuse its kernels."""
        while True:
            sample = self.sample(mix)
            height, width = sample.image.shape[0], padded_width(sample.image)
            waiting = self._waiting[height, width]
            waiting.append(sample)
            # Tiny images count as a little larger, or a batch of them would hold thousands.
            if len(waiting) >= mix.pixels_per_batch // (height * width + 8192):
                return collate(self._waiting.pop((height, width)), width)


def padded_width(image: Pixels) -> int:
    return next(width for width in _WIDTHS if width >= image.shape[1])


def stacked(images: list[Pixels], width: int) -> Pixels:
    """Images of one height as [batch, 1, height, width], white on the right."""
    stack = np.full((len(images), 1, images[0].shape[0], width), 255, np.uint8)
    for place, image in zip(stack, images, strict=True):
        place[0, :, : image.shape[1]] = image
    return stack


def collate(samples: list[Sample], width: int) -> Batch:
    samples = sorted(samples, key=lambda sample: -len(sample.tokens))
    images = stacked([sample.image for sample in samples], width)
    targets = np.full((len(samples[0].tokens) + 1, len(samples)), IGNORED)
    centres = np.full((*targets.shape, 2), np.nan, np.float32)
    gazes = centres.copy()
    for index, sample in enumerate(samples):
        targets[: len(sample.tokens) + 1, index] = [*sample.tokens, END]
        centres[: len(sample.tokens), index] = sample.centres
        gazes[: len(sample.tokens) + 1, index] = _gazes(sample)
    return Batch(*map(torch.from_numpy, (images, targets, centres, gazes)))


def _gazes(sample: Sample) -> NDArray[np.float64]:
    """A brace or a script mark is decided by the next glyph, and the end by the right margin."""
    height, width = sample.image.shape
    places = np.vstack([sample.centres, (width - 1, height / 2)])
    drawn = np.flatnonzero(~np.isnan(places[:, 0]))
    return places[drawn[np.searchsorted(drawn, np.arange(len(places)))]]

"""An endless stream of training batches, drawn afresh from the shards."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path
from random import Random

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from recto import _native

from .degrade import degrade
from .shard import Pixels, Shard
from .symbols import END

IGNORED = -100
_POOL_SIZE = 4096
_FULL_BATCHES_PER_UPDATE = 1.5
_MOST_PIXELS = 96_000
# Few distinct widths let PyTorch reuse its convolution kernels.
_WIDTH_STEP = 16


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
    # For each kind of shard: its share of the samples, and how many of those are degraded.
    kinds: dict[str, tuple[float, float]]
    most_tokens: int
    pixels_per_batch: int


class Sampler:
    def __init__(self, folder: Path, glyph_height: float, seed: int) -> None:
        self._folder = folder
        self._glyph_height = glyph_height
        self._random = Random(seed)
        self._shards: dict[Path, Shard] = {}
        self._unseen: dict[str, list[tuple[Shard, int]]] = {}

    def _next_formula(self, kind: str) -> tuple[Shard, int]:
        if not self._unseen.get(kind):
            paths = sorted(self._folder.glob(f"{kind}-*.npz"))
            if not paths:
                raise FileNotFoundError(f"no {kind} shards in {self._folder}")
            self._shards |= {path: Shard.load(path) for path in paths if path not in self._shards}
            shards = [self._shards[path] for path in paths]
            self._unseen[kind] = [(shard, index) for shard in shards for index in range(len(shard))]
            self._random.shuffle(self._unseen[kind])
        return self._unseen[kind].pop()

    def sample(self, mix: Mix) -> Sample:
        while True:
            shares = [share for share, _ in mix.kinds.values()]
            kind = self._random.choices(list(mix.kinds), shares)[0]
            shard, index = self._next_formula(kind)
            if shard.token_starts[index + 1] - shard.token_starts[index] > mix.most_tokens:
                continue
            drawing = shard.draw(index)
            wild = self._random.random() < mix.kinds[kind][1]
            image, centres = degrade(drawing, self._random, wild)
            prepared = _native.prepare_formula(image, self._glyph_height)
            if prepared and prepared.image.size <= _MOST_PIXELS:
                centres = centres * prepared.scale + prepared.shift
                return Sample(prepared.image, drawing.tokens, centres)

    def updates(self, mix: Mix) -> Iterator[list[Batch]]:
        """One pool's batches, gathered so that small ones do not make updates of their own."""
        gathered: list[Batch] = []
        for batch in self.batches(mix):
            gathered.append(batch)
            pixels = sum(each.images.numel() for each in gathered)
            if pixels >= _FULL_BATCHES_PER_UPDATE * mix.pixels_per_batch:
                yield gathered
                gathered = []

    def batches(self, mix: Mix) -> Iterator[Batch]:
        """One pool's batches. Each holds images of one height and of like widths."""
        pool = sorted((self.sample(mix) for _ in range(_POOL_SIZE)), key=lambda s: s.image.shape)
        groups: list[list[Sample]] = []
        for _, same_height in groupby(pool, key=lambda sample: sample.image.shape[0]):
            groups.append([])
            for sample in same_height:
                group = groups[-1]
                padded = sample.image.size * (len(group) + 1)
                padding = padded - sample.image.size - sum(member.image.size for member in group)
                if padded > mix.pixels_per_batch or padding > mix.pixels_per_batch // 8:
                    groups.append([])
                groups[-1].append(sample)
        self._random.shuffle(groups)
        return map(collate, groups)


def collate(samples: list[Sample]) -> Batch:
    samples = sorted(samples, key=lambda sample: -len(sample.tokens))
    width = -(-max(sample.image.shape[1] for sample in samples) // _WIDTH_STEP) * _WIDTH_STEP
    images = np.full((len(samples), 1, samples[0].image.shape[0], width), 255, np.uint8)
    targets = np.full((len(samples[0].tokens) + 1, len(samples)), IGNORED)
    centres = np.full((*targets.shape, 2), np.nan, np.float32)
    gazes = centres.copy()
    for index, sample in enumerate(samples):
        images[index, 0, :, : sample.image.shape[1]] = sample.image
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

"""An endless stream of training batches, drawn afresh from the shards."""

import pickle
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from random import Random

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from recto import _native
from recto_train.resuming import load_pickle

from . import surroundings
from .degrade import degrade
from .kinds import Kind
from .printing.glyphs import Atlas
from .printing.layout import Compositor
from .render import ATLAS_FILE
from .shard import Drawing, Pixels, Shard
from .symbols import END

Formula = tuple[Shard, int] | bytes

IGNORED = -100
_MOST_PIXELS = 175_000
# A larger image is taken less often, in proportion to its cost.
_AFFORDABLE_PIXELS = 55_000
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


class Shards:
    """What render wrote. A formula is one that TeX has set, or a pickled tree."""

    def __init__(self, folder: Path, kinds: Iterable[str]) -> None:
        self.atlas: Atlas = load_pickle(folder / ATLAS_FILE)
        self.formulas: dict[str, list[Formula]] = {}
        for kind in kinds:
            by_tex = [Shard.load(path) for path in sorted(folder.glob(f"{kind}-*.npz"))]
            formulas: list[Formula] = [(each, i) for each in by_tex for i in range(len(each))]
            for path in sorted(folder.glob(f"{kind}-*.gz")):
                formulas += load_pickle(path)
            if not formulas:
                raise FileNotFoundError(f"no {kind} shards in {folder}")
            self.formulas[kind] = formulas


def drawn(formula: Formula, kind: Kind, atlas: Atlas, random: Random) -> Drawing:
    """With whatever else a crop of it might hold."""
    compositor = cache(lambda: Compositor(atlas, random))
    if isinstance(formula, bytes):
        drawing = compositor().draw(pickle.loads(formula), inline=random.random() < 0.06)
    else:
        drawing = formula[0].draw(formula[1])
    if kind.recipe != "displays":
        return drawing
    chance = random.random()
    if chance < 0.008:
        return surroundings.diagram(compositor(), random)
    if chance < 0.018:
        return surroundings.defaced(drawing, compositor(), random)
    if chance < 0.03:
        return surroundings.with_highlight(drawing, random)
    return surroundings.with_slivers(drawing, compositor(), random) if chance < 0.2 else drawing


class Sampler:
    def __init__(self, shards: Shards, glyph_height: float, seed: int) -> None:
        self._shards = shards
        self._glyph_height = glyph_height
        self._random = Random(seed)
        self._waiting: dict[tuple[int, int], list[Sample]] = defaultdict(list)
        self._unseen: dict[str, list[Formula]] = {}

    def _next_formula(self, kind: str) -> Formula:
        if not self._unseen.get(kind):
            self._unseen[kind] = list(self._shards.formulas[kind])
            self._random.shuffle(self._unseen[kind])
        return self._unseen[kind].pop()

    def sample(self, mix: Mix) -> Sample:
        random = self._random
        while True:
            weights = [kind.weight for kind in mix.kinds.values()]
            [(name, kind)] = random.choices(list(mix.kinds.items()), weights)
            drawing = drawn(self._next_formula(name), kind, self._shards.atlas, random)
            if len(drawing.tokens) > mix.most_tokens:
                continue
            image, centres = degrade(drawing, random, random.random() < kind.degraded)
            try:
                prepared = _native.prepare_formula(image, self._glyph_height, centres.tolist())
            except RuntimeError:  # too large
                continue
            if not prepared:
                continue
            image = prepared.image
            most = min(_MOST_PIXELS, _AFFORDABLE_PIXELS / (1 - random.random()))
            if image.size <= most and image.shape[1] <= _WIDTHS[-1]:
                return Sample(image, drawing.tokens, np.array(prepared.points))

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
    inked = np.flatnonzero(~np.isnan(places[:, 0]))
    return places[inked[np.searchsorted(inked, np.arange(len(places)))]]

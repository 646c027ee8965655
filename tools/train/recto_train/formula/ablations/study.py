"""Trains each variant on the same batches, and scores it on the same images."""

import math
from collections import defaultdict
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import takewhile
from pathlib import Path

import numpy as np
import torch
from PIL import Image

from recto import _native
from recto_train.formula.batches import Batch, Mix, Sampler, Shards, padded_width, stacked
from recto_train.formula.evaluate import read_table
from recto_train.formula.kinds import KINDS
from recto_train.formula.network import Hvt
from recto_train.formula.pictures import match, pictures
from recto_train.formula.shard import Pixels
from recto_train.formula.symbols import END, VOCABULARY
from recto_train.formula.train import Run, Schedule

from .variants import VARIANTS

_GLYPH_HEIGHT = 11.0
_CLEAN_PHYSICS = replace(KINDS["physics"], degraded=0)
_MIX = Mix({"physics": _CLEAN_PHYSICS}, most_tokens=60, pixels_per_batch=400_000)
_PEAK_RATE = 3e-3


@dataclass
class Score:
    parameters: int
    bleu: float
    edit_similarity: float
    image_match: float


@torch.no_grad()
def read_greedily(network: Hvt, images: list[Pixels], steps: int) -> list[list[str]]:
    network.eval()
    by_shape = defaultdict(list)
    for index, image in enumerate(images):
        by_shape[image.shape[0], padded_width(image)].append(index)
    results = {}
    for (_, width), indices in by_shape.items():
        _, encoded = network(torch.from_numpy(stacked([images[i] for i in indices], width)))
        logits, _ = network.decoder(encoded, steps)
        for index, tokens in zip(indices, logits.argmax(-1).T.tolist(), strict=True):
            results[index] = [VOCABULARY[token] for token in takewhile(END.__ne__, tokens)]
    return [results[index] for index in range(len(images))]


class Study:
    def __init__(self, shards: Path, table: Path, samples: int) -> None:
        self._shards = shards
        self._table = table
        self._samples = samples

    def run(self, variant: str, seed: int) -> Score:
        torch.manual_seed(seed)
        objective = VARIANTS[variant]()
        # Counted as half grown, so that batch norm is frozen for the last part of a short run.
        schedule = Schedule(self._samples, math.inf, _PEAK_RATE, _MIX.pixels_per_batch, 20_000)
        run = Run(objective, schedule, torch.device("cpu"))
        for batch in self._batches:
            run.step([batch])
        return self._score(objective.network)

    @cached_property
    def _batches(self) -> list[Batch]:
        shards = Shards(self._shards, _MIX.kinds)
        sampler, batches, count = Sampler(shards, _GLYPH_HEIGHT, seed=0), [], 0
        while count < self._samples:
            batches.append(sampler.next_batch(_MIX))
            count += len(batches[-1].images)
        return batches

    @cached_property
    def _validation(self) -> tuple[list[Pixels], list[list[str]], list[Pixels | None]]:
        """Prepared images, labels and their pictures, of formulas as short as the trained ones."""
        images, labels = [], []
        for path, label in zip(*read_table(self._table), strict=True):
            tokens = label.split()
            if len(tokens) > _MIX.most_tokens:
                continue
            grey = np.asarray(Image.open(path).convert("L"))
            prepared = _native.prepare_formula(grey, _GLYPH_HEIGHT)
            if prepared:
                images.append(prepared.image)
                labels.append(tokens)
        return images, labels, pictures([" ".join(label) for label in labels])

    def _score(self, network: Hvt) -> Score:
        images, labels, expected = self._validation
        results = read_greedily(network, images, steps=_MIX.most_tokens + 20)
        scores = _native.score_formulas(labels, results)
        drawn = pictures([" ".join(result) for result in results])
        matches = [
            match(*pair) for pair in zip(expected, drawn, strict=True) if pair[0] is not None
        ]
        trained = sum(weight.numel() for weight in network.parameters() if weight.requires_grad)
        return Score(trained, scores.bleu, scores.edit_similarity, float(np.mean(matches)))

"""The experiments' pages, each seen in the eight ways that the two augmentations give."""

import dataclasses
import functools
from typing import Any, NamedTuple

import torch
from torch import Tensor

from recto import _native
from recto_train.layout import augment
from recto_train.layout.dataset import PREPARATIONS, Sample, prepare
from recto_train.layout.labels import LABELS
from recto_train.layout.pages.basics import Dice
from recto_train.layout.pages.page import generate_page

CLASSES = LABELS[:8]  # the paper has no class "simple"
PREPARATION = PREPARATIONS["otsu"]
PAGES = 248
TRAINING_PAGES = 124

# Which of the views that `views_of` gives are trained on. Tests use the first alone.
AUGMENTATIONS = {
    "binary only": [0],
    "reflections": [0, 1, 2, 3],
    "masking": [0, 4],
    "both": [0, 1, 2, 3, 4, 5, 6, 7],
}


class Score(NamedTuple):
    accuracy: float
    macro_f1: float


def generate(name: str, count: int, preparation: dict[str, Any] = PREPARATION) -> list[Sample]:
    """The classes take turns."""
    return [
        prepare(generate_page(f"{name} {index}", CLASSES[index % len(CLASSES)]), preparation)
        for index in range(count)
    ]


def pages_prepared_by(preparation: dict[str, Any]) -> list[Sample]:
    return generate("experiment", PAGES, preparation)


@functools.cache
def pages() -> list[Sample]:
    return pages_prepared_by(PREPARATION)


def views_of(page: Sample) -> list[Sample]:
    views = [page, augment.mirror(page)]
    views += [augment.turn_over(view) for view in views]
    return views + [dataclasses.replace(v, image=augment.mask_text(v.image)) for v in views]


@functools.cache
def classes() -> Tensor:
    """[pages, views]"""
    return torch.tensor([[CLASSES.index(v.label) for v in views_of(page)] for page in pages()])


def split(seed: int) -> tuple[list[int], list[int]]:
    """The pages to train on, in random order, and the rest."""
    order = Dice(f"split {seed}").sample(range(len(pages())), len(pages()))
    return order[:TRAINING_PAGES], order[TRAINING_PAGES:]


def score(logits: Tensor, test: list[int]) -> Score:
    answers = zip(classes()[test, 0].tolist(), logits.argmax(1).tolist(), strict=True)
    return Score(*_native.score_layouts(list(answers), len(CLASSES)))

"""The experiments. Each result is kept in a file, so that an interrupted command goes on."""

import functools
import itertools
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import timm
import torch
from torch import Tensor, nn

from recto_train.layout import augment, network
from recto_train.layout.experiments import corpus
from recto_train.layout.experiments.corpus import AUGMENTATIONS, PREPARATION, Score
from recto_train.layout.experiments.learning import apply, train_head, train_layers
from recto_train.layout.pages.sheet import Region
from recto_train.resuming import kept_as_json

SEEDS = range(3)
SHIPPED_MODEL = Path("models/weights/layout.recto")
BACKBONES = {
    "ConvNeXt-Tiny": network.IMAGENET_WEIGHTS["tiny"],
    "ConvNeXt-Atto": network.IMAGENET_WEIGHTS["atto"],
    "EfficientNet-B0": "efficientnet_b0.ra_in1k",
    "ResNet-18": "resnet18.a1_in1k",
    "VGG16": "vgg16.tv_in1k",
    "ViT-B/16": "vit_base_patch16_224.augreg2_in21k_ft_in1k",
}
MASK_LENGTHS = (2, 4, 8, 16, 32)
MASK_THRESHOLDS = (0.7, 0.8, 0.9, 0.95)
LABEL_COUNTS = (*range(16, corpus.TRAINING_PAGES, 12), corpus.TRAINING_PAGES)

# How much a page is worth labelling, from its probabilities. The pool is in random order already.
STRATEGIES: dict[str, Callable[[Tensor], Tensor]] = {
    "random": lambda p: torch.zeros(len(p)),
    "entropy": lambda p: torch.special.entr(p).sum(1),
    "margin": lambda p: p.topk(2).values.diff().flatten(),
}


class Studies:
    def __init__(self, folder: Path, frozen_stages: int, epochs: int) -> None:
        self._folder = folder / f"frozen-{frozen_stages}-epochs-{epochs}"
        self._folder.mkdir(parents=True, exist_ok=True)
        self._frozen_stages = frozen_stages
        self._epochs = epochs

    def run(self) -> dict[str, Any]:
        return {
            "masking": self._kept(_validate_masking),
            "head": {name: self._for_seeds(self._head, name) for name in AUGMENTATIONS},
            "layers": {name: self._for_seeds(self._layers, name) for name in AUGMENTATIONS},
            "backbones": {name: self._kept(_probe, name) for name in BACKBONES},
            "control": self._kept(_control),
            "curves": {
                name: {way: self._for_seeds(self._curve, name, way) for way in STRATEGIES}
                for name in ("binary only", "both")
            },
        }

    def _kept(self, study: Callable[..., Any], *arguments: Any) -> Any:
        name = " ".join([study.__name__.strip("_"), *map(str, arguments)]).replace("/", "-")
        return kept_as_json(self._folder / f"{name}.json", lambda: study(*arguments))

    def _for_seeds(self, study: Callable[..., Any], *arguments: Any) -> list[Any]:
        return [self._kept(study, *arguments, seed) for seed in SEEDS]

    @functools.cached_property
    def _tiny(self) -> tuple[nn.Module, Tensor, Tensor]:
        """The layers that are not frozen, with their inputs and outputs as [pages, views, ...]."""
        tiny = network.from_imagenet("tiny").eval()
        tiny.head.fc = nn.Identity()
        frozen = nn.Sequential(tiny.stem, tiny.stages[: self._frozen_stages])
        rest = nn.Sequential(tiny.stages[self._frozen_stages :], tiny.head)
        batches = (
            network.to_batch([view.image for view in corpus.views_of(page)], PREPARATION)
            for page in corpus.pages()
        )
        inputs = apply(frozen, batches)
        features = apply(rest, torch.split(inputs, 16)).float()
        shape = corpus.classes().shape
        return rest, torch.unflatten(inputs, 0, shape), torch.unflatten(features, 0, shape)

    def _head_on(self, pages: list[int], augmentation: str) -> nn.Linear:
        views = AUGMENTATIONS[augmentation]
        return train_head(self._tiny[2][pages][:, views], corpus.classes()[pages][:, views])

    def _head(self, augmentation: str, seed: int) -> Score:
        training, test = corpus.split(seed)
        return corpus.score(self._head_on(training, augmentation)(self._tiny[2][test, 0]), test)

    def _layers(self, augmentation: str, seed: int) -> Score:
        (training, test), views = corpus.split(seed), AUGMENTATIONS[augmentation]
        rest, inputs, _ = self._tiny
        torch.manual_seed(seed)
        trained = train_layers(
            nn.Sequential(rest, self._head_on(training, augmentation)),
            inputs[training][:, views],
            corpus.classes()[training][:, views],
            self._epochs,
        )
        return corpus.score(apply(trained, torch.split(inputs[test, 0], 16)), test)

    def _curve(self, augmentation: str, strategy: str, seed: int) -> list[float]:
        """The head's macro-F1 at each of LABEL_COUNTS."""
        (pool, test), features = corpus.split(seed), self._tiny[2][:, 0]
        labelled: list[int] = []
        curve = []
        for count in LABEL_COUNTS:
            wanted = count - len(labelled)
            labelled, pool = labelled + pool[:wanted], pool[wanted:]
            head = self._head_on(labelled, augmentation)
            curve.append(corpus.score(head(features[test]), test).macro_f1)
            worth = STRATEGIES[strategy](head(features[pool]).softmax(1))
            pool = [pool[place] for place in worth.argsort(descending=True, stable=True)]
        return curve


def _probe(backbone: str) -> list[Score]:
    """A head on a backbone's ImageNet features, without augmentation."""
    model = timm.create_model(BACKBONES[backbone], pretrained=True, num_classes=0).eval()
    scaling = {key: model.pretrained_cfg[key] for key in ("mean", "std")}  # type: ignore[index]
    images = [page.image for page in corpus.pages()]
    batches = (network.to_batch(images[i : i + 8], scaling) for i in range(0, len(images), 8))
    return _score_heads(apply(model, batches).float()[:, None])


def _control() -> list[Score]:
    """Features that are known to be good, to show that labels, views and head fit together."""
    model, header = network.load(SHIPPED_MODEL)
    model.head.fc = nn.Identity()
    preparation, count = header["preparation"], len(AUGMENTATIONS["reflections"])
    batches = (
        network.to_batch([view.image for view in corpus.views_of(page)[:count]], preparation)
        for page in corpus.pages_prepared_by(preparation)
    )
    return _score_heads(torch.unflatten(apply(model, batches).float(), 0, (-1, count)))


def _score_heads(features: Tensor) -> list[Score]:
    """For each seed, from the features of the pages' first views: [pages, views, features]."""
    scores = []
    for training, test in map(corpus.split, SEEDS):
        head = train_head(features[training], corpus.classes()[training, : features.shape[1]])
        scores.append(corpus.score(head(features[test, 0]), test))
    return scores


def _validate_masking() -> list[list[float]]:
    """The mean of the share of separator pixels that are kept and of text that is inverted."""
    pages = corpus.generate("masking", 80)
    regions = np.stack([page.regions for page in pages])
    separator, text = regions == Region.SEPARATOR, np.isin(regions, (Region.TEXT, Region.INSET))
    scores = []
    for length, threshold in itertools.product(MASK_LENGTHS, MASK_THRESHOLDS):
        kept = np.stack([augment.mask_text(p.image, length, threshold) == p.image for p in pages])
        scores.append([length, threshold, (kept[separator].mean() + 1 - kept[text].mean()) / 2])
    return scores

"""Generated pages after the C++ preparation, cached on disk in shards."""

import json
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from recto import _native
from recto_train.layout.labels import LABELS
from recto_train.layout.pages.basics import Dice, Pixels
from recto_train.layout.pages.page import Page, generate_page
from recto_train.layout.pages.sheet import TRAITS, Region
from recto_train.resuming import written_whole

PREPARATIONS: dict[str, dict[str, Any]] = {
    "ink": {"method": "ink", "size": [288, 224], "mean": [0.65] * 3, "std": [0.25] * 3},
    "otsu": {
        "method": "otsu",
        "size": 224,
        "mean": [0.485, 0.456, 0.406],
        "std": [0.229, 0.224, 0.225],
    },
}

SHARD_PAGES = 250

# Y and simple hold many arrangements each, and most real pages are one or the other.
_LABEL_WEIGHTS = [{"Y": 3.4, "simple": 3.8}.get(label, 1) for label in LABELS]


@dataclass(frozen=True)
class Sample:
    image: Pixels  # [height, width, 3], as prepare_page gives it
    regions: Pixels  # [height, width]
    label: str
    flipped_label: str
    traits: Pixels  # a flag for each of TRAITS


def prepare(page: Page, preparation: dict[str, Any]) -> Sample:
    image, area = _native.prepare_page(np.ascontiguousarray(page.image), json.dumps(preparation))
    height, width = page.regions.shape
    left, top, right, bottom = (round(side) for side in np.multiply(area, (width, height) * 2))
    regions = page.regions[top:bottom, left:right].copy()
    # Widened, so that the thinnest survive in the coarse map that the network is asked for.
    separators = np.asarray(regions == Region.SEPARATOR, np.uint8)
    regions[cv2.dilate(separators, np.ones((3, 3), np.uint8)) > 0] = Region.SEPARATOR
    regions = cv2.resize(regions, image.shape[1::-1], interpolation=cv2.INTER_NEAREST_EXACT)
    traits = np.array([trait in page.traits for trait in TRAITS])
    return Sample(image, regions, page.label, page.flipped_label, traits)


def load_shards(cache: Path, shards: Iterable[int], preparation: dict[str, Any]) -> list[Sample]:
    """Generates the shards that the cache lacks."""
    folder = cache / "-".join(map(str, [preparation["method"], *np.ravel(preparation["size"])]))
    folder.mkdir(parents=True, exist_ok=True)
    samples = []
    for shard in shards:
        path = folder / f"{shard:05}.npz"
        if not path.exists():
            _write_shard(path, shard, preparation)
        with np.load(path) as columns:
            samples += [Sample(*row) for row in zip(*columns.values(), strict=True)]
    return samples


def _write_shard(path: Path, shard: int, preparation: dict[str, Any]) -> None:
    labels = Dice(shard).choices(LABELS, _LABEL_WEIGHTS, k=SHARD_PAGES)
    samples = [
        prepare(generate_page(f"training {shard} {index}", label), preparation)
        for index, label in enumerate(labels)
    ]
    columns = zip(*(vars(sample).values() for sample in samples), strict=True)
    with written_whole(path) as file:
        np.savez(file, *(np.array(column) for column in columns))

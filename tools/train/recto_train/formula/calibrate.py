"""Fits a model's confidence to how often its results have the image's symbols and structure."""

import argparse
import json
import pickle
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from recto import _native

from .batches import drawn
from .corpus import Corpus
from .degrade import degrade
from .evaluate import Program, read_table
from .kinds import KINDS
from .printing.catalogue import UNSEEN
from .printing.glyphs import build_atlas
from .render import Renderer
from .symbols import UNKNOWN, VOCABULARY


def write_unseen_formulas(corpus: Corpus, folder: Path, count: int) -> Path:
    """Text and fonts that were kept out of training. Returns the table of labels."""
    kind, atlas, random = KINDS["print"], build_atlas(UNSEEN), Random(0)
    trees = Renderer(corpus, for_calibration=True).formulas(kind, 0)
    rows = list[str]()
    for tree in random.sample(trees, min(count, len(trees))):
        drawing = drawn(pickle.dumps(tree), kind, atlas, random)
        tokens = [VOCABULARY[token] for token in drawing.tokens]
        if UNKNOWN not in tokens:
            image, _ = degrade(drawing, random, wild=random.random() < kind.degraded)
            Image.fromarray(image).save(folder / f"{len(rows)}.png")
            rows.append(f"{len(rows)}.png\t{' '.join(tokens)}\n")
    (folder / "labels.tsv").write_text("".join(rows), encoding="utf-8")
    return folder / "labels.tsv"


def fit_logistic(log_odds: NDArray[np.float64], right: NDArray[np.bool_]) -> tuple[float, float]:
    """The slope and bias that make the outcomes likeliest, by Newton's method."""
    features = np.stack([log_odds, np.ones_like(log_odds)], axis=1)
    weights = np.zeros(2)
    for _ in range(25):
        chance = 1 / (1 + np.exp(-features @ weights))
        curvature = features.T * (chance * (1 - chance)) @ features
        weights += np.linalg.solve(curvature, features.T @ (right - chance))
    return round(float(weights[0]), 4), round(float(weights[1]), 4)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path, help="the folder with text/ and im2latex/")
    parser.add_argument("model", type=Path, help="as the trainer wrote it")
    parser.add_argument("output", type=Path)
    parser.add_argument("--program", default="build/recto")
    parser.add_argument("--formulas", type=int, default=2000)
    parser.add_argument("--hold-out", type=Path, nargs="+", default=[], help="as for render")
    arguments = parser.parse_args()
    text, tensors = _native.read_model(arguments.model)
    header = json.loads(text)
    if "calibration" in header:
        raise SystemExit(f"{arguments.model} is calibrated already")

    with TemporaryDirectory() as folder:
        corpus = Corpus(arguments.corpus, arguments.hold_out)
        table = write_unseen_formulas(corpus, Path(folder), arguments.formulas)
        images, labels = read_table(table)
        records = Program(arguments.program, arguments.model).read(images)
    right = np.array(list(map(_native.same_formula, labels, (each["latex"] for each in records))))
    chances = np.array([record["confidence"] for record in records]).clip(1e-4, 1 - 1e-6)
    slope, bias = fit_logistic(np.log(chances / (1 - chances)), right)
    header["calibration"] = {"slope": slope, "bias": bias}
    _native.write_model(arguments.output, json.dumps(header), tensors, "fp16")
    print(f"{len(right)} images, {right.mean():.1%} right; slope {slope}, bias {bias}")


if __name__ == "__main__":
    main()

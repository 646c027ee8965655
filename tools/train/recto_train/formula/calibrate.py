"""Fits a model's confidence to how often its results typeset like the image."""

import argparse
import json
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from recto import _native

from .corpus import Corpus
from .degrade import degrade
from .evaluate import Program, read_table
from .pictures import match, pictures
from .symbols import VOCABULARY
from .typeset import OTHER_TYPEFACES, PAGE_TYPEFACES, typeset
from .write import write

# No shard is made from this source.
_UNTRAINED_SOURCE = "pdf2latex"


def write_unseen_formulas(corpus: Corpus, folder: Path) -> Path:
    """Each formula once as a plain render and once degraded. Returns the table of labels."""
    trees = corpus.formulas(_UNTRAINED_SOURCE, corpus.lines(_UNTRAINED_SOURCE))
    formulas = [write(tree) for tree in trees]
    typefaces = OTHER_TYPEFACES[:4]
    shards = [typeset(formulas, PAGE_TYPEFACES[0])]
    shards += [typeset(formulas[i :: len(typefaces)], each) for i, each in enumerate(typefaces)]
    random, rows = Random(0), list[str]()
    for shard in shards:
        for drawing in map(shard.draw, range(len(shard))):
            image, _ = degrade(drawing, random, wild=shard is not shards[0])
            Image.fromarray(image).save(folder / f"{len(rows)}.png")
            rows.append(f"{len(rows)}.png\t{' '.join(VOCABULARY[i] for i in drawing.tokens)}\n")
    (folder / "labels.tsv").write_text("".join(rows))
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
    arguments = parser.parse_args()
    text, tensors = _native.read_model(arguments.model)
    header = json.loads(text)
    if "calibration" in header:
        raise SystemExit(f"{arguments.model} is calibrated already")

    with TemporaryDirectory() as folder:
        images, labels = read_table(write_unseen_formulas(Corpus(arguments.corpus), Path(folder)))
        records = Program(arguments.program, arguments.model).read(images)
    results = pictures([record["latex"] for record in records])
    right = np.array(list(map(match, pictures(labels), results)))
    chances = np.array([record["confidence"] for record in records]).clip(1e-6, 1 - 1e-6)
    slope, bias = fit_logistic(np.log(chances / (1 - chances)), right)
    header["calibration"] = {"slope": slope, "bias": bias}
    _native.write_model(arguments.output, json.dumps(header), tensors, "fp16")
    print(f"{len(right)} images, {right.mean():.1%} right; slope {slope}, bias {bias}")


if __name__ == "__main__":
    main()

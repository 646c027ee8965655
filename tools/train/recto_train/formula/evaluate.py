"""Scores `recto formula` by typesetting its results, and on altered copies of the images."""

import argparse
import io
import json
import subprocess
from collections.abc import Callable
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
from PIL import Image, ImageOps

from .pictures import match, pictures


def _alpha_only(image: Image.Image, _: Random) -> Image.Image:
    return Image.merge("LA", (Image.new("L", image.size), ImageOps.invert(image)))


def _coloured(image: Image.Image, random: Random) -> Image.Image:
    dark, light = (tuple(random.randrange(low, low + 90) for _ in "rgb") for low in (0, 165))
    ink, ground = random.sample([dark, light], 2)
    return ImageOps.colorize(image, ink, ground)


def _enlarged(image: Image.Image, random: Random) -> Image.Image:
    return ImageOps.scale(image, random.uniform(1.5, 4))


def _jpeg(image: Image.Image, random: Random) -> Image.Image:
    file = io.BytesIO()
    image.save(file, "JPEG", quality=random.randint(50, 85))
    return Image.open(file)


ALTERATIONS: dict[str, Callable[[Image.Image, Random], Image.Image]] = {
    "unaltered": lambda image, _: image,
    "inverted": lambda image, _: ImageOps.invert(image),
    "coloured": _coloured,
    "alpha only": _alpha_only,
    "padded": lambda image, random: ImageOps.expand(image, random.randint(20, 200), 255),
    "enlarged": _enlarged,
    "JPEG": _jpeg,
}


class Program:
    def __init__(self, command: str, model: Path | None) -> None:
        self._command = command
        self._options = ["--json", *(["--model", str(model)] if model else [])]

    def records(self, *arguments: str, text: str = "") -> list[dict[str, Any]]:
        command = [self._command, *arguments, *self._options]
        done = subprocess.run(command, input=text, stdout=subprocess.PIPE, text=True, check=False)
        if done.returncode not in (0, 1):
            raise SystemExit(done.returncode)
        return [json.loads(line) for line in done.stdout.splitlines()]

    def read(self, images: list[Path]) -> list[dict[str, Any]]:
        """An image that cannot be read counts as an empty result."""
        records = self.records("formula", "--files-from", "-", text="\n".join(map(str, images)))
        return [{"latex": "", "tokens": [], "confidence": 0} | record for record in records]


def read_table(table: Path) -> tuple[list[Path], list[str]]:
    rows = [line.split("\t") for line in table.read_text(encoding="utf-8").splitlines()]
    return [table.parent / row[0] for row in rows], [row[1] for row in rows]


def image_match(program: Program, table: Path) -> dict[str, float]:
    """Labels that do not compile are left out, since nothing can match them."""
    images, labels = read_table(table)
    records = program.read(images)
    expected = pictures(labels)
    from_tokens = pictures([" ".join(record["tokens"]) for record in records])
    pairs = [pair for pair in zip(expected, from_tokens, strict=True) if pair[0] is not None]
    from_latex = pictures([record["latex"] for record in records])
    return {
        "labels that compile": len(pairs),
        "image match": float(np.mean([match(*pair) for pair in pairs])),
        "latex compiles": float(np.mean([picture is not None for picture in from_latex])),
    }


def robustness(program: Program, table: Path) -> dict[str, float]:
    images, labels = read_table(table)
    scores = {}
    for name, alter in ALTERATIONS.items():
        with TemporaryDirectory() as folder:
            for index, image in enumerate(images):
                alter(Image.open(image).convert("L"), Random(index)).save(f"{folder}/{index}.png")
            altered = Path(folder) / "labels.tsv"
            altered.write_text("".join(f"{i}.png\t{label}\n" for i, label in enumerate(labels)))
            scores[f"BLEU-4 {name}"] = program.records("eval", "formula", str(altered))[0]["bleu"]
    return scores


def main() -> None:
    measures = {"image-match": image_match, "robustness": robustness}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("measure", choices=measures)
    parser.add_argument("table", type=Path, help="file names and labels, separated by a tab")
    parser.add_argument("--program", default="build/recto")
    parser.add_argument("--model", type=Path)
    arguments = parser.parse_args()
    program = Program(arguments.program, arguments.model)
    for name, value in measures[arguments.measure](program, arguments.table).items():
        print(f"{name}: {value:.4g}")


if __name__ == "__main__":
    main()

"""Measures a layout model with the recto program: python -m recto_train.layout.measure

Prints the figures of the model card.
"""

import argparse
import csv
import itertools
import json
import subprocess
import tempfile
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from PIL import Image, ImageOps

from recto_train.layout import generate, trials
from recto_train.layout.labels import mirrored

_GENERATED_PAGES = 900
_FIT_LABELS = 40
_FIT_ROUNDS = 3
_FIT_TEST_PAGES = 180


@dataclass(frozen=True)
class Program:
    path: Path
    model: Path

    def __call__(self, *arguments: str | Path) -> list[dict[str, Any]]:
        command = [self.path, *arguments, "--model", self.model, "--json"]
        output = subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout
        return [json.loads(line) for line in output.splitlines()]


def write_collection(folder: Path, pages: Iterable[tuple[Image.Image, str]]) -> Path:
    """Returns the table of labels."""
    folder.mkdir()
    with (folder / "labels.tsv").open("w") as table:
        for index, (image, label) in enumerate(pages):
            image.convert("L").save(folder / f"{index:05}.pgm")
            table.write(f"{index:05}.pgm\t{label}\n")
    return folder / "labels.tsv"


def report(name: str, outcomes: list[bool]) -> None:
    if outcomes:
        print(f"{name}: {sum(outcomes)} of {len(outcomes)}, {sum(outcomes) / len(outcomes):.1%}")


def measure_real(recto: Program, table: Path, certainty: str, scratch: Path) -> None:
    """The pages whose `confidence` column says `certainty`, followed by their mirror images."""
    with table.open() as text:
        rows = [
            row for row in csv.DictReader(text, delimiter="\t") if row["confidence"] == certainty
        ]
    files = [table.parent / row["file"] for row in rows]
    labels = [row["label"] for row in rows] + [mirrored(row["label"]) for row in rows]
    write_collection(
        scratch / certainty, ((ImageOps.mirror(Image.open(file)), "") for file in files)
    )
    records = recto("layout", *files, scratch / certainty)
    pairs = list(zip(labels, (record["label"] for record in records), strict=True))
    right = [label == answer for label, answer in pairs]
    ranked = sorted(range(len(right)), key=lambda page: -records[page]["confidence"])

    print(f"Real pages that are {certainty}, and their mirror images")
    report("  right", right)
    report("  right among C, L, U and O", [a == b for a, b in pairs if a not in ("Y", "simple")])
    report("  right in the more confident half", [right[page] for page in ranked[: len(rows)]])
    report("  simple pages called something else", [a != b for a, b in pairs if a == "simple"])
    twins = zip(records, records[len(rows) :], strict=False)
    report("  mirrored label", [mirrored(a["label"]) == b["label"] for a, b in twins])
    unsure = [record["confidence"] < 0.8 for record in records]
    report("  confidence below 0.8", unsure)
    report("  right at 0.8 or more", [a for a, low in zip(right, unsure, strict=True) if not low])


def measure_generated(recto: Program, name: str, options: list[str], scratch: Path) -> None:
    generate.main([str(scratch / name), "--count", str(_GENERATED_PAGES), *options])
    (scores,) = recto("eval", "layout", scratch / name / "labels.tsv")
    print(f"{_GENERATED_PAGES} generated pages, {name}: accuracy {scores['accuracy']:.3f}, "
          f"macro-F1 {scores['macro_f1']:.3f}")  # fmt: skip


def measure_fit(recto: Program, name: str, scratch: Path) -> None:
    """Fits on separate sets of labels, and scores each result on the same other pages."""
    pages = trials.COLLECTIONS[name]()
    test = write_collection(scratch / name, itertools.islice(pages, _FIT_TEST_PAGES))
    models = []
    for turn in range(_FIT_ROUNDS):
        table = write_collection(scratch / f"{name} {turn}", itertools.islice(pages, _FIT_LABELS))
        models.append(table.with_name("fitted.recto"))
        (fit,) = recto("fit", table, "-o", models[-1])

    def accuracy(model: Path) -> str:
        return f"{Program(recto.path, model)('eval', 'layout', test)[0]['accuracy']:.1%}"

    before = "" if fit["new_classes"] else f"{accuracy(recto.model)} before, then "
    print(f"fit, {name}, {_FIT_TEST_PAGES} pages: {before}{', '.join(map(accuracy, models))}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--recto", type=Path, default=Path("build/recto"))
    parser.add_argument("--model", type=Path, default=Path("models/weights/layout.recto"))
    parser.add_argument("--real", type=Path, help="a table with file, label and confidence columns")
    settings = parser.parse_args()
    recto = Program(settings.recto, settings.model)
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder)
        for certainty in ("sure", "unsure") if settings.real else ():
            measure_real(recto, settings.real, certainty, scratch)
        measure_generated(recto, "training fonts and styles", [], scratch)
        measure_generated(recto, "held-out fonts and styles", ["--held-out"], scratch)
        for name in trials.COLLECTIONS:
            measure_fit(recto, name, scratch)


if __name__ == "__main__":
    main()

"""Measures a layout model with the recto program: python -m recto_train.layout.measure

Prints the figures of the model card.
"""

import argparse
import csv
import itertools
import json
import os
import subprocess
import tempfile
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from PIL import Image, ImageOps

from recto_train.layout import generate, trials
from recto_train.layout.labels import mirrored

REAL_TABLE_HELP = "a table with file, label and confidence columns"

_GENERATED_PAGES = 900
_FIT_LABELS = 40
_FIT_TEST_PAGES = 120


@dataclass(frozen=True)
class Program:
    path: Path
    model: Path

    def __call__(self, *arguments: str | Path) -> list[dict[str, Any]]:
        command = [self.path, *arguments, "--model", self.model, "--json"]
        output = subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout
        return [json.loads(line) for line in output.splitlines()]


def write_collection(folder: Path, pages: Iterable[trials.Labelled]) -> Path:
    """Returns the table of labels."""
    folder.mkdir()
    with (folder / "labels.tsv").open("w") as table:
        for index, (image, label) in enumerate(pages):
            image.save(folder / f"{index:05}.pnm")
            table.write(f"{index:05}.pnm\t{label}\n")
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
        scratch / certainty,
        ((ImageOps.mirror(Image.open(file).convert("L")), "") for file in files),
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


def measure_fit(recto: Program, name: str, pages: list[trials.Labelled], scratch: Path) -> None:
    """Fits on the first pages of a collection, and scores the result on the rest."""
    altered = trials.collection(name, pages)
    table = write_collection(scratch / "labelled", itertools.islice(altered, _FIT_LABELS))
    test = write_collection(scratch / "test", altered)

    def errors(model: Path) -> int:
        (scores,) = Program(recto.path, model)("eval", "layout", test)
        return round(float(scores["pages"] * (1 - scores["accuracy"])))

    recto("fit", table, "-o", scratch / "head.recto", "--layers", "head")
    started = os.times().children_user
    (fit,) = recto("fit", table, "-o", scratch / "auto.recto")
    seconds = os.times().children_user - started
    before = "" if fit["new_classes"] else f"{errors(recto.model)} before, "
    print(
        f"fit, {name}, errors in {_FIT_TEST_PAGES} pages: {before}"
        f"{errors(scratch / 'head.recto')} with the head, "
        f"{errors(scratch / 'auto.recto')} by default ({fit['layers']}, {fit['preparation']}, "
        f"cross-validated {fit['cross_validated_accuracy']:.1%}, {seconds:.0f} s)",
        flush=True,
    )


def main() -> None:
    parts = ["generated", *trials.STYLES, *trials.MARKS]
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("--recto", type=Path, default=Path("build/recto"))
    add("--model", type=Path, default=Path("models/weights/layout.recto"))
    add("--real", type=Path, help=REAL_TABLE_HELP)
    add("--only", nargs="*", choices=parts, default=parts, help="besides the real pages")
    add("--seed", type=int, default=0, help="of the pages for fit")
    settings = parser.parse_args()
    recto = Program(settings.recto, settings.model)
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder)
        for certainty in ("sure", "unsure") if settings.real else ():
            measure_real(recto, settings.real, certainty, scratch)
        if "generated" in settings.only:
            measure_generated(recto, "training fonts and styles", [], scratch)
            measure_generated(recto, "held-out fonts and styles", ["--held-out"], scratch)
    count = _FIT_LABELS + _FIT_TEST_PAGES
    pages = list(itertools.islice(trials.unadorned_pages(settings.seed), count))
    for name in settings.only:
        if name != "generated":
            with tempfile.TemporaryDirectory() as folder:
                measure_fit(recto, name, pages, Path(folder))


if __name__ == "__main__":
    main()

"""Repeats the HVT paper's ablations, and prints the table of docs/formula-ablations.md."""

import argparse
from dataclasses import asdict
from pathlib import Path

import torch

from recto_train.formula.train import set_up
from recto_train.resuming import kept_as_json

from .study import Score, Study
from .variants import VARIANTS


def _row(variant: str, scores: list[Score]) -> str:
    cells = [
        variant,
        f"{scores[0].parameters / 1e6:.2f} M",
        ", ".join(f"{score.bleu:.1f}" for score in scores),
        ", ".join(f"{score.edit_similarity:.3f}" for score in scores),
        ", ".join(f"{100 * score.image_match:.1f}" for score in scores),
    ]
    return f"| {' | '.join(cells)} |"


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.ArgumentDefaultsHelpFormatter
    )
    add = parser.add_argument
    add("shards", type=Path, help="the folder that render wrote")
    add("table", type=Path, help="validation images and their labels in IM2LATEX's form")
    add("folder", type=Path, help="keeps each score, so that an interrupted run goes on")
    add("--samples", type=int, default=40_000, help="that each variant is trained on")
    add("--seeds", type=int, default=1, help="runs of each variant; the HVT has at least two")
    arguments = parser.parse_args()
    arguments.folder.mkdir(parents=True, exist_ok=True)
    set_up(torch.device("cpu"))
    study = Study(arguments.shards, arguments.table, arguments.samples)

    def kept(variant: str, seed: int) -> Score:
        path = arguments.folder / f"{variant}, {arguments.samples} samples, seed {seed}.json"
        return Score(**kept_as_json(path, lambda: asdict(study.run(variant, seed))))

    print("| Variant | Parameters | BLEU-4 | Edit similarity | Image match, % |")
    print("|---|---|---|---|---|")
    for variant in VARIANTS:
        seeds = max(arguments.seeds, 2 if variant == "HVT" else 1)
        print(_row(variant, [kept(variant, seed) for seed in range(seeds)]), flush=True)


if __name__ == "__main__":
    main()

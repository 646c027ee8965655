"""Repeats the layout paper's experiments: python -m recto_train.layout.experiments FOLDER

Prints the tables of docs/layout-experiments.md and draws its plots.
"""

import argparse
from pathlib import Path

import cv2

from recto_train.layout.experiments import report
from recto_train.layout.experiments.studies import Studies


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.ArgumentDefaultsHelpFormatter
    )
    add = parser.add_argument
    add("folder", type=Path, help="keeps each result, so that an interrupted run goes on")
    add("--plots", type=Path, help="where to draw, if not in the folder")
    add("--frozen-stages", type=int, choices=range(4), default=3, help="of Tiny's four")
    add("--epochs", type=int, default=10, help="of the phase after the head's")
    settings = parser.parse_args()
    cv2.setNumThreads(1)
    results = Studies(settings.folder, settings.frozen_stages, settings.epochs).run()
    report.print_tables(results)
    report.draw_plots(results, settings.plots or settings.folder)


if __name__ == "__main__":
    main()

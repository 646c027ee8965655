"""The experiments' results as Markdown tables and as plots."""

from pathlib import Path
from typing import Any

import matplotlib as mpl
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from recto_train.layout.experiments.corpus import CLASSES
from recto_train.layout.experiments.studies import LABEL_COUNTS, MASK_THRESHOLDS

_PAPERS_ACCURACY = {"binary only": 32, "reflections": 45, "masking": 68, "both": 90}


def print_tables(results: dict[str, Any]) -> None:
    masking = np.reshape(results["masking"], (-1, len(MASK_THRESHOLDS), 3))
    _print_table(
        ["Length", *(f"Threshold {threshold}" for threshold in MASK_THRESHOLDS)],
        [[f"{row[0, 0]:.0f}", *(f"{score:.3f}" for score in row[:, 2])] for row in masking],
    )
    _print_table(
        ["Augmentation", "Head: accuracy", "macro-F1", "Then more layers: accuracy", "macro-F1"],
        [
            [name, *_cells(scores), *_cells(results["layers"][name])]
            for name, scores in results["head"].items()
        ],
    )
    _print_table(
        ["Backbone", "Accuracy", "Macro-F1"],
        [[name, *_cells(scores)] for name, scores in results["backbones"].items()]
        + [["Control: the shipped model", *_cells(results["control"])]],
    )
    span = LABEL_COUNTS[-1] - LABEL_COUNTS[0]
    _print_table(
        ["Area under the curve", *results["curves"]["both"]],
        [
            [name, *(_spread(np.trapezoid(c, LABEL_COUNTS) / span, 2) for c in curves.values())]
            for name, curves in results["curves"].items()
        ],
    )


def _spread(values: Any, digits: int) -> str:
    return f"{np.mean(values):.{digits}f} ± {np.std(values, ddof=1):.{digits}f}"


def _cells(scores: list[list[float]]) -> list[str]:
    accuracy, macro_f1 = np.transpose(scores)
    return [f"{_spread(100 * accuracy, 0)} %", _spread(macro_f1, 2)]


def _print_table(heads: list[str], rows: list[list[str]]) -> None:
    print()
    for row in (heads, ["---"] * len(heads), *rows):
        print("|", " | ".join(row), "|")


def draw_plots(results: dict[str, Any], folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    plots = {"augmentation": _augmentation, "backbones": _backbones, "active-learning": _curves}
    for name, draw in plots.items():
        figure = Figure(figsize=(7.5, 3), layout="constrained")
        draw(figure, results)
        with mpl.rc_context({"svg.fonttype": "none", "svg.hashsalt": name}):
            figure.savefig(folder / f"layout-{name}.svg", metadata={"Date": None})


def _bars(axes: Axes, scores: dict[str, Any], offset: float, width: float, label: str) -> None:
    """A bar for each mean, and a dot for each seed."""
    accuracy = 100 * np.array(list(scores.values()))[..., 0]
    places = np.arange(len(scores)) + offset
    axes.bar(places, accuracy.mean(1), width, label=label)
    axes.plot(places, accuracy, "k.", markersize=4)
    axes.axhline(100 / len(CLASSES), color="grey", linestyle=":")
    axes.set_xticks(range(len(scores)), list(scores))
    axes.set_ylabel("Accuracy, % (dotted: chance)")


def _augmentation(figure: Figure, results: dict[str, Any]) -> None:
    axes = figure.subplots()
    _bars(axes, results["head"], -0.27, 0.27, "head")
    _bars(axes, results["layers"], 0, 0.27, "then more layers")
    paper = [_PAPERS_ACCURACY[name] for name in results["head"]]
    axes.bar(
        np.arange(len(paper)) + 0.27, paper, 0.27, color="silver", label="paper, its own pages"
    )
    axes.legend()


def _backbones(figure: Figure, results: dict[str, Any]) -> None:
    _bars(figure.subplots(), results["backbones"], 0, 0.6, "head")


def _curves(figure: Figure, results: dict[str, Any]) -> None:
    panels = figure.subplots(1, len(results["curves"]), sharey=True)
    for axes, (name, strategies) in zip(panels, results["curves"].items(), strict=True):
        for strategy, curves in strategies.items():
            axes.plot(LABEL_COUNTS, np.mean(curves, 0), label=strategy)
            axes.fill_between(LABEL_COUNTS, np.min(curves, 0), np.max(curves, 0), alpha=0.15)
        axes.set(title=f"Augmentation: {name}", xlabel="Labelled pages")
    panels[0].set_ylabel("Macro-F1")
    panels[0].legend()

"""Writes the figures that compare.py kept into docs/speed.md, and draws their plot."""

import argparse
import json
import re
from dataclasses import dataclass
from pathlib import Path

from compare_networks import CASES
from measure import ROOT, Row


@dataclass
class Table:
    rows: list[str]
    precision: str = "fp32"
    isa: str = "auto"


JOBS = ["files:formula", "files:layout", "start:formula", "start:layout"]
TABLES = {
    "fp32": Table([*CASES, *JOBS]),
    "int8": Table([*CASES, *JOBS], "int8"),
    "avx2-fp32": Table([*CASES], "fp32", "avx2"),
    "avx2-int8": Table([*CASES], "int8", "avx2"),
    "scaling": Table(["scaling:formula", "scaling:layout"]),
    "commands": Table(["commands"]),
}
PUBLISHED = "fp32", "int8"


def figures_path(cache: Path, table: str, row: str) -> Path:
    return cache / "figures" / table / f"{row.replace(':', '-')}.json"


def ratio(row: Row) -> float | None:
    """The best peer's figure over recto's."""
    peers = [figures[0] for runtime, figures in row.figures.items() if runtime != "recto"]
    return min(peers) / row.figures["recto"][0] if peers and "recto" in row.figures else None


def _three_digits(number: float) -> str:
    return f"{number:.{2 if number < 9.995 else 1 if number < 99.95 else 0}f}"


def markdown(title: str, rows: list[Row]) -> str:
    cells = [
        {title: f"{row.name} ({row.unit})" if row.unit else row.name}
        | {key: " / ".join(map(_three_digits, figures)) for key, figures in row.figures.items()}
        | ({"Ratio": f"**{_three_digits(times)}**"} if (times := ratio(row)) else {})
        for row in rows
    ]
    columns = list(dict.fromkeys([title, *(key for line in cells for key in line)]))
    body = ([line.get(key, "") for key in columns] for line in cells)
    return "\n".join(f"| {' | '.join(line)} |" for line in [columns, ["---"] * len(columns), *body])


def plot(tables: dict[str, list[Row]], path: Path) -> None:
    from matplotlib import pyplot

    pyplot.rcParams.update({"svg.fonttype": "none", "svg.hashsalt": "recto"})
    figure, axes = pyplot.subplots(figsize=(8, 6), layout="constrained")
    names = list(dict.fromkeys(row.name for row in [*tables["int8"], *tables["fp32"]]))
    for precision, offset in ("fp32", -0.2), ("int8", 0.2):
        rows = tables[precision]
        places = [names.index(row.name) + offset for row in rows]
        ratios = [ratio(row) or 1 for row in rows]
        bars = axes.barh(places, [times - 1 for times in ratios], 0.4, left=1, label=precision)
        axes.bar_label(bars, [f"{times:.2f}" for times in ratios], padding=2, fontsize=8)
    axes.set_yticks(range(len(names)), names)
    axes.invert_yaxis()
    axes.set_xscale("log")
    axes.set_xticks([1, 2, 3, 5, 10, 20], ["1", "2", "3", "5", "10", "20"])
    axes.minorticks_off()
    axes.set_xlim(left=0.7)
    axes.set_xlabel("The best peer's time or memory, over recto's")
    axes.spines[["top", "right"]].set_visible(False)
    axes.legend(loc="upper right")
    figure.savefig(path, metadata={"Date": None, "Creator": None})


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cache", type=Path, help="the folder `comparison` beside the program")
    cache = parser.parse_args().cache
    tables = {
        title: [
            Row(**row)
            for name in table.rows
            if (path := figures_path(cache, title, name)).exists()
            for row in json.loads(path.read_text())
        ]
        for title, table in TABLES.items()
        if title in PUBLISHED
    }
    page = ROOT / "docs/speed.md"
    text = page.read_text()
    for title, rows in tables.items():
        text = re.sub(rf"(?<=\n\n)\| {title} \|.*\n(\|.*\n)*", markdown(title, rows) + "\n", text)
    page.write_text(text)
    plot(tables, page.with_suffix(".svg"))


if __name__ == "__main__":
    main()

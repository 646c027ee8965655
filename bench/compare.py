"""Times recto beside other runtimes, prints Markdown, and keeps the figures for report.py.

Exports are kept too, and made again when the weights or the peers change. See docs/speed.md.
"""

import argparse
import json
import os
from collections.abc import Callable
from dataclasses import asdict
from functools import partial
from pathlib import Path

import compare_jobs
import compare_networks
import report
import time_commands
from measure import ROOT, Row, Settings
from runtimes import HELD_TO_AVX2, LOADERS, WITHOUT_AVX2_SWITCH


def _measure(settings: Settings, name: str) -> list[Row]:
    kind, _, task = name.partition(":")
    ways: dict[str, Callable[[], list[Row]]] = {
        "files": partial(compare_jobs.compare_folder, settings, task),
        "start": partial(compare_jobs.compare_start, settings, task),
        "scaling": partial(time_commands.scaling, settings, task),
        "commands": partial(time_commands.every_command, settings),
    }
    return ways.get(kind, partial(compare_networks.compare, settings, name))()


def _parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    known = dict.fromkeys(row for table in report.TABLES.values() for row in table.rows)
    rows = f"{', '.join(known)}, or a network on another shape; by default the table's rows"
    parser.add_argument("rows", nargs="*", metavar="ROW", help=rows)
    parser.add_argument("--table", choices=report.TABLES, default="fp32")
    parser.add_argument("--peers", nargs="+", choices=LOADERS, default=list(LOADERS))
    parser.add_argument("--formulas", type=Path, default=ROOT / "samples/formulas", metavar="DIR")
    parser.add_argument("--scans", type=Path, metavar="DIR", help="or the samples, enlarged")
    parser.add_argument("--program", type=Path, default=ROOT / "build/recto")
    parser.add_argument("--threads", type=int, default=2)
    parser.add_argument("--turns", type=int, default=3)
    parser.add_argument("--seconds", type=float, default=0.15, help="of each turn")
    return parser.parse_args()


def main() -> None:
    options = _parse_options()
    table = report.TABLES[options.table]
    if table.isa == "avx2":
        os.environ.update(HELD_TO_AVX2)  # before any runtime is imported
        options.peers = [peer for peer in options.peers if peer not in WITHOUT_AVX2_SWITCH]
    program = options.program.resolve()
    settings = Settings(
        program=program,
        cache=program.parent / "comparison",
        formulas=options.formulas,
        scans=options.scans,
        peers=options.peers,
        precision=table.precision,
        isa=table.isa,
        threads=options.threads,
        turns=options.turns,
        seconds=options.seconds,
    )
    measured: list[Row] = []
    for name in options.rows or table.rows:
        print(f"{options.table}: {name}", flush=True)
        rows = _measure(settings, name)
        for runtime, check in rows[0].checks.items():
            print(f"  {runtime}: {check}")
        path = report.figures_path(settings.cache, options.table, name)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(json.dumps([asdict(row) for row in rows]))
        measured += rows
    print(report.markdown(options.table, measured))


if __name__ == "__main__":
    main()

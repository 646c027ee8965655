"""Times recto beside other runtimes, taking turns, and prints a Markdown table.

Every runtime's output, from the same weights and input, is first compared with PyTorch's in fp32.
recto is then timed by `recto bench`, on the same sizes. See docs/speed.md.
"""

import argparse
import json
import statistics
import subprocess
import sys
import tempfile
import time
import warnings
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

import numpy as np
import torch
import workloads
from peers import PEERS, Floats, Job, Run

CASES = [
    "paper_encoder:32x128",
    "paper_encoder:64x320",
    "paper_encoder:160x800",
    "paper_decoder:82x60x5",
    "convnext_tiny:224x224",
    "compact_encoder:48x288",
    "compact_decoder:108x60x5",
    "convnext_atto:288x224",
]
FP32_TOLERANCE = 1e-3


@dataclass
class Entrant:
    """One way of running a case. A turn gives its best and its median time, in milliseconds."""

    runtime: str
    error: float
    take_turn: Callable[[], tuple[float, float]]
    turns: list[tuple[float, float]] = field(default_factory=list)

    @property
    def best(self) -> float:
        return min(best for best, _ in self.turns)

    def __str__(self) -> str:
        median = statistics.median(median for _, median in self.turns)
        return f"{self.best:.1f} / {median:.1f} ({self.error:.0e})"


def time_peer(run: Run, seconds: float) -> tuple[float, float]:
    times: list[float] = []
    while len(times) < 3 or sum(times) < seconds * 1000:
        start = time.perf_counter()
        run()
        times.append((time.perf_counter() - start) * 1000)
    return min(times), statistics.median(times)


def recto(options: argparse.Namespace, *arguments: object, folder: Path | None = None) -> str:
    settings = [
        "--threads",
        options.threads,
        "--isa",
        options.isa,
        "--precision",
        options.precision,
    ]
    command = [str(word) for word in [options.program, *arguments, *settings]]
    return subprocess.run(command, cwd=folder, check=True, stdout=subprocess.PIPE, text=True).stdout


def time_recto(options: argparse.Namespace, op: str, shape: str) -> tuple[float, float]:
    how = ["--json", "--no-check", "--seconds", options.seconds]
    row = json.loads(recto(options, "bench", "--op", op, "--shape", shape, *how))
    return row["best_ms"], row["median_ms"]


def enter(options: argparse.Namespace, case: str, folder: Path) -> list[Entrant]:
    op, shape = case.split(":")
    work = workloads.build(op, shape, folder, options.program)
    expected = work.module(work.example).numpy()

    def error(output: Floats) -> float:
        # In int8 a decoder soon picks another token, so only its first step can be compared.
        rows = 1 if work.steps > 1 and options.precision == "int8" else None
        return float(np.abs(output - expected)[:rows].max() / np.abs(expected).max())

    steps = ["--steps", work.steps] if work.steps > 1 else []
    trace = ["trace", "image.png", "--model", "model.recto", "--raw", *steps, "-o", "trace"]
    recto(options, *trace, folder=folder)
    ours = np.load(folder / "trace" / f"{work.traced}.npy")
    entrants = [Entrant("recto", error(ours), partial(time_recto, options, op, shape))]

    job = Job(work.module, work.example, options.precision, options.threads, folder)
    for peer in options.peers:
        if (peer, options.precision) == ("openvino", "int8") and op.endswith("_encoder"):
            continue  # OpenVINO 2026.5 crashes while it compiles these
        for run in PEERS[peer](job):
            run()  # TorchScript optimises on its second run
            entrants.append(Entrant(peer, error(run()), partial(time_peer, run, options.seconds)))
    if options.precision == "fp32" and not all(e.error < FP32_TOLERANCE for e in entrants):
        raise SystemExit(f"{case}: outputs disagree: {[(e.runtime, e.error) for e in entrants]}")
    return entrants


def table_row(case: str, entrants: list[Entrant], runtimes: list[str]) -> str:
    fastest = {e.runtime: e for e in sorted(entrants, key=lambda e: e.best, reverse=True)}
    ratio = min(e.best for e in entrants[1:]) / entrants[0].best
    cells = [case.replace(":", " "), *(str(fastest.get(name, "")) for name in runtimes)]
    return f"| {' | '.join(cells)} | {ratio:.2f} |"


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", nargs="*", default=CASES, metavar="OP:SHAPE")
    parser.add_argument("--program", type=Path, default=Path("build/recto"))
    parser.add_argument("--peers", nargs="+", choices=PEERS, default=list(PEERS))
    parser.add_argument("--precision", choices=["fp32", "int8"], default="fp32")
    parser.add_argument("--isa", default="auto", help="recto's; docs/speed.md has the peers'")
    parser.add_argument("--threads", type=int, default=2)
    parser.add_argument("--turns", type=int, default=3)
    parser.add_argument("--seconds", type=float, default=0.3, help="of each turn")
    options = parser.parse_args()
    options.program = options.program.resolve()
    if options.precision == "int8":
        options.peers = [peer for peer in options.peers if peer != "pytorch"]
        if not options.peers:
            parser.error("PyTorch is compared in fp32 only")
    return options


def main() -> None:
    options = parse_options()
    warnings.simplefilter("ignore")  # the exporters have much to say
    torch.set_grad_enabled(False)
    runtimes = ["recto", *options.peers]
    print(f"{options.precision}, {options.threads} threads: best / median ms (relative error)\n")
    print(f"| Work | {' | '.join(runtimes)} | Fastest peer / recto |")
    print("|---" * (len(runtimes) + 2) + "|")
    for case in options.cases:
        print(f"preparing {case}", file=sys.stderr)
        with tempfile.TemporaryDirectory() as folder:
            entrants = enter(options, case, Path(folder))
        print(f"timing {case}", file=sys.stderr)
        for _ in range(options.turns):
            for entrant in entrants:
                time.sleep(0.05)  # lets the last runtime's threads fall asleep
                entrant.turns.append(entrant.take_turn())
        print(table_row(case, entrants, runtimes), flush=True)


if __name__ == "__main__":
    main()

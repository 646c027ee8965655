"""Times recto beside PyTorch on a GPU, and prints a Markdown table. See docs/cuda.md.

Every time is from the host's memory and back: of one image, and then of many.
"""

import argparse
import json
import subprocess
import tempfile
import time
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

import numpy as np
import torch
import workloads
from compare_networks import CASES, TOLERANCES
from measure import time_calls
from runtimes import Floats
from torch import Tensor

SECONDS = 0.5
WARM_UP_RUNS = 3
BATCH = 64
PAGES = 10_000
WAYS = [(False, False), (False, True), (True, True)]  # TF32, and replay


def pytorch(work: workloads.Workload, tf32: bool, replay: bool) -> Callable[[], Floats]:
    """With `replay`, the whole network is one CUDA graph, which suits one size of input only."""
    torch.backends.cudnn.benchmark = True
    torch.backends.cudnn.allow_tf32 = torch.backends.cuda.matmul.allow_tf32 = tf32
    module = work.module.cuda().to(memory_format=torch.channels_last)  # type: ignore[call-overload]
    example = work.example.cuda()

    def forward() -> Tensor:
        with torch.device("cuda"):
            output: Tensor = module(example)[0]
        return output

    for _ in range(WARM_UP_RUNS):
        forward()
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        replayed = forward()

    def run() -> Floats:
        example.copy_(work.example)
        if replay:
            graph.replay()
        return (replayed if replay else forward()).cpu().numpy()

    return run


def latency_row(program: Path, case: str, folder: Path) -> str:
    op, shape = case.split(":")
    work = workloads.build(op, shape, folder, program)
    expected = work.module(work.example)[0].numpy()

    def recto(*arguments: str) -> bytes:
        return subprocess.check_output([program, *arguments, "--device", "cuda"], cwd=folder)

    def check(runtime: str, output: Floats) -> None:
        error = np.abs(output - expected).max() / np.abs(expected).max()
        if not error < TOLERANCES["fp32"]:
            raise SystemExit(f"{case}: {runtime} is {error} from PyTorch on the CPU")

    steps = ["--steps", str(work.steps)] if work.steps > 1 else []
    recto("trace", "image.png", "--model", "model.recto", "--raw", *steps, "--force", "-o", "trace")
    check("recto", np.load(folder / "trace" / f"{work.traced}.npy"))
    how = ["--json", "--no-check", "--seconds", str(SECONDS)]
    medians = [json.loads(recto("bench", "--op", op, "--shape", shape, *how))["median_ms"]]
    for tf32, replay in WAYS:
        run = pytorch(work, tf32, replay)
        if not tf32:
            check("PyTorch", run())
        medians.append(time_calls(run, SECONDS)[1])
    return f"| {op} {shape} | {' | '.join(f'{median:.2f}' for median in medians)} |"


def throughput_row(program: Path, case: str, folder: Path) -> str:
    """recto's time is that of the whole command, which also starts up and decodes every file."""
    op, shape = case.split(":")
    work = workloads.build(op, shape, folder, program)
    (folder / "pages.txt").write_text("image.png\n" * PAGES)
    command = ["layout", "--files-from", "pages.txt", "--model", "model.recto", "--raw"]
    start = time.perf_counter()
    subprocess.check_output([program, *command, "--device", "cuda"], cwd=folder)
    rates = [PAGES / (time.perf_counter() - start)]
    batch = replace(work, example=work.example.repeat(BATCH, 1, 1, 1).pin_memory())
    for tf32, replay in WAYS:
        rates.append(BATCH * 1000 / time_calls(pytorch(batch, tf32, replay), SECONDS)[1])
    return f"| {op} {shape} | {' | '.join(f'{rate:.0f}' for rate in rates)} |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", type=Path)
    parser.add_argument("cases", nargs="*", default=list(CASES), metavar="OP:SHAPE")
    options = parser.parse_args()
    torch.set_grad_enabled(False)
    print(f"{torch.cuda.get_device_name()}, PyTorch {torch.__version__}")
    classifiers = [case for case in options.cases if case.startswith("convnext")]
    for title, row, cases in [
        ("Median ms", latency_row, options.cases),
        ("Pages a second", throughput_row, classifiers),
    ]:
        print(f"\n| {title} | recto | PyTorch | as a graph | as a graph, in TF32 |")
        print("|---" * 5 + "|")
        for case in cases:
            with tempfile.TemporaryDirectory() as folder:
                print(row(options.program.resolve(), case, Path(folder)), flush=True)


if __name__ == "__main__":
    main()

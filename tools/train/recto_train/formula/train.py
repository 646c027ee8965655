"""Trains the formula model. Run it again with the same folder to continue an interrupted run."""

import argparse
import ctypes
import math
import multiprocessing
import os
import time
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path

import cv2
import torch
from torch import Tensor, nn
from torch.utils.data import DataLoader, IterableDataset

from recto_train.optimisers import muon_and_adamw
from recto_train.resuming import written_whole

from .batches import IGNORED, Batch, Mix, Sampler, Shards
from .kinds import KINDS
from .muon import Muon
from .network import COMPACT, Hvt
from .objective import Objective
from .symbols import VOCABULARY
from .weights import BY_TOKEN, GLYPH_HEIGHT, load_objective, save_objective

_DECAY_FROM = 0.15
_WARM_UP_UPDATES = 200
_SHORT_FORMULA_SAMPLES = 40_000
_EMPHASISED_TOKENS = 24
_SECONDS_PER_CHECKPOINT = 60


class Progress(ctypes.Structure):
    """A C structure, so that processes can share it."""

    updates: int
    samples: int
    seconds: float

    _fields_ = [
        ("updates", ctypes.c_int64),
        ("samples", ctypes.c_int64),
        ("seconds", ctypes.c_double),
    ]


@dataclass
class Schedule:
    samples: int
    seconds: float
    peak_rate: float
    pixels_per_batch: int
    earlier_samples: int

    def done(self, progress: Progress) -> float:
        return max(progress.samples / self.samples, progress.seconds / self.seconds)

    def rate(self, progress: Progress) -> float:
        decay = (1 - self.done(progress)) / (1 - _DECAY_FROM)
        return self.peak_rate * max(0.005, min(1, progress.updates / _WARM_UP_UPDATES, decay))

    def grown(self, progress: Progress) -> float:
        """From 0 to 1 while a new network still learns from short formulas."""
        return min(1, (self.earlier_samples + progress.samples) / _SHORT_FORMULA_SAMPLES)

    def mix(self, progress: Progress) -> Mix:
        return Mix(KINDS, int(40 + 280 * self.grown(progress) ** 2), self.pixels_per_batch)

    def hint_weight(self, progress: Progress) -> float:
        return 0.05 + 0.6 / (1 + (self.earlier_samples + progress.samples) / 150_000)


class Batches(IterableDataset[Batch]):
    """Endless."""

    def __init__(self, shards: Shards, schedule: Schedule, progress: Progress) -> None:
        self._shards, self._schedule, self._progress = shards, schedule, progress

    def __iter__(self) -> Iterator[Batch]:
        sampler = Sampler(self._shards, GLYPH_HEIGHT, seed=int.from_bytes(os.urandom(8), "big"))
        while True:
            yield sampler.next_batch(self._schedule.mix(self._progress))


def _emphasis(batch: Batch) -> float:
    """One wrong token spoils a short formula, yet short ones hold few of all tokens."""
    length = int((batch.targets != IGNORED).sum()) / len(batch.images)
    return math.sqrt(max(1, _EMPHASISED_TOKENS / length))


def _suits_muon(name: str, weight: Tensor) -> bool:
    is_table = any(part in name for part in BY_TOKEN)
    return weight.ndim > 1 and min(weight.flatten(1).shape) >= 32 and not is_table


class Run:
    def __init__(self, objective: Objective, schedule: Schedule, device: torch.device) -> None:
        self.objective = objective.to(device, memory_format=torch.channels_last)  # type: ignore[call-overload]
        self.schedule = schedule
        self.device = device
        self.progress = multiprocessing.RawValue(Progress)
        self.optimisers = muon_and_adamw(
            objective, _suits_muon, lambda matrices: Muon(matrices, weight_decay=0.05)
        )

    def step(self, batches: list[Batch]) -> Tensor:
        """One update. Returns the objective's sums, and the number of tokens."""
        # A batch holds images of one height, which skews its statistics, so these are soon frozen.
        for module in self.objective.modules():
            if isinstance(module, nn.BatchNorm2d):
                module.train(self.schedule.grown(self.progress) < 1)
        self.objective.zero_grad()
        tokens = sum(int((batch.targets != IGNORED).sum()) for batch in batches)
        total = torch.zeros(4, device=self.device)
        hint_weight = self.schedule.hint_weight(self.progress)
        for batch in batches:
            with torch.autocast(self.device.type, torch.bfloat16):
                sums = self.objective(batch.to(self.device))
            ((sums[0] + hint_weight * (sums[1] + sums[2])) * _emphasis(batch) / tokens).backward()
            total += sums.detach()
            self.progress.samples += len(batch.images)
        nn.utils.clip_grad_norm_(self.objective.parameters(), 1.0, error_if_nonfinite=True)
        self.progress.updates += 1
        for optimiser in self.optimisers:
            optimiser.param_groups[0]["lr"] = self.schedule.rate(self.progress)
            optimiser.step()
        return nn.functional.pad(total, (0, 1), value=tokens)

    def save(self, path: Path) -> None:
        states = [part.state_dict() for part in (self.objective, *self.optimisers)]
        with written_whole(path) as file:
            progress = self.progress.updates, self.progress.samples, self.progress.seconds
            torch.save({"progress": progress, "states": states}, file)

    def restore(self, path: Path) -> None:
        checkpoint = torch.load(path, self.device)
        progress = self.progress
        progress.updates, progress.samples, progress.seconds = checkpoint["progress"]
        for part, state in zip(
            (self.objective, *self.optimisers), checkpoint["states"], strict=True
        ):
            part.load_state_dict(state)


def _parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("shards", type=Path, help="the folder that render wrote")
    parser.add_argument("folder", type=Path, help="for checkpoint.pt and formula.recto")
    parser.add_argument("--start", type=Path, help="a .recto file to go on from")
    parser.add_argument("--samples", type=int, default=2_000_000, help="the length of this run")
    parser.add_argument("--minutes", type=float, default=math.inf, help="or this, if it is sooner")
    parser.add_argument("--rate", type=float, default=2e-3, help="the peak learning rate")
    parser.add_argument("--batch-pixels", type=int, default=600_000)
    parser.add_argument("--batches-per-update", type=int, default=2)
    parser.add_argument(
        "--weight", nargs=2, action="append", default=[], metavar=("KIND", "W"), help="of a kind"
    )
    parser.add_argument("--workers", type=int, default=0, help="processes that draw the images")
    parser.add_argument(
        "--processes", type=int, default=1, help="on a CPU: how many update the weights at once"
    )
    parser.add_argument("--device", type=torch.device, default="cpu")
    return parser.parse_args()


def set_up(device: torch.device) -> None:
    cv2.setNumThreads(0)
    torch.set_flush_denormal(True)
    if device.type == "cuda":
        torch.set_float32_matmul_precision("high")
        torch.backends.cuda.enable_cudnn_sdp(False)  # it would compile for each shape


def _steps(run: Run, shards: Shards, arguments: argparse.Namespace) -> Iterator[Tensor]:
    """Trains until the schedule ends."""
    if arguments.device.type == "cpu":
        for block in run.objective.network.blocks:
            block.compile(dynamic=True)
    source = Batches(shards, run.schedule, run.progress)
    batches = iter(DataLoader(source, None, num_workers=arguments.workers, in_order=False))
    while run.schedule.done(run.progress) < 1:
        yield run.step(list(islice(batches, arguments.batches_per_update)))


def _help(run: Run, shards: Shards, arguments: argparse.Namespace) -> None:
    """Updates the shared weights with no lock (Hogwild), whenever a core is idle."""
    os.nice(19)
    parent = os.getppid()
    for _ in _steps(run, shards, arguments):
        if os.getppid() != parent:
            return


def _lead(run: Run, shards: Shards, arguments: argparse.Namespace) -> None:
    """Trains, keeps the time, and writes checkpoints."""
    progress, folder = run.progress, arguments.folder
    began = time.monotonic() - progress.seconds
    samples, seconds, sums = progress.samples, progress.seconds, torch.zeros(5, device=run.device)
    for step_sums in _steps(run, shards, arguments):
        sums += step_sums
        progress.seconds = time.monotonic() - began
        if progress.seconds < seconds + _SECONDS_PER_CHECKPOINT:
            continue
        _save(run, folder)
        speed = (progress.samples - samples) / (progress.seconds - seconds)
        report = "loss {:.3f}, attention {:.3f}, glyph {:.3f}, wrong tokens {:.2%}"
        done = f"{progress.updates} updates, {progress.samples} samples, {speed:.0f}/s:"
        print(done, report.format(*(sums / sums[-1]).tolist()), flush=True)
        samples, seconds, sums = progress.samples, progress.seconds, torch.zeros_like(sums)


def _save(run: Run, folder: Path) -> None:
    run.save(folder / "checkpoint.pt")
    seen = run.schedule.earlier_samples + run.progress.samples
    save_objective(folder / "formula.recto", run.objective, seen)


def main() -> None:
    arguments = _parse_arguments()
    for kind, weight in arguments.weight:
        KINDS[kind] = replace(KINDS[kind], weight=float(weight))
    torch.manual_seed(0)
    objective, earlier = Objective(Hvt(COMPACT, len(VOCABULARY))), 0
    if arguments.start:
        objective, earlier = load_objective(arguments.start, COMPACT)
    limits = arguments.samples, 60 * arguments.minutes
    schedule = Schedule(*limits, arguments.rate, arguments.batch_pixels, earlier)
    run = Run(objective, schedule, arguments.device)
    arguments.folder.mkdir(parents=True, exist_ok=True)
    if (arguments.folder / "checkpoint.pt").exists():
        run.restore(arguments.folder / "checkpoint.pt")
    set_up(arguments.device)

    work = run, Shards(arguments.shards, KINDS), arguments
    objective.share_memory()
    fork = multiprocessing.get_context("fork")
    helpers = [fork.Process(target=_help, args=work) for _ in range(arguments.processes - 1)]
    for helper in helpers:
        helper.start()
    _lead(*work)
    for helper in helpers:
        helper.join()
    _save(run, arguments.folder)


if __name__ == "__main__":
    main()

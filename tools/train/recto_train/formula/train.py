"""Trains the formula model. Run it again with the same folder to continue an interrupted run."""

import argparse
import time
from dataclasses import dataclass
from pathlib import Path

import torch
from torch import Tensor, nn

from .batches import IGNORED, Batch, Mix, Sampler
from .muon import Muon
from .network import COMPACT, Hvt
from .objective import Objective
from .symbols import VOCABULARY
from .weights import GLYPH_HEIGHT, load_objective, save_objective

# For each kind of shard: its share of the samples, and how many of those are degraded.
_BROAD = {
    "physics": (0.30, 0.25),
    "general": (0.29, 0.55),
    "inline": (0.07, 0.6),
    "tables": (0.06, 0.35),
    "rare": (0.15, 0.4),
    "fragments": (0.10, 0.8),
    "lines": (0.03, 0.6),
    "chains": (0.05, 0.3),
}
# Where two spellings print alike the model has to guess, so it meets IM2LATEX's habits last.
_FINAL = _BROAD | {"physics": (0.9, 0.2), "rare": (0.08, 0.4)}
_FINAL_FROM = 0.75
_DECAY_FROM = 0.15
_WARM_UP_SAMPLES = 4000
_SHORT_FORMULA_SAMPLES = 40_000


@dataclass
class Schedule:
    samples: int
    peak_rate: float
    from_scratch: bool
    pixels_per_batch: int

    def rate(self, seen: int) -> float:
        decay = (1 - seen / self.samples) / (1 - _DECAY_FROM)
        return self.peak_rate * max(0.005, min(1, seen / _WARM_UP_SAMPLES, decay))

    def is_final(self, seen: int) -> bool:
        return seen >= _FINAL_FROM * self.samples

    def grown(self, seen: int) -> float:
        """From 0 to 1 while a new network still learns from short formulas."""
        return min(1, seen / _SHORT_FORMULA_SAMPLES) if self.from_scratch else 1

    def mix(self, seen: int) -> Mix:
        grown = self.grown(seen)
        pixels = int(self.pixels_per_batch * (0.4 + 0.6 * grown))
        return Mix(_FINAL if self.is_final(seen) else _BROAD, int(40 + 280 * grown**2), pixels)

    def hint_weight(self, seen: int) -> float:
        return 0.05 + 0.6 * (1 - seen / self.samples) ** 2


class Run:
    def __init__(self, objective: Objective, schedule: Schedule, device: torch.device) -> None:
        self.objective = objective.to(device, memory_format=torch.channels_last)  # type: ignore[call-overload]
        self.schedule = schedule
        self.device = device
        self.seen = 0
        matrices: list[Tensor] = []
        others: list[Tensor] = []
        for name, weight in objective.named_parameters():
            is_table = any(part in name for part in ("embedding", "generator", "glyph_head"))
            is_matrix = weight.ndim > 1 and min(weight.flatten(1).shape) >= 32 and not is_table
            (matrices if is_matrix else others).append(weight)
        self.optimisers: list[torch.optim.Optimizer] = [
            Muon(matrices, weight_decay=0.05),
            torch.optim.AdamW(others, betas=(0.9, 0.98), weight_decay=0, fused=True),
        ]

    def step(self, batches: list[Batch]) -> Tensor:
        """One update. Returns the objective's sums, and the number of tokens."""
        # A batch holds images of one height, which skews its statistics, so these are soon frozen.
        for module in self.objective.modules():
            if isinstance(module, nn.BatchNorm2d):
                module.train(self.schedule.grown(self.seen) < 1)
        self.objective.zero_grad()
        tokens = sum(int((batch.targets != IGNORED).sum()) for batch in batches)
        total = torch.zeros(4)
        for batch in batches:
            with torch.autocast(self.device.type, torch.bfloat16):
                sums = self.objective(batch.to(self.device))
            (
                (sums[0] + self.schedule.hint_weight(self.seen) * (sums[1] + sums[2])) / tokens
            ).backward()
            total += sums.detach().cpu()
            self.seen += len(batch.images)
        nn.utils.clip_grad_norm_(self.objective.parameters(), 1.0, error_if_nonfinite=True)
        for optimiser in self.optimisers:
            optimiser.param_groups[0]["lr"] = self.schedule.rate(self.seen)
            optimiser.step()
        return torch.cat([total, torch.tensor([tokens])])

    def save(self, path: Path) -> None:
        states = [part.state_dict() for part in (self.objective, *self.optimisers)]
        torch.save({"seen": self.seen, "states": states}, path.with_suffix(".partial"))
        path.with_suffix(".partial").replace(path)

    def restore(self, path: Path) -> None:
        checkpoint = torch.load(path, self.device)
        self.seen = checkpoint["seen"]
        for part, state in zip(
            (self.objective, *self.optimisers), checkpoint["states"], strict=True
        ):
            part.load_state_dict(state)


def _parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("shards", type=Path, help="the folder that render wrote")
    parser.add_argument("folder", type=Path, help="for checkpoint.pt and formula.recto")
    parser.add_argument("--start", type=Path, help="a .recto file to go on from")
    parser.add_argument("--samples", type=int, default=440_000, help="the length of this run")
    parser.add_argument("--rate", type=float, default=2e-3, help="the peak learning rate")
    parser.add_argument("--batch-pixels", type=int, default=440_000)
    parser.add_argument("--device", type=torch.device, default="cpu")
    return parser.parse_args()


def main() -> None:
    arguments = _parse_arguments()
    torch.manual_seed(0)
    torch.set_flush_denormal(True)
    objective, earlier = Objective(Hvt(COMPACT, len(VOCABULARY))), 0
    if arguments.start:
        objective, earlier = load_objective(arguments.start)
    schedule = Schedule(arguments.samples, arguments.rate, not earlier, arguments.batch_pixels)
    run = Run(objective, schedule, arguments.device)
    arguments.folder.mkdir(parents=True, exist_ok=True)
    checkpoint = arguments.folder / "checkpoint.pt"
    if checkpoint.exists():
        run.restore(checkpoint)

    for block in objective.network.blocks:
        block.compile(dynamic=True)
    sampler = Sampler(arguments.shards, GLYPH_HEIGHT, seed=earlier + run.seen)
    while run.seen < schedule.samples:
        start, seen_before = time.monotonic(), run.seen
        sums = torch.stack([*map(run.step, sampler.updates(schedule.mix(run.seen)))]).sum(0)
        run.save(checkpoint)
        save_objective(arguments.folder / "formula.recto", objective, earlier + run.seen)
        speed = (run.seen - seen_before) / (time.monotonic() - start)
        report = "loss {:.3f}, attention {:.3f}, glyph {:.3f}, wrong tokens {:.2%}"
        print(f"{run.seen} samples, {speed:.0f}/s:", report.format(*sums / sums[-1]), flush=True)


if __name__ == "__main__":
    main()

"""Trains the layout model on generated pages: python -m recto_train.layout.train RUN_FOLDER

Run the same command again to go on after an interruption. The result is RUN_FOLDER/layout.recto.
"""

import argparse
import dataclasses
import functools
import time
from pathlib import Path
from typing import Any

import cv2
import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor

from recto_train.layout import augment, network
from recto_train.layout.dataset import PREPARATIONS, SHARD_PAGES, Sample, load_shards
from recto_train.layout.depthwise import use_quick_depthwise
from recto_train.layout.labels import LABELS
from recto_train.layout.network import REGION_STRIDE, LayoutNetwork
from recto_train.layout.pages.basics import Dice
from recto_train.optimisers import muon_and_adamw
from recto_train.resuming import written_whole

_CHECKPOINT_SECONDS = 120
_REPORT_STEPS = 50
_WARM_UP_STEPS = 30
_DECAY_SHARE = 0.6


def parse_arguments(arguments: list[str] | None) -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.ArgumentDefaultsHelpFormatter
    )
    add = parser.add_argument
    add("folder", type=Path, help="for the checkpoint and the result")
    add("--pages", type=Path, help="where to cache the generated pages, if not in the folder")
    add("--start", type=Path, help="go on from this .recto file instead of from ImageNet weights")
    add("--backbone", choices=network.BACKBONES, default="atto", help="without --start")
    add("--preparation", choices=PREPARATIONS, default="ink", help="without --start")
    add("--size", type=int, nargs=2, metavar=("HEIGHT", "WIDTH"), help="if not the preparation's")
    add("--shards", type=int, nargs=2, default=[0, 60], metavar=("FIRST", "END"),
        help=f"which pages to train on, in shards of {SHARD_PAGES}")  # fmt: skip
    add("--head-steps", type=int, default=30, help="steps that train the heads alone")
    add("--steps", type=int, default=3000, help="steps that then train the whole network")
    add("--batch", type=int, default=16, help="pages in a step")
    add("--rate", type=float, default=1e-3, help="the whole network's highest learning rate")
    add("--head-rate", type=float, default=3e-3, help="the learning rate of the heads alone")
    add("--muon", action=argparse.BooleanOptionalAction, default=True, help="or else AdamW alone")
    add("--masking", type=float, default=0, help="the share of pages given the paper's masking")
    add("--reflections", action=argparse.BooleanOptionalAction, default=True, help="flip pages")
    add("--jitter", action=argparse.BooleanOptionalAction, default=True, help="vary crop and ink")
    add("--hints", type=float, default=1, help="the weight of the region and trait losses")
    add("--storage", choices=("fp32", "fp16", "int8"), default="fp16", help="of the result")
    add("--seed", type=int, default=0, help="of the order and the augmentation")
    return parser.parse_args(arguments)


class Trainer:
    def __init__(self, settings: argparse.Namespace) -> None:
        self.settings = settings
        torch.manual_seed(settings.seed)
        self.network, self.header = _starting_point(settings)
        use_quick_depthwise(self.network)
        self.network.train().to(memory_format=torch.channels_last)  # type: ignore[call-overload]
        self.optimisers = _optimisers(self.network, settings.muon)
        settings.folder.mkdir(parents=True, exist_ok=True)
        cache = settings.pages or settings.folder / "pages"
        self.samples = load_shards(cache, range(*settings.shards), self.header["preparation"])
        self.step = 0
        self.last_step = settings.head_steps + settings.steps

    def run(self) -> None:
        checkpoint = self.settings.folder / "checkpoint.pt"
        if checkpoint.exists():
            self._resume(checkpoint)
        saved, figures = time.process_time(), []
        while self.step < self.last_step:
            figures.append(self.train_step())
            if self.step % _REPORT_STEPS == 0:
                label, traits, regions, right = np.mean(figures, axis=0)
                print(
                    f"step {self.step}/{self.last_step}  class {label:.3f}  traits {traits:.3f}  "
                    f"regions {regions:.3f}  accuracy {right:.3f}  cpu {time.process_time():.0f} s",
                    flush=True,
                )
                figures = []
            if time.process_time() - saved > _CHECKPOINT_SECONDS:
                self.save(checkpoint)
                saved = time.process_time()
        self.save(checkpoint)

    def train_step(self) -> list[float]:
        """Returns the three losses and the accuracy."""
        self._set_rate()
        batch = self._batch()
        labels = torch.tensor([LABELS.index(sample.label) for sample in batch])
        traits = torch.from_numpy(np.stack([sample.traits for sample in batch])).float()
        cell = slice(REGION_STRIDE // 2, None, REGION_STRIDE)
        regions = torch.from_numpy(np.stack([sample.regions[cell, cell] for sample in batch]))
        pages = network.to_batch([sample.image for sample in batch], self.header["preparation"])
        with torch.autocast("cpu", torch.bfloat16):
            logits, trait_logits, region_logits = self.network.with_hints(pages)
            losses = (
                F.cross_entropy(logits, labels, label_smoothing=0.02),
                F.binary_cross_entropy_with_logits(trait_logits, traits),
                F.cross_entropy(region_logits.contiguous(), regions.long()),
            )
        total: Tensor = losses[0] + self.settings.hints * (2 * losses[1] + 3 * losses[2])
        self.network.zero_grad()
        torch.autograd.backward(total)
        torch.nn.utils.clip_grad_norm_(self.network.parameters(), 3)
        for optimiser in self.optimisers:
            optimiser.step()
        self.step += 1
        return [value.item() for value in (*losses, (logits.argmax(1) == labels).float().mean())]

    def save(self, checkpoint: Path) -> None:
        state = {
            "recipe": _recipe(self.settings),
            "step": self.step,
            "network": self.network.state_dict(),
            "optimisers": [optimiser.state_dict() for optimiser in self.optimisers],
        }
        with written_whole(checkpoint) as file:
            torch.save(state, file)
        card = self.header["card"]
        runs = [*card["runs"], _recipe(self.settings) | {"steps_done": self.step}]
        header = self.header | {"card": card | {"runs": runs}}
        network.save(
            checkpoint.with_name("layout.recto"), self.network, header, self.settings.storage
        )

    def _resume(self, checkpoint: Path) -> None:
        state = torch.load(checkpoint)
        if state["recipe"] != _recipe(self.settings):
            raise SystemExit(f"{checkpoint} was made with other settings: {state['recipe']}")
        self.step = state["step"]
        self.network.load_state_dict(state["network"])
        for optimiser, saved in zip(self.optimisers, state["optimisers"], strict=True):
            optimiser.load_state_dict(saved)

    def _set_rate(self) -> None:
        settings = self.settings
        done = self.step - settings.head_steps
        for name, parameter in self.network.named_parameters():
            parameter.requires_grad_(done >= 0 or "head" in name)
        left = (settings.steps - done) / (_DECAY_SHARE * max(1, settings.steps))
        rate = settings.rate * min((done + 1) / _WARM_UP_STEPS, 1, left)
        for optimiser in self.optimisers:
            for group in optimiser.param_groups:
                group["lr"] = rate if done >= 0 else settings.head_rate

    def _batch(self) -> list[Sample]:
        """Depends on the step alone, so that a resumed run sees the same pages."""
        settings, batch = self.settings, []
        for drawn in range(self.step * settings.batch, (self.step + 1) * settings.batch):
            epoch, place = divmod(drawn, len(self.samples))
            sample = self.samples[_order(settings.seed, epoch, len(self.samples))[place]]
            dice = Dice(f"{settings.seed} {drawn}")
            if settings.reflections:
                sample = augment.reflect(dice, sample)
            if settings.jitter:
                sample = augment.jitter(dice, sample)
            if dice.chance(settings.masking):
                sample = dataclasses.replace(sample, image=augment.mask_text(sample.image))
            batch.append(sample)
        return batch


@functools.lru_cache(maxsize=1)
def _order(seed: int, epoch: int, count: int) -> list[int]:
    return Dice(f"order {seed} {epoch}").sample(range(count), count)


def _recipe(settings: argparse.Namespace) -> dict[str, Any]:
    return {
        name: value
        for name, value in vars(settings).items()
        if name not in ("folder", "pages", "start")
    }


def _starting_point(settings: argparse.Namespace) -> tuple[LayoutNetwork, dict[str, Any]]:
    if settings.start:
        model, header = network.load(settings.start)
        if header["labels"] != list(LABELS):
            raise SystemExit(f"{settings.start} has other classes than the generated pages")
        return model, header
    size = {"size": settings.size} if settings.size else {}
    return network.from_imagenet(settings.backbone), {
        "task": "layout",
        "architecture": network.BACKBONES[settings.backbone],
        "preparation": PREPARATIONS[settings.preparation] | size,
        "labels": LABELS,
        "average_with_mirror": settings.preparation != "otsu",
        "precision": "int8",
        "card": {
            "name": f"ConvNeXt-{settings.backbone.capitalize()} for page layouts",
            "starting_weights": f"timm/{network.IMAGENET_WEIGHTS[settings.backbone]}",
            "data": "generated pages only",
            "runs": [],
        },
    }


def _optimisers(model: LayoutNetwork, muon: bool) -> list[torch.optim.Optimizer]:
    """Muon, if wanted, for the blocks' matrices, and AdamW for the rest."""
    return muon_and_adamw(
        model,
        lambda name, weight: muon and ".mlp." in name and weight.ndim == 2,
        lambda matrices: torch.optim.Muon(
            matrices, weight_decay=0.05, momentum=0.9, adjust_lr_fn="match_rms_adamw"
        ),
    )


def main(arguments: list[str] | None = None) -> None:
    cv2.setNumThreads(1)
    Trainer(parse_arguments(arguments)).run()


if __name__ == "__main__":
    main()

"""Chance and rectangles."""

import math
import random
from typing import Any, NamedTuple

import cv2
import numpy as np
import numpy.typing as npt

Pixels = npt.NDArray[Any]


class Dice(random.Random):
    def chance(self, probability: float) -> bool:
        return self.random() < probability

    def scale(self, low: float, high: float) -> float:
        """Uniform in its logarithm."""
        return math.exp(self.uniform(math.log(low), math.log(high)))

    def noise(self, height: int, width: int) -> Pixels:
        generator = np.random.default_rng(self.getrandbits(32))
        return generator.standard_normal((height, width), dtype=np.float32)

    def field(self, height: int, width: int, cell: float) -> Pixels:
        """Smooth noise whose features are about `cell` pixels across."""
        coarse = self.noise(int(height / cell) + 2, int(width / cell) + 2)
        return cv2.resize(coarse, (width, height), interpolation=cv2.INTER_CUBIC)


class Box(NamedTuple):
    left: float
    top: float
    right: float
    bottom: float

    @property
    def width(self) -> float:
        return self.right - self.left

    @property
    def height(self) -> float:
        return self.bottom - self.top

    def grown(self, x: float, y: float) -> "Box":
        return Box(self.left - x, self.top - y, self.right + x, self.bottom + y)

    def part(self, left: float, top: float, right: float, bottom: float) -> "Box":
        """The part between these shares of the width and the height."""
        return Box(
            self.left + left * self.width,
            self.top + top * self.height,
            self.left + right * self.width,
            self.top + bottom * self.height,
        )

    def overlaps(self, other: "Box") -> bool:
        across = self.left < other.right and other.left < self.right
        return across and self.top < other.bottom and other.top < self.bottom

    def slices(self) -> tuple[slice, slice]:
        left, top, right, bottom = (max(0, round(side)) for side in self)
        return slice(top, bottom), slice(left, right)

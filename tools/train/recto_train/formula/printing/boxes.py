"""Boxes of ink that are set beside and above each other. Lengths are in pixels; y points down."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, field

import numpy as np

from recto_train.formula.shard import Pixels
from recto_train.formula.write import NO_OWNER

from .glyphs import Glyph


@dataclass(slots=True)
class Box:
    width: float = 0
    above: float = 0
    below: float = 0
    # Ink, its top left corner, and the index of the token that it shows.
    marks: list[tuple[Pixels, float, float, int]] = field(default_factory=list)
    # How far a subscript tucks in under the right edge.
    tuck: float = 0

    @property
    def height(self) -> float:
        return self.above + self.below

    def put(self, other: Box, x: float, y: float = 0) -> Box:
        """Grows to hold `other`, whose origin goes to (x, y)."""
        self.marks += [(ink, left + x, top + y, owner) for ink, left, top, owner in other.marks]
        self.width = max(self.width, x + other.width)
        self.above = max(self.above, other.above - y)
        self.below = max(self.below, other.below + y)
        return self

    def append(self, other: Box, gap: float = 0) -> Box:
        start = self.width + gap
        self.put(other, start)
        self.width, self.tuck = start + other.width, other.tuck
        return self

    def lowered(self, distance: float) -> Box:
        box = Box(0, self.above - distance, self.below + distance, tuck=self.tuck)
        return box.put(self, 0, distance)

    def centred(self, axis: float) -> Box:
        return self.lowered((self.above - self.below) / 2 - axis)

    def with_over(self, other: Box, gap: float) -> Box:
        return self._with_centred(other, -self.above - gap - other.below)

    def with_under(self, other: Box, gap: float) -> Box:
        return self._with_centred(other, self.below + gap + other.above)

    def _with_centred(self, other: Box, y: float) -> Box:
        width = max(self.width, other.width)
        box = Box(width, self.above, self.below).put(self, (width - self.width) / 2)
        return box.put(other, (width - other.width) / 2, y)


def row_of(boxes: Iterable[Box], gap: float = 0) -> Box:
    row = Box()
    for index, box in enumerate(boxes):
        row.append(box, gap if index else 0)
    return row


def ink_box(ink: Pixels, owner: int = NO_OWNER, margin: float = 0) -> Box:
    """Stands on the baseline."""
    height, width = ink.shape
    return Box(width + 2 * margin, height, 0, [(ink, margin, -height, owner)])


def glyph_box(glyph: Glyph, owner: int, overhang: float = 1) -> Box:
    before = overhang * max(0, -glyph.left)
    after = overhang * max(0, glyph.left + glyph.width - glyph.advance)
    mark = glyph.ink, before + glyph.left, glyph.top, owner
    return Box(before + glyph.advance + after, -glyph.top, glyph.top + glyph.height, [mark], after)


def rule(width: float, height: float, owner: int = NO_OWNER) -> Box:
    """A level rule's last row is grey, for the part of a pixel that is left over."""
    ink = np.full((max(1, int(np.ceil(height))), max(1, round(width))), 255, np.uint8)
    if width > height and height % 1:
        ink[-1] = int(255 * (height % 1))
    return ink_box(ink, owner)

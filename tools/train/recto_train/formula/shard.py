"""Typeset formulas, kept as glyph bitmaps and their positions."""

from __future__ import annotations

from dataclasses import dataclass, fields
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from recto_train.resuming import written_whole

Pixels = NDArray[np.uint8]

RULE = -1
_MARGIN = 12


@dataclass
class Drawing:
    ink: Pixels
    tokens: NDArray[np.int16]
    # The centre (x, y) of what each token drew; NaN for tokens that draw nothing.
    centres: NDArray[np.float64]
    em: float  # in pixels


@dataclass
class Shard:
    tokens: NDArray[np.int16]
    token_starts: NDArray[np.int64]
    # One row for each glyph or rule: glyph number, owning token, left, top, width, height.
    placements: NDArray[np.int16]
    placement_starts: NDArray[np.int64]
    glyph_pixels: Pixels
    glyph_starts: NDArray[np.int64]
    em: np.float64  # in pixels

    @staticmethod
    def build(
        tokens: list[NDArray[np.int16]],
        placements: list[NDArray[np.int16]],
        glyphs: list[tuple[Pixels, int, int]],
        em: float,
    ) -> Shard:
        """Takes placements by glyph origin, and glyphs with their corner's offset from it."""
        table = np.concatenate(placements)
        boxes = np.array([(x, y, *ink.shape[::-1]) for ink, x, y in glyphs], np.int16)
        is_glyph = table[:, 0] != RULE
        table[is_glyph, 2:] += boxes[table[is_glyph, 0]]
        table[:, 4:] = table[:, 4:].clip(min=1)
        return Shard(
            np.concatenate(tokens),
            np.cumsum([0, *map(len, tokens)]),
            table,
            np.cumsum([0, *map(len, placements)]),
            np.concatenate([ink.ravel() for ink, _, _ in glyphs]),
            np.cumsum([0, *(ink.size for ink, _, _ in glyphs)]),
            np.float64(em),
        )

    @staticmethod
    def load(path: Path) -> Shard:
        with np.load(path) as arrays:
            return Shard(**arrays)

    def save(self, path: Path) -> None:
        with written_whole(path) as file:
            np.savez_compressed(file, **{f.name: getattr(self, f.name) for f in fields(self)})

    def __len__(self) -> int:
        return len(self.token_starts) - 1

    def formula(self, index: int) -> tuple[NDArray[np.int16], NDArray[np.int16]]:
        """Its tokens and placements."""
        return (
            self.tokens[self.token_starts[index] : self.token_starts[index + 1]],
            self.placements[self.placement_starts[index] : self.placement_starts[index + 1]],
        )

    def ink(self, glyph: int, width: int, height: int) -> Pixels:
        if glyph == RULE:
            return np.full((height, width), 255, np.uint8)
        pixels = self.glyph_pixels[self.glyph_starts[glyph] : self.glyph_starts[glyph + 1]]
        return pixels.reshape(height, width)

    def draw(self, index: int) -> Drawing:
        tokens, table = self.formula(index)
        inks = [self.ink(*row) for row in table[:, (0, 4, 5)].tolist()]
        return assemble(tokens, table[:, 1], inks, table[:, 2:4], float(self.em))


def assemble(
    tokens: NDArray[np.int16],
    owners: NDArray[np.int16],
    inks: list[Pixels],
    corners: NDArray[np.int16],
    em: float,
) -> Drawing:
    """Lays each mark's ink at its top left corner."""
    corners = corners - corners.min(axis=0) + _MARGIN
    sizes = np.array([mark.shape[::-1] for mark in inks])
    ink = np.zeros((corners + sizes).max(axis=0)[::-1] + _MARGIN, np.uint8)
    for mark, (left, top) in zip(inks, corners.tolist(), strict=True):
        area = ink[top : top + mark.shape[0], left : left + mark.shape[1]]
        np.maximum(area, mark, out=area)

    # A token is found at its first mark, and a long bar near its left end.
    owning, first = np.unique(owners, return_index=True)
    middles = corners + np.minimum(sizes, (em, ink.shape[0])) / 2
    centres = np.full((len(tokens), 2), np.nan)
    centres[owning[owning >= 0]] = middles[first[owning >= 0]]
    return Drawing(ink, tokens, centres, em)

"""A leaf being set: its ink, and what each part of it is."""

import enum
import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import cv2
import numpy as np

from recto_train.layout.pages.basics import Box, Dice, Pixels
from recto_train.layout.pages.lettering import ALPHABETS, Hand, choose_face, make_hand


class Region(enum.IntEnum):
    MARGIN = 0
    SEPARATOR = 1
    TEXT = 2
    INSET = 3
    ASIDE = 4
    ORNAMENT = 5


# What else can be said of a page. Learning these keeps the features useful to `recto fit`.
TRAITS = (*ALPHABETS, "handwritten", "columns", "notes", "picture", "stamp", "table", "border")


@dataclass(frozen=True)
class Setting:
    """How the lines of a block are set. The rates are per line."""

    align: str = "justified"  # or "ragged", "verse", "centred", "tapering"
    paragraph_rate: float = 0.0
    skip_rate: float = 0.0  # of a blank line after a paragraph
    indent: float = 0.0  # in lines


class Sheet:
    def __init__(self, dice: Dice, held_out: bool) -> None:
        height = dice.randint(760, 980)
        width = round(
            height * (dice.uniform(0.6, 0.82) if dice.chance(0.93) else dice.uniform(0.8, 1.1))
        )
        self.dice = dice
        self.box = Box(0, 0, width, height)
        self.ink = np.zeros((height, width), np.uint8)
        self.regions = np.zeros((height, width), np.uint8)
        self.script = dice.choices(list(ALPHABETS), (4, 4, 0.7, 1.5))[0]
        self.handwritten = dice.chance(0.6 if self.script == "arabic" else 0.3)
        self.traits = {self.script} | ({"handwritten"} if self.handwritten else set())
        self._held_out = held_out
        self._face = choose_face(dice, self.script, self.handwritten, held_out)
        self._weight = dice.uniform(0.14, 0.32)
        self._break_rate = dice.choice((0, dice.scale(0.03, 0.5)))
        self._body = dice.uniform(0.3, 0.62) if self.handwritten else dice.uniform(0.38, 0.64)

    def hand(self, pitch: float) -> Hand:
        """Often the leaf's usual face, and otherwise another of its script."""
        dice, face = self.dice, self._face
        if dice.chance(0.5):
            face = choose_face(dice, self.script, self.handwritten, self._held_out)
        weight = self._weight * math.exp(dice.gauss(0, 0.25 if self.handwritten else 0.15))
        return make_hand(dice, face, pitch, self._body * dice.scale(0.82, 1.15), weight)

    def mark(self, box: Box, region: Region) -> None:
        self.regions[box.slices()] = region

    def paste(self, picture: Pixels, left: float, top: float) -> None:
        _paste(self.ink, picture, round(left), round(top))

    def rule(self, box: Box) -> None:
        self.ink[box.slices()] = 220

    def outline(self, box: Box) -> None:
        left, top, right, bottom = (round(side) for side in box)
        cv2.rectangle(self.ink, (left, top), (right, bottom), (self.dice.randint(90, 255),), 1)

    def flow(
        self, hand: Hand, box: Box, region: Region, setting: Setting, around: Sequence[Box] = ()
    ) -> None:
        """Fills a box with lines that stop short of the boxes they go `around`."""
        dice = self.dice
        count = max(1, round(box.height / hand.pitch))
        pitch = box.height / count
        skip = opens = False
        for line in range(count):
            top = box.top + line * pitch
            spans = _free_spans(box, top + 0.25 * pitch, top + 0.75 * pitch, around, pitch)
            closes = dice.chance(setting.paragraph_rate) or (line == count - 1 and dice.chance(0.3))
            for index, (left, right) in enumerate(spans):
                self.mark(Box(left, top, right, top + pitch), region)
                if skip:
                    continue
                start, end = _measure(dice, setting.align, right - left, pitch, line / count)
                if opens:
                    start += setting.indent * pitch
                if closes and index == (0 if hand.right_to_left else len(spans) - 1):
                    end *= dice.uniform(0.25, 1)
                if self.handwritten:
                    end += dice.gauss(0, 0.2 * pitch)
                x = right - end if hand.right_to_left else left + start
                self._write_line(hand, x, top + pitch / 2, end - start)
            opens = closes or skip
            skip = closes and dice.chance(setting.skip_rate)

    def slanted(self, hand: Hand, box: Box, region: Region, degrees: float) -> None:
        """Fills a box with lines at an angle, as in the glosses of Arabic manuscripts."""
        side = math.ceil(math.hypot(box.width, box.height))
        square = np.zeros((side, side), np.uint8)
        for y in np.arange(0, side, hand.pitch):
            self._write(square, hand, 0, float(y), side)
        turn: Pixels = cv2.getRotationMatrix2D((side / 2, side / 2), degrees, 1)
        turn[:, 2] -= (side - box.width) / 2, (side - box.height) / 2
        size = max(1, round(box.width)), max(1, round(box.height))
        self.paste(cv2.warpAffine(square, turn, size), box.left, box.top)
        self.mark(box, region)

    def _write_line(self, hand: Hand, left: float, middle: float, length: float) -> None:
        """Some lines have a gap between sentences, or a few words in red or in bold."""
        dice = self.dice
        if length > 8 * hand.pitch and dice.chance(self._break_rate):
            before, width = dice.uniform(0, 0.7) * length, dice.uniform(0.04, 0.3) * length
            shade = dice.choice((0, 0.4, 0.6, 1.7))
            width = width if shade else min(width, 3 * hand.pitch)
            other = replace(hand, strip=cv2.convertScaleAbs(hand.strip[:, :600], alpha=shade))
            self._write(self.ink, hand, left, middle, before)
            self._write(self.ink, other, left + before, middle, width)
            left, length = left + before + width, length - before - width
        self._write(self.ink, hand, left, middle, length)

    def _write(self, ink: Pixels, hand: Hand, left: float, middle: float, length: float) -> None:
        height, width = hand.strip.shape
        start = self.dice.randrange(max(1, width - round(length)))
        words = hand.strip[:, start : start + max(0, round(length))]
        _paste(ink, words, round(left), round(middle - height / 2))


def _paste(ink: Pixels, picture: Pixels, left: int, top: int) -> None:
    picture = picture[max(0, -top) :, max(0, -left) :]
    target = ink[max(0, top) :, max(0, left) :][: picture.shape[0], : picture.shape[1]]
    np.maximum(target, picture[: target.shape[0], : target.shape[1]], out=target)


def _free_spans(
    box: Box, top: float, bottom: float, obstacles: Sequence[Box], shortest: float
) -> list[tuple[float, float]]:
    spans = [(box.left, box.right)]
    for obstacle in obstacles:
        if obstacle.top < bottom and obstacle.bottom > top:
            spans = [
                span
                for left, right in spans
                for span in ((left, min(right, obstacle.left)), (max(left, obstacle.right), right))
                if span[1] - span[0] > shortest
            ]
    return spans


def _measure(
    dice: Dice, align: str, width: float, pitch: float, depth: float
) -> tuple[float, float]:
    """Where a line starts and ends, counted from the side on which lines begin."""
    if align == "justified":
        return 0, width
    if align == "ragged":
        return 0, width - min(0.3 * width, 2.5 * pitch) * dice.random()
    if align == "verse":
        return 0, width * dice.triangular(0.5, 1, 0.9)
    spare = width * (0.45 * depth if align == "tapering" else dice.uniform(0, 0.3))
    return spare, width - spare

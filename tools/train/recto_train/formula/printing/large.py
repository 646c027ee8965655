"""Signs that grow: delimiters, radicals, large operators, arrows and braces."""

from random import Random

import cv2
import numpy as np

from recto_train.formula.shard import Pixels

from .glyphs import FONT_EM, Glyph
from .style import HouseStyle
from .typecase import EM, Typecase

_GREEK_OPERATORS = {"∑": r"\Sigma", "∏": r"\Pi"}


def _resized(ink: Pixels, width: float, height: float) -> Pixels:
    glyph = Glyph(ink, 0, 0, 0)
    return glyph.scaled(width / glyph.width, height / glyph.height).ink


def _extended(ink: Pixels, height: float, places: tuple[float, ...]) -> Pixels:
    """Made taller by repeating the rows at these shares of its height."""
    repeats = np.ones(len(ink), int)
    for place in places:
        repeats[int(place * len(ink))] += max(0, round((height - len(ink)) / len(places)))
    return np.repeat(ink, repeats, 0)


class LargeSigns:
    """Each sign keeps one design throughout a formula."""

    def __init__(self, case: Typecase, style: HouseStyle, random: Random) -> None:
        self._case, self._style, self._random = case, style, random
        is_plain = style.delimiters == "sizes" and random.random() < 0.6
        self._greek_sums = not is_plain and random.random() < 0.35
        self._operator_width = 1 if is_plain else random.uniform(0.8, 1.15)
        self._integral_slant = 0 if is_plain else random.choice((0, -0.08, -0.15, -0.2))
        self._draws_radical = not is_plain and random.random() < 0.7
        self._radical = [random.random() for _ in range(5)]

    def _nearest_size(self, character: str, height: float) -> Pixels:
        font = self._case.any_maths_font(character)
        keys = [character, *(f"{character}{number}" for number in range(1, 21))]
        wanted = height * FONT_EM / EM
        sizes = [font[key] for key in keys if key in font]
        glyph = min(sizes, key=lambda size: abs(np.log(size.height / wanted)))
        stretch = wanted / glyph.height
        return _resized(glyph.ink, glyph.width * EM / FONT_EM * min(stretch, 1.3) ** 0.6, height)

    def delimiter(self, token: str, character: str, height: float) -> Pixels:
        manner = self._style.delimiters
        if manner == "sizes" or character in "⟨⟩/":
            if height < 3.2 * EM or character in "⟨⟩/":
                return self._nearest_size(character, height)
            ink = self._nearest_size(character, 2.4 * EM)
        else:
            ink = self._case.glyph(token, "", 1).ink
            growth = height / len(ink)
            if growth <= 1 or (manner == "stretched" and growth < 3):
                return _resized(ink, ink.shape[1] * growth**0.25, height)
            ink = _resized(ink, 1.1 * ink.shape[1], len(ink) * min(growth, 1.4))
        return _extended(ink, height, (0.27, 0.73) if character in "{}" else (0.5,))

    def operator(self, character: str, height: float) -> Pixels:
        if self._greek_sums and character in _GREEK_OPERATORS:
            ink = self._case.glyph(_GREEK_OPERATORS[character], "", 1).ink
            height = min(height, 1.4 * EM)
            return _resized(ink, ink.shape[1] * (height / len(ink)) ** 0.8, height)
        ink = self._nearest_size(character, height)
        if character in "∫∬∭∮" and self._integral_slant and ink.shape[1] > 0.3 * len(ink):
            ink = Glyph(ink, 0, 0, 0).slanted(self._integral_slant).ink
            left, _, width, _ = cv2.boundingRect(ink)
            return ink[:, left : left + width]
        return _resized(ink, ink.shape[1] * self._operator_width, height)

    def radical(self, height: float, size: float) -> Pixels:
        """Its top right corner meets the bar."""
        if not self._draws_radical:
            return self._nearest_size("√", height)
        em, (tick, knee, spread, lean, weight) = EM * size, self._radical
        start = height - min((0.45 + 0.5 * knee) * height, (0.5 + knee) * em)
        xs = np.cumsum([1, 0.18 * tick * em, (0.1 + 0.2 * spread) * em, (0.08 + 0.35 * lean) * em])
        points = np.array([xs, [start + 0.12 * tick * em, start, height - 1, 1]]).T
        ink = np.zeros((round(height), round(xs[-1]) + 1), np.uint8)
        fixed = (16 * points).astype(np.int32)
        cv2.polylines(ink, [fixed], False, (255,), 1 + (weight > 0.6), cv2.LINE_AA, 4)
        cv2.polylines(ink, [fixed[1:3]], False, (255,), 2 + round(weight), cv2.LINE_AA, 4)
        return ink

    def arrow(self, token: str, width: float, size: float) -> Pixels:
        ink = self._case.glyph(token, "", size).ink
        return np.ascontiguousarray(_extended(ink.T, width, (0.4 if "right" in token else 0.6,)).T)

    def brace(self, width: float, over: bool) -> Pixels:
        ink = self._nearest_size("{" if over else "}", min(width, 1.3 * EM))
        ink = _resized(ink, ink.shape[1] * self._random.uniform(0.7, 1), len(ink))
        if self._random.random() < 0.6:  # as heavy as TeX's
            ink = Glyph(ink, 0, 0, 0).emboldened(2).ink
        return np.ascontiguousarray(_extended(ink, width, (0.27, 0.73)).T)

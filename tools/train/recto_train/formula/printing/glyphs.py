"""Glyph bitmaps from font files, so that training itself needs no fonts."""

from __future__ import annotations

import io
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from random import Random
from typing import NamedTuple

import cv2
import numpy as np
from fontTools.ttLib import TTFont
from PIL import Image, ImageDraw, ImageFont

from recto_train.formula.shard import Pixels

from . import characters
from .catalogue import MISLEADING, SYMBOL, Catalogue

FONT_EM = 64
_FOLDERS = ["/usr/share/fonts", "/usr/share/texmf/fonts", "/usr/share/texlive/texmf-dist/fonts"]
_PRIVATE_USE = 0xF0000


class Glyph(NamedTuple):
    """`left` and `top` are the ink's corner, from the origin; y points down."""

    ink: Pixels
    left: float
    top: float
    advance: float

    @property
    def width(self) -> int:
        return int(self.ink.shape[1])

    @property
    def height(self) -> int:
        return int(self.ink.shape[0])

    def scaled(self, x: float, y: float) -> Glyph:
        size = max(1, round(self.width * x)), max(1, round(self.height * y))
        method = cv2.INTER_AREA if x <= 1 and y <= 1 else cv2.INTER_LINEAR
        ink = np.asarray(cv2.resize(self.ink, size, interpolation=method), np.uint8)
        return Glyph(ink, self.left * x, self.top * y, self.advance * x)

    def slanted(self, slope: float) -> Glyph:
        lean = abs(slope) * self.height
        shear = np.array([[1, -slope, lean * (slope > 0)], [0, 1, 0]])
        ink = cv2.warpAffine(self.ink, shear, (int(self.width + lean + 1), self.height))
        lowest = self.top + self.height if slope > 0 else self.top
        return Glyph(np.asarray(ink), self.left - slope * lowest, self.top, self.advance)

    def emboldened(self, pen: int) -> Glyph:
        padded = np.pad(self.ink, ((1, 1), (pen, pen)))
        ink = np.asarray(cv2.dilate(padded, np.ones((2, pen + 1), np.uint8)), np.uint8)
        return Glyph(ink, self.left - pen / 2, self.top - 2, self.advance + pen)


# Larger sizes of a character are under that character and a number: "(1", "(2".
Font = dict[str, Glyph]


@dataclass
class Atlas:
    catalogue: Catalogue
    fonts: dict[str, Font]


@cache
def _font_paths() -> dict[str, Path]:
    return {path.name: path for folder in _FOLDERS for path in Path(folder).rglob("*.[ot]t[fc]")}


def _rasterised(font: ImageFont.FreeTypeFont, character: str) -> Glyph | None:
    left, top, right, bottom = map(int, font.getbbox(character, anchor="ls"))
    image = Image.new("L", (right - left + 4, bottom - top + 4))
    ImageDraw.Draw(image).text((2 - left, 2 - top), character, 255, font, anchor="ls")
    box = image.getbbox()
    if not box:
        return None
    corner = left - 2 + box[0], top - 2 + box[1]
    return Glyph(np.asarray(image.crop(box)), *corner, font.getlength(character))


def _with_larger_sizes(file: TTFont, codes: dict[str, int]) -> io.BytesIO:
    """Larger sizes have no characters, so a copy of the font gives them private ones."""
    table = file["MATH"].table.MathVariants
    sizes = dict(zip(table.VertGlyphCoverage.glyphs, table.VertGlyphConstruction, strict=True))
    mapping = file.getBestCmap()
    for character in characters.GROWING:
        construction = sizes.get(mapping.get(ord(character)))
        records = construction.MathGlyphVariantRecord if construction else []
        for number, record in enumerate(records[1:], 1):
            code = codes[f"{character}{number}"] = _PRIVATE_USE + len(codes)
            mapping[code] = record.VariantGlyph
    file["cmap"].tables = [each for each in file["cmap"].tables if each.cmap is mapping]
    file.recalcBBoxes = False
    copy = io.BytesIO()
    file.save(copy)
    copy.seek(0)
    return copy


def _read_font(name: str, wanted: str) -> Font:
    path = _font_paths().get(name)
    if not path:
        raise FileNotFoundError(f"the font {name} is not installed")
    file = TTFont(path, fontNumber=0, lazy=True)
    known = file.getBestCmap()
    left_out = "".join(letters for start, letters in MISLEADING.items() if name.startswith(start))
    codes = {each: ord(each) for each in wanted if ord(each) in known and each not in left_out}
    if name == SYMBOL:
        codes = characters.SYMBOL_ENCODING
    has_sizes = "MATH" in file and "∑" in wanted
    source = _with_larger_sizes(file, codes) if has_sizes else path
    font = ImageFont.truetype(source, FONT_EM, layout_engine=ImageFont.Layout.BASIC)
    return {key: glyph for key, code in codes.items() if (glyph := _rasterised(font, chr(code)))}


def _sort_phis(font: Font) -> None:
    """Text fonts disagree on which phi is which. The straight one rises above the other letters."""
    phis = [font.pop(character) for character in "φϕ" if character in font]
    for phi in phis if "α" in font else []:
        font["ϕ" if phi.top < 1.25 * font["α"].top else "φ"] = phi


def build_atlas(catalogue: Catalogue) -> Atlas:
    letters = characters.ALPHANUMERIC
    text = letters + characters.PUNCTUATION + characters.ACCENTED + "−×±≤≥{}#%&_$§£†‡∞∂"
    text += "".join(characters.LIGATURES.values())
    maths = text + "".join([*characters.SIGNS.values(), *characters.ACCENTS.values()])
    maths += "".join(
        characters.in_alphabet(each, alphabet)
        for alphabet in characters.ALPHABETS
        for each in letters + "∂"
    )
    chinese = Random(0).sample(range(0x4E00, 0x9FA0), 500)
    foreign = "".join(map(chr, [*chinese, *range(0x3042, 0x3094), *range(0xAC00, 0xD700, 200)]))

    wanted = dict.fromkeys([SYMBOL, *catalogue.greek], text)
    for family in catalogue.families + catalogue.typewriters:
        wanted |= dict.fromkeys(family[2:], letters) | dict.fromkeys(family[:2], text)
    wanted |= dict.fromkeys(catalogue.maths, maths) | dict.fromkeys(catalogue.foreign, foreign)
    fonts = {name: _read_font(name, its) for name, its in wanted.items()}
    for name in fonts.keys() - set(catalogue.maths):
        _sort_phis(fonts[name])
    return Atlas(catalogue, fonts)

"""Long lines of made-up words, from which the lines of a page are cut."""

import functools
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np
from PIL import Image, ImageDraw, ImageFont

from recto_train.layout.pages.basics import Dice, Pixels

FONT_FOLDER = Path("/usr/share/fonts")

ALPHABETS = {
    "hebrew": "אאבבגדההוווזחטיייכללממננסעפצקררששתתםן",
    "latin": "aaabccdeeeefghiiiillmmnnnooopqrrssstttuuuvx",
    "greek": "αααβγδεεεζηθιιικλμννξοοοπρσςττυφχψωάέὶῶ",
    "arabic": "اااببتثجحخددررزسشصطععفقككلللممننههوويي",
}

# Debian's culmus, fonts-noto-core, fonts-hosny-amiri, fonts-ebgaramond and fonts-urw-base35.
TRAINING_FONTS = {
    "hebrew": "FrankRuehlCLM-Medium FrankRuehlCLM-Bold NotoRashiHebrew-Regular "
    "NotoRashiHebrew-Bold NotoSerifHebrew-Regular KeterYG-Medium StamAshkenazCLM "
    "DavidCLM-MediumItalic MiriamCLM-Book",
    "latin": "EBGaramond12-Regular EBGaramond08-Regular EBGaramond08-Italic NimbusRoman-Regular "
    "NimbusRoman-Bold Z003-MediumItalic NotoSerif-Bold NotoSans-Regular",
    "greek": "EBGaramond12-Regular EBGaramond12-Italic NotoSerif-Italic",
    "arabic": "Amiri-Regular Amiri-Bold NotoNastaliqUrdu-Regular NotoSansArabic-Regular",
}
# No family here is in the table above.
HELD_OUT_FONTS = {
    "hebrew": "HadasimCLM-Regular ShofarRegular NachlieliCLM-Bold SimpleCLM-Medium",
    "latin": "P052-Roman C059-Italic URWBookman-Light NimbusMonoPS-Regular",
    "greek": "P052-Italic C059-Roman",
    "arabic": "NotoNaskhArabic-Regular NotoKufiArabic-Regular",
}

_EM = 28
_STRIP_WIDTH = 5000
_CUTS = 4  # strips of each font, as type and as handwriting


@dataclass(frozen=True)
class Face:
    font: str
    script: str
    handwritten: bool
    cut: int


@dataclass(frozen=True)
class Hand:
    """A face at one size and leading."""

    strip: Pixels
    pitch: float
    right_to_left: bool


def choose_face(dice: Dice, script: str, handwritten: bool, held_out: bool) -> Face:
    fonts = (HELD_OUT_FONTS if held_out else TRAINING_FONTS)[script].split()
    return Face(dice.choice(fonts), script, handwritten, dice.randrange(_CUTS))


def make_hand(dice: Dice, face: Face, pitch: float, body: float, weight: float) -> Hand:
    """`body` is the height of the small letters as a share of the pitch.

    `weight` is the share of a block's area that its ink should cover, as far as the face allows.
    """
    strip, body_height = _strip(face)
    zoom = pitch * body / body_height
    width = max(64, round(strip.shape[1] * zoom * dice.scale(0.68, 1.1)))
    strip = strip[:, : strip.shape[1] * 3000 // width]
    size = min(width, 3000), max(2, round(strip.shape[0] * zoom))
    while strip.shape[0] >= 2 * size[1]:
        strip = cv2.resize(strip, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
    strip = cv2.resize(strip, size)
    cover = cv2.mean(strip)[0] / 255 * size[1] / pitch
    strip = cv2.convertScaleAbs(strip, alpha=min(max(weight / cover, 0.55), 1.9))
    return Hand(
        np.tile(strip, (1, 2 + 1400 // size[0])), pitch, face.script in ("hebrew", "arabic")
    )


@functools.cache
def _font(name: str) -> ImageFont.FreeTypeFont:
    for path in sorted(FONT_FOLDER.rglob(f"{name}.[ot]tf")):
        return ImageFont.truetype(path, _EM)
    raise FileNotFoundError(f"no font {name}: install the packages in tools/train/packages.txt")


@functools.cache
def _words(font: str, script: str) -> list[Pixels]:
    dice = Dice(font + script)
    words = []
    for _ in range(60):
        word = "".join(dice.choices(ALPHABETS[script], k=dice.choice((2, 3, 3, 4, 4, 5, 6, 8))))
        word = word.capitalize() + "." if dice.chance(0.12) else word
        image = Image.new("L", (int(_font(font).getlength(word)) + 2, 3 * _EM))
        ImageDraw.Draw(image).text((1, 2 * _EM), word, 255, _font(font), anchor="ls")
        words.append(np.asarray(image))
    return words


@functools.cache
def _strip(face: Face) -> tuple[Pixels, int]:
    """A line centred on its small letters, and their height."""
    dice = Dice(repr(face))
    gap = dice.scale(1.5, 10)
    pieces = []
    for word in dice.choices(_words(face.font, face.script), k=_STRIP_WIDTH // 20):
        pieces += [word, np.zeros((3 * _EM, round(gap * dice.scale(0.6, 1.7))), np.uint8)]
    strip: Pixels = np.hstack(pieces)[:, :_STRIP_WIDTH]
    profile = strip.mean(axis=1)
    rows = np.flatnonzero(profile > 0.4 * profile.max())
    body = max(int(rows[-1] - rows[0] + 1), 11)
    if face.cut == 0 or profile.max() < 90:
        strip = cv2.dilate(strip, np.ones((dice.randint(1, 2), dice.randint(2, 3)), np.uint8))
    if face.handwritten:
        strip = _by_hand(dice, strip)
    middle, reach = int(rows.mean()), min(round(1.4 * body), _EM)
    return strip[middle - reach : middle + reach], body


def _by_hand(dice: Dice, strip: Pixels) -> Pixels:
    """Slants the letters, shakes them and lets the baseline wander."""
    height, width = strip.shape
    grid: Pixels = np.indices(strip.shape, dtype=np.float32)
    y, x = grid
    shake = dice.uniform(0.5, 1.8)
    x += dice.uniform(-0.15, 0.35) * (y - height / 2) + shake * dice.field(height, width, 9)
    y += shake * dice.field(height, width, 14) + dice.uniform(0.3, 2) * dice.field(1, width, 120)
    return cv2.remap(strip, x, y, cv2.INTER_LINEAR)

"""Turns a clean drawing into what a renderer, a screen, a scanner or a camera would give."""

import math
from random import Random

import cv2
import numpy as np
from numpy.typing import NDArray
from PIL import Image

from .shard import Drawing, Pixels

Floats = NDArray[np.float32]

_FILTERS = [Image.Resampling.LANCZOS, Image.Resampling.BICUBIC, Image.Resampling.BOX]
# A drawing with fewer pixels to the em is a rasterised page already.
_LEAST_FINE_EM = 40
# In ems: a fraction bar, and about the thinnest stroke that has to survive.
_THIN_STROKE = 0.038
_LEAST_INK_LEFT = 0.72


def degrade(drawing: Drawing, random: Random, wild: bool) -> tuple[Pixels, NDArray[np.float64]]:
    """Returns the image and the tokens' centres in it. Unless ``wild``, it is a plain render."""
    ink, centres = drawing.ink, drawing.centres
    if drawing.em < _LEAST_FINE_EM:
        image, centres = _halved(ink, centres, random)
        return (_on_screen(image, drawing.em / 2, random) if wild else image), centres

    [manner] = random.choices(("scan", "screen", "photo"), (66, 25, 9)) if wild else ["plain"]
    if random.random() < {"scan": 0.5, "photo": 0.8}.get(manner, 0):
        ink, centres = _skewed(drawing, 0.02 if manner == "scan" else 0.07, random)
    stretch = random.uniform(0.9, 1.1) if wild else 1
    if manner == "scan":
        image = _scanned(ink, drawing.em, stretch, random)
    else:
        em = {"plain": random.uniform(17, 36), "photo": random.uniform(22, 40)}.get(manner)
        em = em or 12.5 * 2.8 ** random.random()
        image = _rendered(ink, stretch * em / drawing.em, em / drawing.em, random)
        if wild:
            image = (_on_screen if manner == "screen" else _photographed)(image, em, random)
    return image, centres * image.shape[::-1] / ink.shape[::-1]


def _halved(
    ink: Pixels, centres: NDArray[np.float64], random: Random
) -> tuple[Pixels, NDArray[np.float64]]:
    """IM2LATEX-100K dropped the alpha channel, which blackens each pixel that ink touches."""
    if random.random() < 0.9:
        ink = np.asarray(cv2.threshold(ink, 0, 255, cv2.THRESH_BINARY)[1])
    left, top = (int(random.random() < 0.15) for _ in "xy")
    width, height = (ink.shape[1] - left) // 2, (ink.shape[0] - top) // 2
    box = left, top, left + 2 * width, top + 2 * height
    half = Image.fromarray(255 - ink).resize((width, height), Image.Resampling.LANCZOS, box)
    return np.asarray(half), (centres - (left, top)) / 2


def _skewed(drawing: Drawing, most: float, random: Random) -> tuple[Pixels, NDArray[np.float64]]:
    height, width = drawing.ink.shape
    slope = random.uniform(-1, 1) * min(most, 0.7 * drawing.em / width)
    rise, lean = abs(slope) * width, abs(slope) * height
    turn = np.array([[1, -slope, lean * (slope > 0)], [slope, 1, rise * (slope < 0)]])
    turned = cv2.warpAffine(drawing.ink, turn, (int(width + lean), int(height + rise)))
    return np.asarray(turned), drawing.centres @ turn[:, :2].T + turn[:, 2]


def _resized(ink: Pixels, x: float, y: float, resampling: Image.Resampling) -> Pixels:
    size = max(1, round(ink.shape[1] * x)), max(1, round(ink.shape[0] * y))
    return np.asarray(Image.fromarray(ink).resize(size, resampling))


def _rendered(ink: Pixels, x: float, y: float, random: Random) -> Pixels:
    if random.random() < 0.15:
        ink = np.asarray(cv2.dilate(ink, np.ones((random.choice((1, 2)), 2), np.uint8)))
    # Renderers differ in how dark they make a partly covered pixel.
    darkness = 255.5 - 255 * np.linspace(0, 1, 256) ** random.uniform(0.55, 1.25)
    return np.asarray(cv2.LUT(_resized(ink, x, y, random.choice(_FILTERS)), darkness.astype("u1")))


def _noise(shape: tuple[int, ...], grain: float, random: Random) -> Floats:
    """About one in size, and smooth over `grain` pixels."""
    coarse = int(shape[0] / grain) + 2, int(shape[1] / grain) + 2
    values = np.random.default_rng(random.getrandbits(32)).standard_normal(coarse, np.float32)
    return np.asarray(cv2.resize(values, shape[::-1]), np.float32)


def _scanned(ink: Pixels, drawn_em: float, stretch: float, random: Random) -> Pixels:
    """Ink spreads or breaks up on the paper, and the scanner keeps one bit of it, or a few."""
    em = random.uniform(27, 48)
    ink = _resized(ink, stretch * em / drawn_em, em / drawn_em, Image.Resampling.BILINEAR)
    spread = random.uniform(0.008, 0.03) * em
    tone = np.asarray(cv2.GaussianBlur(ink.astype(np.float32) / 255, (0, 0), spread))
    # A threshold near a thin stroke's peak breaks it, and a low one fills the counters.
    peak = math.erf(_THIN_STROKE * em / math.hypot(spread, 0.45) / 8**0.5)
    threshold = peak * random.uniform(0.28, 1)
    # Light type would not be legible after that.
    while np.count_nonzero(tone > threshold) < _LEAST_INK_LEFT * tone.sum():
        threshold *= 0.9
    wear = random.uniform(0.02, 0.26) * _noise(tone.shape, random.uniform(1.3, 3), random)
    wear += random.uniform(0, 0.2) * _noise(tone.shape, random.uniform(0.4, 2) * em, random)
    sharpness = 50 if random.random() < 0.75 else random.uniform(1.5, 4)
    dark = (0.5 + sharpness * (tone * (1 + wear) - threshold)).clip(0, 1)
    image = (255 - 255 * dark).astype(np.uint8)
    for _ in range(random.choice((0, 0, 0, 0, 1, 2, 6))):  # dust
        spot = random.randrange(image.shape[1]), random.randrange(image.shape[0])
        image[
            spot[1] : spot[1] + random.choice((1, 1, 2)), spot[0] : spot[0] + random.choice((1, 2))
        ] = 0
    if random.random() < 0.7:
        scale = min(1, random.uniform(18, 36) / em)
        image, em = _resized(image, scale, scale, random.choice(_FILTERS)), em * scale
    return _on_screen(image, em, random) if random.random() < 0.2 else image


def _photographed(image: Pixels, em: float, random: Random) -> Pixels:
    """Out of focus and unevenly lit, perhaps with the stripes that a screen gives."""
    light = 1 + random.uniform(0, 0.08) * _noise(image.shape, random.uniform(3, 10) * em, random)
    if random.random() < 0.4:
        rows, columns = np.indices(image.shape, np.float32)
        angle, period = random.uniform(0, math.pi), random.uniform(0.25, 1) * em
        phase = (rows * math.sin(angle) + columns * math.cos(angle)) * (2 * math.pi / period)
        light += random.uniform(0.02, 0.09) * np.sin(phase)
    soft = cv2.GaussianBlur(image.astype(np.float32), (0, 0), random.uniform(0.01, 0.045) * em)
    ink, paper = random.uniform(10, 70), random.uniform(150, 230)
    pixels = (ink + soft * ((paper - ink) / 255)) * light
    pixels += random.uniform(0, 4) * _noise(image.shape, 1, random)
    return _as_jpeg(pixels.clip(0, 255).astype(np.uint8), random)


def _on_screen(image: Pixels, em: float, random: Random) -> Pixels:
    pixels = image.astype(np.float32)
    if random.random() < 0.25:
        pixels = np.asarray(cv2.GaussianBlur(pixels, (0, 0), random.uniform(0.015, 0.035) * em))
    if random.random() < 0.25:
        pixels = pixels * random.uniform(0.5, 0.8) + random.uniform(0, 45)
        pixels += random.uniform(0, 6) * _noise(pixels.shape, 1, random)
    image = pixels.clip(0, 255).astype(np.uint8)
    return _as_jpeg(image, random) if random.random() < 0.5 else image


def _as_jpeg(image: Pixels, random: Random) -> Pixels:
    _, jpeg = cv2.imencode(".jpg", image, [cv2.IMWRITE_JPEG_QUALITY, random.randint(35, 92)])
    return np.asarray(cv2.imdecode(jpeg, cv2.IMREAD_GRAYSCALE))

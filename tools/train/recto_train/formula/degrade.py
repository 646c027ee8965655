"""Turns a clean drawing into what a renderer, a screen or a scanner would give."""

from random import Random

import cv2
import numpy as np
from numpy.typing import NDArray
from PIL import Image

from .shard import Drawing, Pixels

_FILTERS = [Image.Resampling.LANCZOS, Image.Resampling.BICUBIC, Image.Resampling.BOX]
# A drawing with fewer pixels to the em is a rasterised page already.
_LEAST_FINE_EM = 50


def degrade(drawing: Drawing, random: Random, wild: bool) -> tuple[Pixels, NDArray[np.float64]]:
    """Returns the image and the tokens' centres in it. Unless ``wild``, it is a plain render."""
    ink, centres = drawing.ink, drawing.centres
    is_page = drawing.em < _LEAST_FINE_EM
    if is_page and not wild:
        return _halved(ink, centres, random)
    if wild and random.random() < 0.15:
        ink, centres = _skewed(drawing, random)
    pen = 1 if is_page else random.choice((1, 1, 1, 2, 2, 3, 4) if wild else (1, 2, 2, 2, 3))
    ink = np.asarray(cv2.dilate(ink, np.ones((pen, pen), np.uint8)))

    em = 11.5 * 3.5 ** random.random() if wild else random.uniform(14, 17.5)
    stretch = random.uniform(0.9, 1.1) if wild else 1
    size = np.array(ink.shape[::-1]) * (stretch, 1) * em / drawing.em
    centres = centres * size.round() / ink.shape[::-1]
    image = _reduced(ink, round(size[0]), round(size[1]), random, wild)
    return (_worn(image, em, random) if wild else image), centres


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


def _skewed(drawing: Drawing, random: Random) -> tuple[Pixels, NDArray[np.float64]]:
    height, width = drawing.ink.shape
    slope = random.uniform(-1, 1) * min(0.035, 0.6 * drawing.em / width)
    rise, lean = abs(slope) * width, abs(slope) * height
    turn = np.array([[1, -slope, lean * (slope > 0)], [slope, 1, rise * (slope < 0)]])
    turned = cv2.warpAffine(drawing.ink, turn, (int(width + lean), int(height + rise)))
    return np.asarray(turned), drawing.centres @ turn[:, :2].T + turn[:, 2]


def _reduced(ink: Pixels, width: int, height: int, random: Random, wild: bool) -> Pixels:
    """Rasterises at twice the size and halves that, as many screens do."""
    double = cv2.resize(ink, (2 * width, 2 * height), interpolation=cv2.INTER_LINEAR)
    # Renderers differ in how dark they make a partly covered pixel.
    gamma = random.uniform(0.45, 1.3) if wild else random.uniform(0.4, 1.0)
    darkness = (255.5 - 255 * np.linspace(0, 1, 256) ** gamma).astype(np.uint8)
    resampling = random.choice(_FILTERS) if wild else Image.Resampling.LANCZOS
    return np.asarray(
        Image.fromarray(cv2.LUT(double, darkness)).resize((width, height), resampling)
    )


def _worn(image: Pixels, em: float, random: Random) -> Pixels:
    pixels = image.astype(np.float32)
    if random.random() < 0.25:
        pixels = np.asarray(cv2.GaussianBlur(pixels, (0, 0), random.uniform(0.015, 0.04) * em))
    if random.random() < 0.25:
        pixels = pixels * random.uniform(0.5, 0.8) + random.uniform(0, 45)
        noise = np.random.default_rng(random.getrandbits(32)).standard_normal(pixels.shape, "f4")
        pixels += noise * random.uniform(0, 6)
    if em > 26 and random.random() < 0.2:
        middle = pixels.min() + random.uniform(0.5, 0.7) * (np.median(pixels) - pixels.min())
        pixels = np.where(pixels > middle, 255, 0).astype(np.float32)
    worn = pixels.clip(0, 255).astype(np.uint8)
    if random.random() < 0.35:
        _, jpeg = cv2.imencode(".jpg", worn, [cv2.IMWRITE_JPEG_QUALITY, random.randint(30, 92)])
        worn = np.asarray(cv2.imdecode(jpeg, cv2.IMREAD_GRAYSCALE))
    return worn

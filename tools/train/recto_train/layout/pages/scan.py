"""What age, the binding and the camera do to a leaf."""

import functools

import cv2
import numpy as np

from recto_train.layout.pages.basics import Dice, Pixels

TRAINING_STYLES = {"digital": 14, "aged": 72, "bilevel": 14}
HELD_OUT_STYLES = {"dithered": 1, "squared": 1, "microfilm": 1}

_COARSE = 8  # smooth effects are computed on a grid this many pixels wide


def scan(dice: Dice, ink: Pixels, regions: Pixels, style: str) -> tuple[Pixels, Pixels]:
    """A grey scan of the leaf, and the leaf's regions moved along with it."""
    if style == "digital":
        return _resampled(dice, 255 - ink), regions
    if style == "squared":
        ink, cell = ink.copy(), dice.randint(14, 30)
        for lines in (ink[::cell], ink[:, ::cell]):
            np.maximum(lines, 70, out=lines)
    image, regions = _photographed(dice, _aged(dice, ink, style in ("aged", "squared")), regions)
    if style == "bilevel":
        return _bilevel(dice, image), regions
    if style == "dithered":
        return _dithered(dice, image), regions
    if style == "microfilm":
        image = _on_film(dice, image)
    return _with_grain(dice, _resampled(dice, image)), regions


def _to_size(coarse: Pixels, like: Pixels) -> Pixels:
    """Enlarges a coarse map of values from 0 to 1 into bytes."""
    return cv2.resize((255 * coarse).clip(0, 255).astype(np.uint8), like.shape[::-1])


def _times(image: Pixels, factor: Pixels) -> Pixels:
    return cv2.multiply(image, factor, scale=1 / 255)


def _aged(dice: Dice, ink: Pixels, may_fade: bool) -> Pixels:
    """Uneven ink on stained paper, with the other side showing through."""
    height, width = ink.shape[0] // _COARSE, ink.shape[1] // _COARSE
    strength = dice.uniform(0.35 if may_fade and dice.chance(0.5) else 0.75, 1)
    fading = dice.uniform(0, 0.14) * dice.field(height, width, dice.scale(2, 40))
    front = _times(ink, _to_size(strength * (1 + fading), ink))
    if dice.chance(0.15):
        worn = dice.field(height, width, dice.scale(2, 8)) - dice.uniform(1.5, 2.3)
        front = _times(front, _to_size(1 - 5 * worn, ink))
    if may_fade and dice.chance(0.3):
        grain = dice.field(2 * height, 2 * width, dice.scale(0.7, 3)) + dice.uniform(0, 1)
        mottling = strength * dice.scale(0.03, 0.12) * grain
        front = cv2.add(front, _to_size(mottling, ink))
    if dice.chance(0.45):
        back = np.roll(ink[:: dice.choice((1, -1)), ::-1], dice.randint(-25, 25), axis=(0, 1))
        blur = dice.choice((3, 5))
        faint = strength * dice.scale(0.06, 0.3)
        front = cv2.max(front, cv2.convertScaleAbs(cv2.blur(back, (blur, blur)), alpha=faint))
    paper = 1 + dice.uniform(0, 0.06) * dice.field(height, width, 40)
    paper += dice.scale(0.003, 0.025) * dice.field(height, width, dice.scale(1.2, 6))
    if dice.chance(0.35):
        stains = dice.field(height, width, dice.scale(4, 45)) - dice.uniform(1, 2.2)
        paper -= dice.scale(0.06, 0.35) * (stains * dice.scale(1, 15)).clip(0, 1)
    if dice.chance(0.5):
        distance = np.linspace(0, 1, width)[:: dice.choice((1, -1))] / dice.scale(0.02, 0.15)
        paper *= 1 - dice.uniform(0.1, 0.6) * np.exp(-distance)
    if dice.chance(0.35):
        rim = np.pad(np.zeros((height - 2, width - 2)), 1, constant_values=1)
        paper *= 1 - (rim * dice.uniform(0.1, 0.6) * (1 + 0.6 * dice.field(height, width, 8))).clip(
            0, 1
        )
    if dice.chance(0.3):
        for _ in range(round(dice.scale(2, 60))):
            spot = dice.randrange(ink.shape[1]), dice.randrange(ink.shape[0])
            cv2.circle(
                front, spot, round(dice.scale(1, 3) ** 2 / 1.5), (dice.randint(40, 200),), -1
            )
    return _times(255 - front, _to_size(dice.triangular(0.5, 1, 0.9) * paper, ink))


def _photographed(dice: Dice, leaf: Pixels, regions: Pixels) -> tuple[Pixels, Pixels]:
    """The leaf on its ground, beside the rest of the book, askew and curling into the spine."""
    ground = dice.choice((dice.randint(0, 60), dice.randint(0, 255), 255))
    if dice.chance(0.65):
        top, bottom, left, right = (dice.choice((0, round(dice.scale(4, 80)))) for _ in range(4))
        padding = (top, bottom), (left, right)
        page = leaf
        leaf = np.pad(page, padding, constant_values=ground)
        regions = np.pad(regions, padding)
        for beside in (
            leaf[top:, :left][: len(page)],
            leaf[top:, leaf.shape[1] - right :][: len(page)],
        ):
            _fill_beside(dice, beside, page)

    height, width = leaf.shape
    v, u = np.meshgrid(
        *(np.linspace(-0.5, 0.5, side // _COARSE, dtype=np.float32) for side in leaf.shape),
        indexing="ij",
    )
    turn = dice.gauss(0, dice.choice((0.004, 0.012, 0.025)))
    dx = height * turn * v + width * dice.gauss(0, 0.015) * u * v
    dy = -width * turn * u + height * dice.gauss(0, 0.015) * u * v
    if dice.chance(0.4):
        side = dice.choice((1, -1))
        curl = (0.5 + side * u) ** dice.uniform(2, 6)
        dx += side * width * dice.uniform(0, 0.05) * curl
        dy += height * (dice.gauss(0, 0.035) * v + dice.gauss(0, 0.008)) * curl
    waves = dice.scale(0.2, 2)
    x, y = (
        cv2.resize(shift + waves * dice.field(len(u), u.shape[1], 22), (width, height))
        for shift in (dx, dy)
    )
    x = x + np.arange(width, dtype=np.float32)
    y = y + np.arange(height, dtype=np.float32)[:, None]
    return (
        cv2.remap(leaf, x, y, cv2.INTER_LINEAR, borderValue=(ground,)),
        cv2.remap(regions, x[1::2, 1::2].copy(), y[1::2, 1::2].copy(), cv2.INTER_NEAREST),
    )


def _fill_beside(dice: Dice, beside: Pixels, page: Pixels) -> None:
    """The edges of the leaves below, or a sliver of the facing page."""
    height, width = beside.shape
    if width < 8:
        return
    if dice.chance(0.4):
        edges = dice.noise(3, width) * dice.uniform(10, 45) + page.mean() * dice.uniform(0.5, 1)
        beside[:] = cv2.resize(edges.clip(0, 255).astype(np.uint8), (width, height))
    elif dice.chance(0.3):
        start = dice.randint(0, 60)
        beside[:] = page[::-1, start : start + width]
        beside[:, [0, 1, -2, -1]] //= 2


def _resampled(dice: Dice, image: Pixels) -> Pixels:
    if dice.chance(0.7):
        return image
    zoom = dice.uniform(0.55, 0.9)
    return cv2.resize(cv2.blur(image, (2, 2)), None, fx=zoom, fy=zoom)


@functools.cache
def _grain() -> Pixels:
    return np.asarray(128 + 16 * Dice("grain").field(1400, 1400, 1.5), np.uint8)


def _with_grain(dice: Dice, image: Pixels) -> Pixels:
    amount = dice.scale(0.5, 6) / 16
    grain = _grain()[dice.randrange(100) :, dice.randrange(100) :][: len(image), : image.shape[1]]
    return cv2.addWeighted(image, 1, grain, amount, -128 * amount)


def _bilevel(dice: Dice, image: Pixels) -> Pixels:
    """Thresholded at a higher resolution than ours, so its edges are still soft."""
    paper = cv2.resize(cv2.dilate(image[::4, ::4], np.ones((7, 7), np.uint8)), image.shape[::-1])
    even = cv2.divide(_with_grain(dice, image), np.maximum(paper, 90), scale=255)
    level = dice.uniform(165, 205)
    ramp = 128 + (np.arange(256) - level) * dice.uniform(4, 10)
    return cv2.LUT(even, ramp.clip(0, 255).astype(np.uint8))


def _dithered(dice: Dice, image: Pixels) -> Pixels:
    """As a fax machine or an office copier renders grey."""
    image = cv2.resize(image, None, fx=2, fy=2)
    bayer = np.array([[0, 8, 2, 10], [12, 4, 14, 6], [3, 11, 1, 9], [15, 7, 13, 5]]) / 16
    levels = np.median(image) * (0.35 + dice.uniform(0.55, 0.65) * bayer)
    screen = np.tile(levels, (len(image) // 4 + 1, image.shape[1] // 4 + 1))
    return np.asarray(255 * (image > screen[: len(image), : image.shape[1]]), np.uint8)


def _on_film(dice: Dice, image: Pixels) -> Pixels:
    """Dark corners and long scratches."""
    v, u = np.ogrid[-1:1:32j, -1:1:32j]
    image = _times(image, _to_size(1 - dice.uniform(0.1, 0.25) * (u**2 + v**2), image))
    for _ in range(dice.randint(2, 7)):
        y = dice.randrange(len(image))
        ends = (0, y), (image.shape[1], y + dice.randint(-8, 8))
        cv2.line(image, *ends, (dice.choice((40, 255)),), 1, cv2.LINE_AA)
    return image

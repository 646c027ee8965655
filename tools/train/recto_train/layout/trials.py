"""Endless collections to try `recto fit` on. Their marks are drawn unlike any in training."""

import itertools
from collections.abc import Callable, Iterator

import numpy as np
from PIL import Image, ImageChops, ImageDraw, ImageFont, ImageOps

from recto_train.layout.labels import LABELS
from recto_train.layout.pages.basics import Dice
from recto_train.layout.pages.page import generate_page

Collection = Iterator[tuple[Image.Image, str]]


def _unadorned(name: str) -> Collection:
    for index in itertools.count():
        page = generate_page(f"trial {name} {index}", Dice(index).choice(LABELS))
        if not page.traits & {"stamp", "picture", "border"}:
            yield Image.fromarray(page.image), page.label


def _half_marked(name: str, mark: Callable[[Dice, Image.Image], None]) -> Collection:
    dice = Dice(name)
    for index, (image, _) in enumerate(_unadorned(name)):
        if index % 2:
            mark(dice, image)
        yield image, name if index % 2 else "plain"


def _place(dice: Dice, image: Image.Image, share: float) -> tuple[int, int, int]:
    """The left, top and side of a square within the page."""
    side = round(image.width * share * dice.uniform(0.85, 1.15))
    left, top = (round((length - side) * dice.uniform(0.15, 0.85)) for length in image.size)
    return left, top, side


def _stamp(dice: Dice, image: Image.Image) -> None:
    left, top, side = _place(dice, image, 0.35)
    centre = left + side / 2, top + side / 2
    draw = ImageDraw.Draw(image)
    draw.regular_polygon((centre, side // 2), 8, dice.randrange(45), outline=70, width=side // 16)
    draw.text(centre, "ARCHIVE", 70, ImageFont.load_default(side // 6), "mm", stroke_width=1)


def _picture(dice: Dice, image: Image.Image) -> None:
    left, top, side = _place(dice, image, 0.5)
    x, y = dice.uniform(-1.2, -0.6), dice.uniform(-0.3, 0.2)
    fractal = Image.effect_mandelbrot((side, side), (x - 0.5, y - 0.5, x + 0.5, y + 0.5), 24)
    image.paste(fractal, (left, top))


def _restyled(name: str, restyle: Callable[[Dice, Image.Image], Image.Image]) -> Collection:
    dice = Dice(name)
    return ((restyle(dice, image), label) for image, label in _unadorned(name))


def _taped(dice: Dice, image: Image.Image) -> Image.Image:
    """A strip of paper mends a fold down the middle, and looks like a separator."""
    x = image.width * dice.uniform(0.47, 0.53)
    paper = int(np.percentile(np.asarray(image), 80))
    ImageDraw.Draw(image).line((x, 0, x, image.height), paper, 16)
    return image


def _tilted(_: Dice, image: Image.Image) -> Image.Image:
    return image.rotate(14, Image.Resampling.BILINEAR, expand=True, fillcolor=200)


def _on_thin_paper(dice: Dice, image: Image.Image) -> Image.Image:
    """The other side shows through at more than half the strength of this one."""
    back = ImageOps.mirror(image).point(lambda level: 102 + 0.6 * level)
    return ImageChops.multiply(image, ImageChops.offset(back, dice.randint(-20, 20), 0))


COLLECTIONS: dict[str, Callable[[], Collection]] = {
    "taped": lambda: _restyled("taped", _taped),
    "tilted": lambda: _restyled("tilted", _tilted),
    "thin paper": lambda: _restyled("thin paper", _on_thin_paper),
    "stamp": lambda: _half_marked("stamp", _stamp),
    "picture": lambda: _half_marked("picture", _picture),
}

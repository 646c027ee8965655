"""Endless collections to try `recto fit` on. Their marks are drawn unlike any in training."""

import itertools
from collections.abc import Callable, Iterator

from PIL import Image, ImageDraw, ImageFont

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


COLLECTIONS: dict[str, Callable[[], Collection]] = {
    "stamp": lambda: _half_marked("stamp", _stamp),
    "picture": lambda: _half_marked("picture", _picture),
}

"""Collections to try `recto fit` on: generated pages, altered by other code than in training."""

import itertools
from collections.abc import Callable, Iterable, Iterator

import numpy as np
from PIL import Image, ImageChops, ImageDraw, ImageFilter, ImageFont, ImageOps

from recto_train.layout.labels import LABELS
from recto_train.layout.pages.basics import Dice
from recto_train.layout.pages.page import generate_page

Labelled = tuple[Image.Image, str]
Change = Callable[[Dice, Image.Image], Image.Image]


def unadorned_pages(seed: int) -> Iterator[Labelled]:
    """Pages of random classes with no stamp, picture or border."""
    for index in itertools.count():
        name = f"trial {seed} {index}"
        page = generate_page(name, Dice(f"class of {name}").choice(LABELS))
        if not page.traits & {"stamp", "picture", "border"}:
            yield Image.fromarray(page.image), page.label


def collection(name: str, pages: Iterable[Labelled]) -> Iterator[Labelled]:
    """A style alters every page and keeps its class. A mark goes on every other page."""
    dice = Dice(name)
    for index, (image, label) in enumerate(pages):
        if name in STYLES:
            yield STYLES[name](dice, image.copy()), label
        elif index % 2:
            yield MARKS[name](dice, image.copy()), name
        else:
            yield image, "plain"


def _paper(image: Image.Image) -> int:
    return int(np.percentile(np.asarray(image)[::8, ::8], 80))


def _taped(dice: Dice, image: Image.Image) -> Image.Image:
    """A strip of paper mends a fold down the middle, and looks like a separator."""
    x = image.width * dice.uniform(0.47, 0.53)
    ImageDraw.Draw(image).line((x, 0, x, image.height), _paper(image), 16)
    return image


def _tilted(_: Dice, image: Image.Image) -> Image.Image:
    return image.rotate(14, Image.Resampling.BILINEAR, expand=True, fillcolor=200)


def _on_thin_paper(dice: Dice, image: Image.Image) -> Image.Image:
    """The other side shows through nearly as strongly as this one."""
    back = ImageOps.mirror(image).point(lambda level: 38 + 0.85 * level)
    return ImageChops.multiply(image, ImageChops.offset(back, dice.randint(-20, 20), 0))


def _gridded(dice: Dice, image: Image.Image) -> Image.Image:
    draw, cell = ImageDraw.Draw(image), dice.randint(22, 28)
    for at in range(0, max(image.size), cell):
        draw.line((at, 0, at, image.height), 40, 3)
        draw.line((0, at, image.width, at), 40, 3)
    return image


def _speckled(dice: Dice, image: Image.Image) -> Image.Image:
    specks = dice.field(image.height, image.width, 2.5) > 0.75
    return Image.fromarray(np.where(specks, np.uint8(30), np.asarray(image)))


def _blurred(_: Dice, image: Image.Image) -> Image.Image:
    return image.filter(ImageFilter.BoxBlur(image.height / 130))


def _beside_facing_page(dice: Dice, image: Image.Image) -> Image.Image:
    """The scan takes in half of the opposite page."""
    facing = generate_page(f"facing {dice.randrange(12)}", "simple").image
    opening = (
        Image.fromarray(facing).resize(image.size).crop((0, 0, image.width * 3 // 2, image.height))
    )
    opening.paste(image, (image.width // 2, 0))
    return opening


def _watermarked(dice: Dice, image: Image.Image) -> Image.Image:
    draw, font = ImageDraw.Draw(image), ImageFont.load_default(image.width // 5)
    for row in range(4):
        centre = image.width / 2, image.height * (row + dice.uniform(0.4, 0.6)) / 4
        draw.text(centre, "SAMPLE", 60, font, "mm", stroke_width=8, stroke_fill=_paper(image))
    return image


def _creased(dice: Dice, image: Image.Image) -> Image.Image:
    """Folded in three, and worn white along the folds."""
    for third in (1, 2):
        y = image.height * (third / 3 + dice.uniform(-0.02, 0.02))
        ImageDraw.Draw(image).line((0, y, image.width, y), _paper(image), 24)
    return image


def _place(dice: Dice, image: Image.Image, share: float) -> tuple[int, int, int]:
    """The left, top and side of a square within the page."""
    side = round(image.width * share * dice.uniform(0.85, 1.15))
    left, top = (round((length - side) * dice.uniform(0.15, 0.85)) for length in image.size)
    return left, top, side


def _stamp(dice: Dice, image: Image.Image) -> Image.Image:
    left, top, side = _place(dice, image, 0.35)
    centre = left + side / 2, top + side / 2
    draw = ImageDraw.Draw(image)
    draw.regular_polygon((centre, side // 2), 8, dice.randrange(45), outline=70, width=side // 16)
    draw.text(centre, "ARCHIVE", 70, ImageFont.load_default(side // 6), "mm", stroke_width=1)
    return image


def _picture(dice: Dice, image: Image.Image) -> Image.Image:
    left, top, side = _place(dice, image, 0.5)
    x, y = dice.uniform(-1.2, -0.6), dice.uniform(-0.3, 0.2)
    fractal = Image.effect_mandelbrot((side, side), (x - 0.5, y - 0.5, x + 0.5, y + 0.5), 24)
    image.paste(fractal, (left, top))
    return image


def _crossed_out(dice: Dice, image: Image.Image) -> Image.Image:
    left, top, side = _place(dice, image, 0.6)
    for start, end in ((top, top + side), (top + side, top)):
        ImageDraw.Draw(image).line((left, start, left + side, end), 40, 6)
    return image


def _barcode(dice: Dice, image: Image.Image) -> Image.Image:
    left, top, side = _place(dice, image, 0.3)
    draw = ImageDraw.Draw(image)
    draw.rectangle((left - 8, top - 8, left + side + 8, top + side // 2 + 8), 250)
    for x in range(left, left + side, 9):
        draw.line((x, top, x, top + side // 2), 10, dice.randint(2, 7))
    return image


def _music(dice: Dice, image: Image.Image) -> Image.Image:
    left, top, side = _place(dice, image, 0.7)
    draw = ImageDraw.Draw(image)
    draw.rectangle((left, top, left + side, top + 150), _paper(image))
    for stave in (top + 15, top + 90):
        for y in range(stave, stave + 45, 9):
            draw.line((left, y, left + side, y), 40)
        for x in range(left + 10, left + side - 10, 22):
            y = stave + dice.randrange(36)
            draw.ellipse((x, y - 4, x + 10, y + 4), 30)
            draw.line((x + 10, y, x + 10, y - 24), 30)
    return image


def _punched(dice: Dice, image: Image.Image) -> Image.Image:
    x = image.width * dice.uniform(0.04, 0.07)
    for share in (0.2, 0.4, 0.6, 0.8):
        ImageDraw.Draw(image).circle((x, image.height * share), image.width / 40, 15)
    return image


def _water_stain(dice: Dice, image: Image.Image) -> Image.Image:
    left, top, side = _place(dice, image, 0.6)
    stain = Image.new("L", image.size, 255)
    ImageDraw.Draw(stain).ellipse((left, top, left + side, top + side), 160)
    return ImageChops.multiply(image, stain.filter(ImageFilter.BoxBlur(6)))


def _red_seal(dice: Dice, image: Image.Image) -> Image.Image:
    """Solid and translucent, so that in grey it is only a shade."""
    left, top, side = _place(dice, image, 0.3)
    seal = Image.new("RGB", image.size, "white")
    ImageDraw.Draw(seal).ellipse((left, top, left + side, top + side), (255, 130, 130))
    return ImageChops.multiply(image.convert("RGB"), seal)


def _torn(dice: Dice, image: Image.Image) -> Image.Image:
    x, y = (length * dice.uniform(0.25, 0.45) for length in image.size)
    ImageDraw.Draw(image).polygon(((0, 0), (x, 0), (x * 0.4, y * 0.7), (0, y)), 20)
    return ImageOps.mirror(image) if dice.chance(0.5) else image


STYLES: dict[str, Change] = {
    "taped": _taped,
    "tilted": _tilted,
    "thin paper": _on_thin_paper,
    "gridded": _gridded,
    "speckled": _speckled,
    "blurred": _blurred,
    "facing page": _beside_facing_page,
    "watermarked": _watermarked,
    "creased": _creased,
}
MARKS: dict[str, Change] = {
    "stamp": _stamp,
    "picture": _picture,
    "crossed out": _crossed_out,
    "barcode": _barcode,
    "music": _music,
    "punched": _punched,
    "water stain": _water_stain,
    "red seal": _red_seal,
    "torn": _torn,
}

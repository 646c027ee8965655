"""One generated page from a seed."""

from dataclasses import dataclass

from recto_train.layout.pages import furniture
from recto_train.layout.pages.basics import Box, Dice, Pixels
from recto_train.layout.pages.scan import HELD_OUT_STYLES, TRAINING_STYLES, scan
from recto_train.layout.pages.sheet import Region, Sheet
from recto_train.layout.pages.simple import set_simple
from recto_train.layout.pages.wrapped import TOUCHED_EDGES, WrappedPage, label_of

_OPPOSITE = {"top": "bottom", "bottom": "top"}


@dataclass(frozen=True)
class Page:
    image: Pixels
    label: str
    flipped_label: str  # of the page turned top to bottom
    regions: Pixels  # a Region for each point of the image, at a resolution of its own
    traits: frozenset[str]


def generate_page(seed: str, label: str, held_out: bool = False) -> Page:
    """With `held_out`, in fonts and scanning styles that training never sees."""
    dice = Dice(seed)
    sheet = Sheet(dice, held_out)
    frame = _text_area(sheet)
    lines = dice.scale(14, 85) if label == "simple" else dice.triangular(26, 100, 60)
    pitch = max(7.0, frame.height / lines)
    _set_margins(sheet, frame, pitch, label)
    if dice.chance(0.07):
        frame = _end_early(sheet, frame)
    sheet.mark(frame, Region.SEPARATOR)
    flipped_label = _set_text(sheet, frame, pitch, label)
    if dice.chance(0.14):
        furniture.stamp(sheet)
    styles = HELD_OUT_STYLES if held_out else TRAINING_STYLES
    style = dice.choices(list(styles), list(styles.values()))[0]
    image, regions = scan(dice, sheet.ink, sheet.regions, style)
    return Page(image, label, flipped_label, regions, frozenset(sheet.traits))


def _text_area(sheet: Sheet) -> Box:
    widest = sheet.dice.choice((0.04, 0.08, 0.14, 0.2, 0.22, 0.26))
    left, top, right, bottom = (sheet.dice.uniform(widest / 6, widest) for _ in range(4))
    return sheet.box.part(left, 0.8 * top, 1 - right, 1 - bottom)


def _set_margins(sheet: Sheet, frame: Box, pitch: float, label: str) -> None:
    dice = sheet.dice
    furniture.running_lines(sheet, frame, pitch)
    gap, width = min(pitch, 14) * dice.scale(0.3, 1.5), frame.width * dice.uniform(0.07, 0.2)
    margins = (
        frame._replace(left=max(4, frame.left - gap - width), right=frame.left - gap),
        frame._replace(
            left=frame.right + gap, right=min(sheet.box.right - 4, frame.right + gap + width)
        ),
    )
    for margin in margins:
        if dice.chance(0.3):
            share = dice.uniform(0.05, 0.6 if label in ("simple", "Y") else 0.35)
            furniture.notes(sheet, margin, max(6, min(pitch, 18) * dice.uniform(0.65, 1.1)), share)
    for margin in (
        frame._replace(top=0, bottom=frame.top),
        frame._replace(top=frame.bottom, bottom=sheet.box.bottom),
    ):
        if dice.chance(0.14 if label == "simple" else 0.05):
            furniture.scribbles(sheet, margin)
    if dice.chance(0.07):
        sheet.outline(frame.grown(gap / 2 + 2, gap / 2 + 2))


def _end_early(sheet: Sheet, frame: Box) -> Box:
    """The last page of a book or a chapter, perhaps with the printer's device below."""
    end = sheet.dice.uniform(0.55, 0.8)
    if sheet.dice.chance(0.6):
        furniture.picture(sheet, frame.part(0.32, end + 0.04, 0.68, 1))
    return frame.part(0, 0, 1, end)


def _set_text(sheet: Sheet, frame: Box, pitch: float, label: str) -> str:
    """Returns the class of the page turned top to bottom."""
    if label == "simple":
        set_simple(sheet, frame, pitch)
        return label
    page = WrappedPage(sheet, pitch)
    if label == "Y" and sheet.dice.chance(0.8):
        page.set_branching(frame)
        return label
    edges = (
        {"bottom", sheet.dice.choice(("left", "right"))} if label == "Y" else TOUCHED_EDGES[label]
    )
    page.set_one_inset(frame, edges)
    return label_of({_OPPOSITE.get(edge, edge) for edge in edges})

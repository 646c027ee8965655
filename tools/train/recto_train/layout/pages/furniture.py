"""What a page holds besides its text, none of which changes its class."""

import dataclasses
import functools
from collections.abc import Sequence

import cv2
import numpy as np

from recto_train.layout.pages.basics import Box, Dice, Pixels
from recto_train.layout.pages.sheet import Region, Setting, Sheet

_TEXTURE_SIDE = 384
_TEXTURES = 160


@functools.cache
def _texture(number: int) -> Pixels:
    """A woodcut, a tonal plate, a diagram or fine scrollwork."""
    dice = Dice(f"texture {number}")
    side = _TEXTURE_SIDE
    shapes = dice.field(side, side, dice.scale(25, 110))
    if number % 4 == 0:
        tone = 140 + 60 * shapes + dice.uniform(0, 30) * dice.field(side, side, 7)
        return np.asarray(tone.clip(0, 255), np.uint8)
    if number % 8 == 1:
        diagram = np.zeros((side, side), np.uint8)
        for _ in range(12):
            a, b = ((dice.randrange(side), dice.randrange(side)) for _ in range(2))
            cv2.line(diagram, a, b, (255,), 2)
            cv2.circle(diagram, a, dice.randint(8, 90), (255,), dice.choice((2, 2, 2, -1)))
        return diagram
    if number % 4 == 2:
        scrolls = np.sin(dice.uniform(2, 6) * dice.field(side, side, dice.scale(8, 28)))
        half = np.asarray(255 * (scrolls > dice.uniform(-0.6, 0.6)), np.uint8)[:, : side // 2]
        return np.hstack([half, half[:, ::-1]])
    y, x = np.indices((side, side))
    bend = 25 * dice.field(side, side, 70)
    hatching = np.sin(dice.uniform(0.6, 1.3) * (x * dice.uniform(-1, 1) + y * 0.7 + bend)) > 0
    outlines = np.abs(dice.field(side, side, dice.scale(7, 30))) < dice.uniform(0.12, 0.5)
    return np.asarray(255 * (outlines | (hatching & (shapes > 0)) | (shapes > 1.6)), np.uint8)


def _engrave(sheet: Sheet, box: Box) -> None:
    dice = sheet.dice
    width, height, zoom = max(1, round(box.width)), max(1, round(box.height)), dice.scale(0.5, 1.6)
    move = np.array([[zoom, 0, dice.uniform(-300, 300)], [0, zoom, dice.uniform(-300, 300)]])
    texture = _texture(dice.randrange(_TEXTURES))
    cut = cv2.warpAffine(texture, move, (width, height), borderMode=cv2.BORDER_REFLECT)
    sheet.paste(cv2.convertScaleAbs(cut, alpha=dice.uniform(0.5, 1)), box.left, box.top)


def picture(sheet: Sheet, box: Box) -> None:
    dice = sheet.dice
    _engrave(sheet, box)
    if dice.chance(0.7):
        sheet.outline(box)
    sheet.mark(box, Region.ORNAMENT)
    if box.width * box.height > 0.04 * sheet.ink.size:
        sheet.traits.add("picture")


def initials(
    sheet: Sheet, box: Box, pitch: float, right_to_left: bool, taken: Sequence[Box] = ()
) -> list[Box]:
    """Sets large first letters into a block's edge. Returns the room that text must leave them."""
    dice = sheet.dice
    rooms: list[Box] = []
    for _ in range(dice.choice((1, 1, 2, 3))):
        side = min(pitch * dice.choice((2, 2, 3, 4, 6)), 0.4 * box.width, 0.6 * box.height)
        top = box.top + (0 if dice.chance(0.3) else dice.random() * (box.height - side))
        left = box.right - side if right_to_left else box.left
        letter = Box(left, top, left + side, top + side)
        if any(letter.overlaps(other) for other in (*taken, *rooms)):
            continue
        if dice.chance(0.45):
            picture(sheet, letter)
        elif dice.chance(0.9):
            sheet.flow(sheet.hand(side * 1.5), letter, Region.ORNAMENT, Setting())
        rooms.append(letter.grown(0.3 * pitch, 0))
    return rooms


def heading(sheet: Sheet, box: Box, region: Region = Region.TEXT) -> None:
    sheet.mark(box, region)
    spare = sheet.dice.uniform(0, 0.35)
    sheet.flow(sheet.hand(box.height), box.part(spare, 0, 1 - spare, 1), region, Setting("centred"))


def running_lines(sheet: Sheet, frame: Box, pitch: float) -> None:
    """The running head, the folio number and the catchword."""
    dice = sheet.dice
    size = min(pitch * dice.scale(1, 2.4), 34)
    bottom = frame.top - size * dice.uniform(0.1, 1)
    head = Box(frame.left, bottom - size, frame.right, bottom)
    if dice.chance(0.55):
        heading(sheet, head.part(0.12, 0, 0.88, 1), Region.ASIDE)
        if dice.chance(0.15):
            sheet.rule(Box(frame.left, bottom, frame.right, bottom + 1))
    foot = Box(frame.left, frame.bottom + 0.2 * pitch, frame.right, frame.bottom + 1.2 * pitch)
    for line in (head, foot):
        if dice.chance(0.45):
            start = dice.choice((0, 0.46, 0.92))
            word = line.part(start, 0, start + 0.08, 1)
            sheet.flow(sheet.hand(line.height), word, Region.ASIDE, Setting())


def notes(sheet: Sheet, margin: Box, pitch: float, share: float) -> None:
    """Detached notes that cover about `share` of a side margin."""
    if margin.width < 14:
        return
    dice, hand = sheet.dice, sheet.hand(pitch)
    setting = Setting(dice.choice(("justified", "ragged", "verse", "centred")))
    longest = dice.choice((2, 3, 6, 14)) if share < 0.4 else dice.choice((8, 25))
    top = margin.top
    while top < margin.bottom - pitch:
        note = margin._replace(
            top=top, bottom=min(margin.bottom, top + pitch * dice.randint(1, longest))
        )
        top = note.bottom + pitch * dice.uniform(0.6, 2)
        if not dice.chance(share):
            continue
        sheet.traits.add("notes")
        if sheet.handwritten and dice.chance(0.2):
            sheet.slanted(hand, note, Region.ASIDE, dice.uniform(-90, 90))
        else:
            sheet.flow(hand, note, Region.ASIDE, setting)


def scribbles(sheet: Sheet, margin: Box) -> None:
    """A reader's few loose lines above or below the text."""
    dice = sheet.dice
    pitch = dice.scale(10, 26)
    if margin.height < 1.5 * pitch:
        return
    start = dice.uniform(0, 0.6)
    area = margin.part(start, 0.25, min(1, start + dice.uniform(0.25, 0.9)), 0.75)
    hand = sheet.hand(pitch)
    faint = dataclasses.replace(hand, strip=hand.strip // dice.randint(1, 3))
    sheet.flow(faint, area, Region.ASIDE, Setting("verse", 0.4, 0.3))


def table(sheet: Sheet, box: Box, pitch: float) -> None:
    dice = sheet.dice
    columns, rows = dice.randint(3, 8), max(1, round(box.height / pitch / dice.uniform(1.1, 2.5)))
    hand, ruled = sheet.hand(pitch), dice.chance(0.7)
    for column in range(columns):
        cells = box.part(column / columns, 0, (column + 1) / columns, 1)
        spaced = dataclasses.replace(hand, pitch=box.height / rows)
        sheet.flow(spaced, cells.part(0.12, 0, 0.88, 1), Region.TEXT, Setting("verse"))
        if ruled:
            sheet.outline(cells)
    for row in range(rows if ruled and dice.chance(0.6) else 0):
        sheet.outline(box.part(0, row / rows, 1, (row + 1) / rows))
    sheet.traits.add("table")


def border(sheet: Sheet, frame: Box) -> Box:
    """Draws a woodcut or a row of type ornaments around a frame. Returns the room inside."""
    dice = sheet.dice
    thickness = max(8, min(frame.width, frame.height) * dice.scale(0.025, 0.17))
    inside = frame.grown(-thickness, -thickness * dice.uniform(1, 1.4))
    if dice.chance(0.65):
        _engrave(sheet, frame)
    else:
        side = round(min(thickness, dice.uniform(10, 40)))
        quarter = cv2.resize(_texture(dice.randrange(_TEXTURES))[:30, :30], (side // 2, side // 2))
        flower = np.pad(np.pad(quarter, (0, side // 2), "symmetric"), (0, dice.randint(0, 4)))
        area = sheet.ink[frame.slices()]
        area[:] = np.pad(flower, [(0, size) for size in area.shape], "wrap")[
            : len(area), : area.shape[1]
        ]
    sheet.mark(frame, Region.ORNAMENT)
    sheet.ink[inside.slices()] = 0
    if dice.chance(0.7):
        sheet.outline(frame)
        sheet.outline(inside)
    sheet.mark(inside, Region.SEPARATOR)
    sheet.traits.add("border")
    padding = min(frame.width, frame.height) * dice.uniform(0.01, 0.05)
    return inside.grown(-padding, -padding)


def stamp(sheet: Sheet) -> None:
    """An owner's stamp, round or square, anywhere on the leaf."""
    dice = sheet.dice
    width = round(sheet.box.width * dice.scale(0.1, 0.45))
    height = round(width * dice.choice((1, 1, dice.uniform(0.4, 1))))
    mark = np.zeros((height, width), np.uint8)
    shade, is_round = dice.randint(110, 255), dice.chance(0.65)
    for inset in (0.04, dice.uniform(0.1, 0.22))[: dice.randint(1, 2)]:
        stroke = -1 if dice.chance(0.15) else max(2, round(width * dice.scale(0.012, 0.07)))
        x, y = round(width * inset), round(height * inset)
        if is_round:
            centre = width // 2, height // 2
            cv2.ellipse(mark, centre, (centre[0] - x, centre[1] - y), 0, 0, 360, (shade,), stroke)
        else:
            cv2.rectangle(mark, (x, y), (width - x, height - y), (shade,), stroke)
    left = dice.random() * (sheet.box.width - width)
    top = dice.random() * (sheet.box.height - height)
    sheet.paste(mark, left, top)
    if dice.chance(0.7):
        legend = Box(left, top, left + width, top + height).part(0.22, 0.35, 0.78, 0.65)
        sheet.slanted(
            sheet.hand(height * dice.uniform(0.12, 0.3)), legend, Region.ORNAMENT, dice.gauss(0, 12)
        )
    sheet.traits.add("stamp")

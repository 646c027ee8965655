"""Pages with no inset: columns, stacked blocks, titles, plates and blank leaves."""

import itertools

from recto_train.layout.pages import furniture
from recto_train.layout.pages.basics import Box
from recto_train.layout.pages.sheet import Region, Setting, Sheet


def set_simple(sheet: Sheet, frame: Box, pitch: float) -> None:
    dice = sheet.dice
    kinds = {"columns": 42, "stack": 32, "title": 14, "flanked": 5, "spread": 5, "blank": 2}
    kind = dice.choices(list(kinds), list(kinds.values()))[0]
    if dice.chance(0.45 if kind == "title" else 0.04):
        frame = furniture.border(sheet, frame)
    if kind == "columns":
        set_columns(sheet, frame, pitch, dice.choices((1, 2, 3, 4), (10, 11, 2, 0.5))[0])
    elif kind == "stack":
        _set_stack(sheet, frame, pitch)
    elif kind == "title":
        _set_title(sheet, frame)
    elif kind == "flanked":
        _set_flanked(sheet, frame)
    elif kind == "spread":
        count, half = dice.randint(1, 2), dice.uniform(0.38, 0.46)
        for page in (frame.part(0, 0, half, 1), frame.part(1 - half, 0, 1, 1)):
            set_columns(sheet, page, pitch, count)
        if dice.chance(0.7):
            sheet.rule(frame.part(0.497, -0.1, 0.503, 1.1))
    else:
        sheet.mark(frame, Region.MARGIN)


def set_columns(sheet: Sheet, box: Box, pitch: float, count: int) -> None:
    dice = sheet.dice
    pitch = min(pitch, box.width / count / 9)
    unequal = count > 1 and dice.chance(0.3)  # a text beside its translation or commentary
    widths = [dice.scale(1, 3) if unequal else 1 for _ in range(count)]
    edges = [0, *itertools.accumulate(width / sum(widths) for width in widths)]
    gutter = min(pitch * dice.scale(0.7, 3), 0.2 * box.width / count)
    hand, ruled = sheet.hand(pitch), dice.chance(0.12)
    setting = Setting(
        dice.choices(("justified", "ragged", "verse"), (7, 1.5, 1.5))[0],
        paragraph_rate=dice.scale(0.01, 0.3),
        skip_rate=dice.choice((0, 0, 0.4, 1)),
        indent=dice.choice((0, 1, 2)),
    )
    for index, (start, end) in enumerate(itertools.pairwise(edges)):
        column = box.grown(gutter / 2, 0).part(start, 0, end, 1).grown(-gutter / 2, 0)
        if ruled and index > 0:
            x = column.left - gutter / 2
            sheet.rule(Box(x, box.top, x + 1, box.bottom))
        if unequal:
            hand = sheet.hand(pitch * dice.scale(0.85, 1.7))
        if count > 1 and dice.chance(0.12):
            short = column.part(0, 0, 1, dice.uniform(0.3, 0.95))
            sheet.mark(column._replace(top=short.bottom), Region.MARGIN)
            column = short
        rooms = _interruptions(sheet, column, hand.pitch, hand.right_to_left)
        sheet.flow(hand, column, Region.TEXT, setting, rooms)
    if count > 1:
        sheet.traits.add("columns")


def _interruptions(sheet: Sheet, column: Box, pitch: float, right_to_left: bool) -> list[Box]:
    """Initials, headings, quotations and pictures within a column."""
    dice = sheet.dice
    if column.height < 12 * pitch:
        return []
    rooms = furniture.initials(sheet, column, pitch, right_to_left) if dice.chance(0.25) else []
    slots = dice.choices((0, 1, 2, 3), (12, 4, 2, 1))[0]
    for slot in range(slots):
        top = (slot + dice.uniform(0, 0.5)) / slots
        band = column.part(0, top, 1, top + dice.uniform(0.2, 0.45) / slots)
        kind = dice.choices(("heading", "quotation", "picture"), (5, 2, 3))[0]
        if kind == "heading":
            band = band._replace(bottom=band.top + pitch * dice.uniform(1, 2.5))
            furniture.heading(sheet, band)
        elif kind == "quotation":
            sheet.mark(band, Region.TEXT)
            indent = dice.uniform(0, 0.15)
            setting = Setting(dice.choice(("justified", "verse", "centred")))
            hand = sheet.hand(pitch * dice.scale(0.8, 1.6))
            sheet.flow(hand, band.part(indent, 0, 1 - indent, 1), Region.TEXT, setting)
        else:
            left, right = dice.choice(((0, 1), (0, 1), (0, 0.45), (0.55, 1), (0.3, 0.7)))
            band = band.part(left, 0, right, 1)
            furniture.picture(sheet, band)
        rooms.append(band.grown(0.6 * pitch, pitch * dice.uniform(0.3, 1)))
    return rooms


def _set_stack(sheet: Sheet, frame: Box, pitch: float) -> None:
    dice = sheet.dice
    heights = [dice.scale(1, 5) for _ in range(dice.choice((1, 2, 2, 2, 3, 3, 4)))]
    edges = [0, *itertools.accumulate(height / sum(heights) for height in heights)]
    gap = min(pitch * dice.scale(1, 3), 0.04 * frame.height)
    for start, end in itertools.pairwise(edges):
        band = frame.part(0, start, 1, end).grown(0, -gap / 2)
        size = pitch * dice.scale(0.85, 1.6)
        if start > 0 and dice.chance(0.2):
            sheet.rule(Box(band.left, band.top - gap / 2, band.right, band.top - gap / 2 + 1))
        if band.height > 6 * size and dice.chance(0.25):
            furniture.heading(sheet, band._replace(bottom=band.top + 2 * size))
            band = band._replace(top=band.top + 2.5 * size)
        kind = dice.choices(("columns", "picture", "table", "shaped"), (13, 3.5, 1.5, 2))[0]
        if kind == "columns":
            set_columns(sheet, band, size, dice.choices((1, 2, 3), (5, 4, 0.7))[0])
        elif kind == "picture" and band.height > 0.2 * band.width and dice.chance(0.25):
            inside = furniture.border(sheet, band)
            furniture.heading(sheet, inside.grown(0, (min(inside.height, 120) - inside.height) / 2))
        elif kind == "picture":
            spare = dice.choice((0, dice.uniform(0, 0.3)))
            sheet.mark(band, Region.MARGIN)
            furniture.picture(sheet, band.part(spare, 0, 1 - spare, 1))
        elif kind == "table":
            furniture.table(sheet, band, size)
        else:
            setting = Setting(dice.choice(("centred", "tapering")))
            sheet.flow(sheet.hand(size), band, Region.TEXT, setting)


def _set_flanked(sheet: Sheet, frame: Box) -> None:
    """A text with commentary down one side or both, which never turns a corner."""
    dice = sheet.dice
    pitch = max(7, frame.height / dice.uniform(45, 90))
    left, right = dice.choice(((1, 1), (1, 1), (1, 0), (0, 1)))
    width, gap = dice.uniform(0.15, 0.3), pitch * dice.scale(0.7, 2.5) / frame.width
    text = frame.part(left * (width + gap), 0, 1 - right * (width + gap), 1)
    setting = Setting(dice.choice(("justified", "justified", "ragged")), dice.scale(0.01, 0.2))
    sheet.flow(sheet.hand(pitch * dice.scale(1.2, 2.2)), text, Region.TEXT, setting)
    hand, setting = sheet.hand(pitch), Setting("justified", dice.scale(0.02, 0.2), dice.random())
    for side in [frame.part(0, 0, width, 1)] * left + [frame.part(1 - width, 0, 1, 1)] * right:
        sheet.flow(hand, side, Region.TEXT, setting)
    sheet.traits.add("columns")


def _set_title(sheet: Sheet, frame: Box) -> None:
    dice = sheet.dice
    sheet.mark(frame, Region.MARGIN)
    spacing = dice.scale(0.005, 0.07) * frame.height
    top, end = frame.top, frame.top + frame.height * dice.choice((1, 1, 1, 0.5, 0.25))
    while (height := frame.height * dice.scale(0.025, 0.25)) < end - top or top == frame.top:
        band = frame._replace(top=top, bottom=top + height)
        if height < 0.12 * frame.height and dice.chance(0.75):
            furniture.heading(sheet, band)
        elif dice.chance(0.3):
            furniture.picture(sheet, band.part(0.3, 0, 0.7, 1))
        else:
            setting = Setting(dice.choice(("centred", "tapering", "justified")))
            sheet.flow(sheet.hand(dice.scale(12, 30)), band, Region.TEXT, setting)
        top += height + spacing * dice.scale(0.5, 2)

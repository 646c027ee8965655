"""Pages on which one text goes around another."""

from dataclasses import dataclass

from recto_train.layout.pages import furniture
from recto_train.layout.pages.basics import Box
from recto_train.layout.pages.sheet import Region, Setting, Sheet
from recto_train.layout.pages.simple import set_columns

# The edges of the text area that a page's one inset touches.
TOUCHED_EDGES = {
    "C": {"right"},
    "C-mirror": {"left"},
    "L": {"top", "right"},
    "L-mirror": {"top", "left"},
    "U": {"top"},
    "U-inverted": {"bottom"},
    "O": set[str](),
}


def label_of(edges: set[str]) -> str:
    return next((label for label, touched in TOUCHED_EDGES.items() if touched == edges), "Y")


@dataclass(frozen=True)
class Measures:
    """The line pitches of the two texts, and the white between them."""

    outer: float
    inner: float
    gap_x: float
    gap_y: float


class WrappedPage:
    def __init__(self, sheet: Sheet, pitch: float) -> None:
        self.sheet = sheet
        self.dice = dice = sheet.dice
        ratio = dice.choices((dice.scale(1.15, 2.1), 1, dice.uniform(0.6, 0.85)), (72, 16, 12))[0]
        outer = pitch / min(ratio, 1)
        # Where the two texts look alike, only white can tell them apart.
        least_x, least_y = (0.5, 0.15) if abs(ratio - 1) > 0.28 else (0.85, 0.7)
        gap_x = pitch * dice.scale(least_x, 3.2)
        gap_y = max(pitch * least_y, gap_x * dice.uniform(0.3, 1.1))
        if sheet.handwritten and ratio > 1.4 and dice.chance(0.4):
            gap_x, gap_y = gap_x * dice.uniform(0.3, 1), gap_y * dice.random()  # a crowded gloss
        elif dice.chance(0.1):
            gap_x = gap_y = max(gap_x, sheet.box.width * dice.uniform(0.025, 0.06))
        self.measures = Measures(outer, outer * ratio, gap_x, gap_y)
        self._boxed = dice.chance(0.08)

    def set_one_inset(self, frame: Box, edges: set[str]) -> None:
        glossed = self.sheet.handwritten and self.dice.chance(0.55)
        inset = self._place(frame, edges, large=glossed or self.dice.chance(0.15))
        room = self._set_inset(inset)
        if glossed:
            self._set_glosses(frame, room)
        else:
            self._set_wrap(frame, [room, *self._set_headings(frame, room)])

    def _set_headings(self, frame: Box, room: Box) -> list[Box]:
        """A heading within the wrapping text, well clear of the inset and of the frame."""
        pitch = self.measures.outer
        top, bottom = room.bottom + 4 * pitch, frame.bottom - 6 * pitch
        if top > bottom or self.dice.chance(0.8):
            return []
        top = self.dice.uniform(top, bottom)
        line = frame._replace(top=top, bottom=top + pitch * self.dice.uniform(1.2, 2.5))
        furniture.heading(self.sheet, line)
        return [line.grown(0, 0.3 * pitch)]

    def set_branching(self, frame: Box) -> None:
        """Any of the arrangements of class Y but the inset in a bottom corner."""
        kinds = (self._set_two_commentaries, self._set_two_insets, self._set_tiers, self._set_step)
        self.dice.choices(kinds, (52, 30, 13, 5))[0](frame)

    def _place(self, frame: Box, edges: set[str], large: bool = False) -> Box:
        m = self.measures
        side = max(0.11, (m.gap_x + 3.5 * m.outer) / frame.width)
        band = (m.gap_y + 2.2 * m.outer) / frame.height
        width = (0.5, 0.85) if large else (0.27, 0.75)
        height = (0.5, 0.9) if large else (max(0.08, 3 * m.inner / frame.height), 0.85)
        left, right = self._span("left" in edges, "right" in edges, width, side, 0.5)
        top, bottom = self._span("top" in edges, "bottom" in edges, height, band, 1)
        return frame.part(left, top, right, bottom)

    def _span(
        self, at_start: bool, at_end: bool, lengths: tuple[float, float], wrap: float, play: float
    ) -> tuple[float, float]:
        """An inset's extent along one axis, leaving at least `wrap` on each side that is free."""
        wrap = min(wrap, 0.35)
        most = 1 - wrap * (2 - at_start - at_end)
        length = self.dice.uniform(min(lengths[0], most), min(lengths[1], most))
        if at_start or at_end:
            return (0, length) if at_start else (1 - length, 1)
        start = wrap + (most - length) * (0.5 + play * self.dice.uniform(-0.5, 0.5))
        return start, start + length

    def _set_inset(self, inset: Box, plain: bool = False) -> Box:
        """Returns the room that other text must leave it."""
        sheet, dice, m = self.sheet, self.dice, self.measures
        hand, text = sheet.hand(m.inner), inset
        tall = not plain and inset.height > 9 * m.inner
        if tall and dice.chance(0.18):
            opening = inset._replace(bottom=inset.top + m.inner * dice.uniform(1, 4))
            (furniture.picture if dice.chance(0.3) else furniture.heading)(sheet, opening)
            sheet.mark(opening, Region.INSET)
            text = inset._replace(top=opening.bottom)
        rooms = []
        if tall and dice.chance(0.22):
            rooms = furniture.initials(sheet, text, m.inner, hand.right_to_left)
        verse = 0 if plain else 4 if sheet.script in ("latin", "greek") else 1
        align = dice.choices(("justified", "ragged", "verse", "centred"), (6, 1, verse, verse / 8))
        sheet.flow(hand, text, Region.INSET, Setting(align[0], dice.scale(0.01, 0.2), 0.1), rooms)
        if self._boxed and not plain:
            sheet.outline(inset.grown(m.gap_x / 2, m.gap_y / 2))
        return inset.grown(m.gap_x, m.gap_y)

    def _set_wrap(self, box: Box, rooms: list[Box]) -> None:
        sheet, dice, pitch = self.sheet, self.dice, self.measures.outer
        hand = sheet.hand(pitch)
        if dice.chance(0.2):
            rooms = rooms + furniture.initials(sheet, box, 0.8 * pitch, hand.right_to_left, rooms)
        setting = Setting(
            "ragged" if dice.chance(0.12) else "justified",
            paragraph_rate=dice.scale(0.005, 0.2),
            skip_rate=dice.choice((0, 0, 0, 0.3)),
        )
        sheet.flow(hand, box, Region.TEXT, setting, rooms)

    def _set_glosses(self, frame: Box, room: Box) -> None:
        """A scribe's commentary, in patches that may leave gaps or run at an angle."""
        sheet, dice, pitch = self.sheet, self.dice, self.measures.outer
        hand = sheet.hand(pitch)
        slant = dice.chance(0.8 if sheet.script == "arabic" else 0.15)
        top, bottom = max(frame.top, room.top), min(frame.bottom, room.bottom)
        for band in (frame._replace(bottom=top), frame._replace(top=bottom)):
            if band.height < pitch:
                continue
            if slant and dice.chance(0.35):
                sheet.slanted(hand, band, Region.TEXT, dice.uniform(-50, 50))
            else:
                sheet.flow(hand, band, Region.TEXT, Setting("ragged", 0.1))
        for left, right in ((frame.left, room.left), (room.right, frame.right)):
            patches = dice.randint(2, 5) if right - left > pitch else 0
            for index in range(patches):
                side = Box(left, top, right, bottom)
                patch = side.part(0, index / patches, 1, (index + 1) / patches)
                sheet.mark(patch, Region.TEXT)
                if dice.chance(0.45) and (index > 0 or top == frame.top):
                    patch = patch.part(0, dice.uniform(0.05, 0.5), 1, 1)
                if slant and dice.chance(0.85):
                    narrowed = patch.part(dice.uniform(0, 0.15), 0, dice.uniform(0.85, 1), 1)
                    angle = dice.choice((90, dice.uniform(-75, 75), dice.uniform(-75, 75)))
                    sheet.slanted(hand, narrowed, Region.TEXT, angle)
                else:
                    sheet.flow(hand, patch, Region.TEXT, Setting("ragged", 0.1))

    def _set_two_commentaries(self, frame: Box) -> None:
        """As in the Talmud and in glossed law books."""
        sheet, dice, m = self.sheet, self.dice, self.measures
        if dice.chance(0.45):
            frame = self._set_outer_columns(frame)
        edges = dice.choices((set(), {"top"}, {"bottom"}), (7, 1.5, 1.5))[0]
        inset = self._place(frame, edges)
        if not edges and dice.chance(0.6):
            inset = inset._replace(top=frame.top + m.gap_y + m.outer * dice.uniform(3, 6))
        middle = inset.left + inset.width * dice.choice((0.5, dice.uniform(0.25, 0.75)))
        gutter = max(m.gap_x, 0.9 * m.outer) / 2
        halves = [frame._replace(right=middle - gutter), frame._replace(left=middle + gutter)]
        dice.shuffle(halves)
        rooms = [inset.grown(m.gap_x, m.gap_y)]
        if edges != {"top"} and inset.height > 12 * m.inner and dice.chance(0.45):
            # The main text spreads into the place of a commentary that has ended.
            wide = inset.part(0, dice.uniform(0.35, 0.85), 1, 1)
            inset = inset._replace(bottom=wide.top)
            for half in halves[: dice.choice((1, 1, 2))]:
                wide = wide._replace(
                    left=min(wide.left, half.left), right=max(wide.right, half.right)
                )
            rooms.append(self._set_inset(wide, plain=True))
        if len(rooms) == 1 and inset.width > 0.45 * frame.width and dice.chance(0.4):
            self._set_inset(inset._replace(right=middle - gutter))
            self._set_inset(inset._replace(left=middle + gutter))
        else:
            self._set_inset(inset, plain=len(rooms) > 1)
        if not edges and dice.chance(0.4):
            # One commentary ends, and the other takes the whole width.
            end = dice.uniform(rooms[0].bottom, max(rooms[0].bottom, frame.bottom - 3 * m.outer))
            shorter = halves[0]._replace(bottom=min(end, frame.bottom))
            self._set_wrap(shorter, rooms)
            self._set_wrap(frame, [*rooms, shorter.grown(2 * gutter, max(m.gap_y, m.outer))])
        else:
            for half in halves:
                self._set_wrap(half, rooms)
        sheet.traits.add("columns")

    def _set_outer_columns(self, frame: Box) -> Box:
        """Narrow columns of references and a foot of variants. Returns the room between them."""
        sheet, dice, m = self.sheet, self.dice, self.measures
        small = max(5.5, m.outer * dice.uniform(0.6, 0.9))
        left, right = (dice.uniform(0.08, 0.16) if dice.chance(0.85) else 0 for _ in range(2))
        foot = dice.choice((0, dice.uniform(0.03, 0.12)))
        for column in (frame.part(0, 0, left, 1 - foot), frame.part(1 - right, 0, 1, 1 - foot)):
            sheet.mark(column, Region.MARGIN)
            furniture.notes(sheet, column, small, dice.uniform(0.5, 1.2))
        if foot:
            sheet.flow(sheet.hand(small), frame.part(0, 1 - foot, 1, 1), Region.ASIDE, Setting())
        inside = frame.part(left, 0, 1 - right, 1 - foot).grown(-min(m.gap_x, m.outer), 0)
        return inside._replace(bottom=inside.bottom - small)

    def _set_two_insets(self, frame: Box) -> None:
        dice, m = self.dice, self.measures
        side = dice.choice(({"left"}, {"right"}, {"left"}, {"right"}, set()))
        count = dice.choice((2, 2, 2, 3))
        between = m.gap_y + 1.3 * m.outer
        rooms = []
        for index in range(count):
            edges = side if dice.chance(0.8) else {dice.choice(("left", "right"))}
            slot = frame.part(0, index / count, 1, (index + 1) / count)
            slot = slot.grown(0, -min(between, 0.2 * slot.height))
            start, end = self._span(False, False, (0.35, 1), 0, 1)
            inset = slot.part(0, start, 1, end)
            if index == 0 and dice.chance(0.45):
                inset = inset._replace(top=frame.top)
            if index == count - 1 and dice.chance(0.45):
                inset = inset._replace(bottom=frame.bottom)
            across = self._place(frame, edges)
            rooms.append(self._set_inset(inset._replace(left=across.left, right=across.right)))
        if side or dice.chance(0.35):
            self._set_wrap(frame, rooms)
        else:
            for half in (frame.part(0, 0, 0.5, 1), frame.part(0.5, 0, 1, 1)):
                self._set_wrap(half.grown(-m.gap_x / 2, 0), rooms)

    def _set_tiers(self, frame: Box) -> None:
        """As in a rabbinic Bible: further commentaries below the two around the text."""
        split = self.dice.uniform(0.5, 0.8)
        self._set_two_commentaries(frame.part(0, 0, 1, split))
        below = frame.part(0, split + self.dice.uniform(0.015, 0.04), 1, 1)
        set_columns(self.sheet, below, self.measures.outer, self.dice.choice((1, 2, 2, 3)))

    def _set_step(self, frame: Box) -> None:
        """Two columns whose separator steps sideways."""
        dice = self.dice
        widths = [dice.uniform(0.2, 0.4), dice.uniform(0.58, 0.8)]
        dice.shuffle(widths)
        step, on_left = dice.uniform(0.25, 0.75), dice.chance(0.5)
        parts = [
            frame.part(0, top, width, bottom) if on_left else frame.part(1 - width, top, 1, bottom)
            for width, (top, bottom) in zip(widths, ((0, step), (step, 1)), strict=True)
        ]
        self._set_wrap(frame, [self._set_inset(part, plain=True) for part in parts])

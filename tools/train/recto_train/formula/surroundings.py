"""What a person's crop holds besides the formula, and drawings that are no formula at all."""

from dataclasses import replace
from random import Random
from string import ascii_uppercase

import cv2
import numpy as np

from .parse import letters, parse
from .printing.layout import Compositor
from .shard import Drawing, Pixels
from .symbols import TOKEN_IDS, UNKNOWN
from .tree import Command, Node, Row, Table

# About as often as in English.
_LETTERS = "eeeeeetttttaaaaooooiiiinnnnsssrrrhhhlldddccuummffppggwyybvkqj"


def _cropped(ink: Pixels) -> Pixels:
    left, top, width, height = cv2.boundingRect(ink)
    return ink[top : top + height, left : left + width]


def _drawn(compositor: Compositor, body: list[Node], em: float) -> Pixels:
    drawing = compositor.draw(body)
    scale = em / drawing.em
    return _cropped(np.asarray(cv2.resize(drawing.ink, None, fx=scale, fy=scale)))


def _paste(canvas: Pixels, ink: Pixels, left: float, top: float) -> None:
    """What lies outside the canvas is cut off."""
    x, y = round(left), round(top)
    area = canvas[max(y, 0) : max(y + len(ink), 0), max(x, 0) : max(x + ink.shape[1], 0)]
    np.maximum(area, ink[max(-y, 0) :, max(-x, 0) :][: len(area), : area.shape[1]], out=area)


def _neighbouring_line(drawing: Drawing, compositor: Compositor, random: Random) -> Pixels:
    if random.random() < 0.15:
        return _cropped(np.roll(drawing.ink, random.randrange(drawing.ink.shape[1]), 1))
    words = ["".join(random.choices(_LETTERS, k=random.randint(1, 8))) for _ in range(6)]
    words[0] = random.choice((words[0].capitalize(), f"({words[0]})", words[0] + ","))
    line = _drawn(compositor, [Command(r"\mathrm", [letters("~".join(words))])], drawing.em)
    line = np.pad(line, ((0, 0), (0, int(0.3 * drawing.em))))
    return np.tile(line, (1, 2 + drawing.ink.shape[1] // line.shape[1]))


def with_slivers(drawing: Drawing, compositor: Compositor, random: Random) -> Drawing:
    """The edges of the lines above and below, cut through their letters."""
    em, ink, centres = drawing.em, drawing.ink, drawing.centres
    side = int(random.uniform(0, 0.7) * em)
    _, top, _, height = cv2.boundingRect(ink)
    ink = np.pad(ink[top : top + height], ((0, 0), (side, side)))
    centres = centres + np.array([side, -top])
    width = ink.shape[1]
    sides = random.choice(([True], [True], [False], [True, False]))
    for is_above in sides:
        line = _neighbouring_line(drawing, compositor, random)
        shown = max(2, int(random.uniform(0.06, 0.58) * min(em, len(line))))
        # The preparation takes away most slivers that stand well clear.
        gap = random.uniform(0.02, 0.3) if random.random() < 0.55 else random.uniform(0.3, 1.1)
        strip = np.zeros((shown + int(gap * em), width), np.uint8)
        left = -random.uniform(0, 0.3) * min(line.shape[1], 12 * em)
        _paste(strip, line, left, shown - len(line) if is_above else len(strip) - shown)
        if random.random() < 0.35:  # a paragraph ends
            strip[:, int(random.uniform(0.2, 1) ** 2 * width) :] = 0
        ink = np.vstack([strip, ink] if is_above else [ink, strip])
        centres[:, 1] += len(strip) * is_above
    above, below = (0 if side in sides else int(0.3 * em) for side in (True, False))
    centres[:, 1] += above
    return replace(drawing, ink=np.pad(ink, ((above, below), (0, 0))), centres=centres)


def with_highlight(drawing: Drawing, random: Random) -> Drawing:
    ink = drawing.ink.copy()
    start, end = sorted(int(random.uniform(-0.3, 1.3) * ink.shape[1]) for _ in "se")
    rows = slice(random.randrange(len(ink) // 3), len(ink) - random.randrange(len(ink) // 3))
    area = ink[rows, max(start, 0) : max(end, 0)]
    np.maximum(area, random.randint(15, 60), out=area)
    return replace(drawing, ink=ink)


def _ending_unknown(drawing: Drawing, ink: Pixels) -> Drawing:
    tokens = np.append(drawing.tokens, np.int16(TOKEN_IDS[UNKNOWN]))
    return Drawing(ink, tokens, np.vstack([drawing.centres, (np.nan, np.nan)]), drawing.em)


def defaced(drawing: Drawing, compositor: Compositor, random: Random) -> Drawing:
    """Under a stamp or a scribble. The label ends with the unknown token, so it is never sure."""
    height, width = drawing.ink.shape
    mark = np.zeros_like(drawing.ink)
    x, y = random.uniform(0.2, 0.8) * width, random.uniform(0.3, 0.8) * height
    if random.random() < 0.65:
        word = letters("".join(random.choices(ascii_uppercase, k=random.randint(4, 8))))
        font = random.choice((r"\mathrm", r"\mathsf", r"\mathsf", r"\bf"))
        stamp = _drawn(compositor, [Command(font, [word])], drawing.em * random.uniform(1.5, 3.5))
        centre = stamp.shape[1] / 2, len(stamp) / 2
        turn = cv2.getRotationMatrix2D(centre, random.uniform(-15, 40), 1)
        turn[:, 2] += np.subtract((x, y), centre)
        mark = (cv2.warpAffine(stamp, turn, (width, height)) * random.uniform(0.2, 0.7)).astype(
            "u1"
        )
    else:
        reach = np.array([3 * drawing.em, height / 2])
        points = [(x, y) + reach * (random.uniform(-1, 1), random.uniform(-1, 1)) for _ in range(6)]
        darkness, pen = random.randint(120, 255), random.randint(3, 8)
        cv2.polylines(mark, [np.array(points, np.int32)], False, (darkness,), pen, cv2.LINE_AA)
    return _ending_unknown(drawing, np.maximum(drawing.ink, mark))


def _column_sum(compositor: Compositor, random: Random) -> Drawing:
    signs = ["", *random.choices(("+", "-", r"\times", ""), k=random.choice((1, 1, 2))), ""]
    rows = [Row([parse(f"{sign} {int(10 ** random.uniform(1, 4))}")]) for sign in signs]
    rows[-1].rule_above = True
    return compositor.draw([Table("array", rows, "r")])


def diagram(compositor: Compositor, random: Random) -> Drawing:
    """Letters that arrows or lines join, or a sum in columns. Its label is the unknown token."""
    if random.random() < 0.2:
        drawing = _column_sum(compositor, random)
        ink, em = drawing.ink, drawing.em
    else:
        em, has_arrows, wander = 48.0, random.random() < 0.7, random.choice((0, 0, 0.3))
        columns, step = random.choice((2, 2, 3)), random.uniform(2.5, 4.5) * em
        ink = np.zeros((int(step + 3 * em), int((columns - 1) * step + 4 * em)), np.uint8)
        grid = {
            (x, y): np.array([2, 1.5]) * em
            + step * np.array([x, y + wander * random.uniform(-1, 1)])
            for x in range(columns)
            for y in range(2)
        }

        def letter(choices: str, at: Pixels, size: float) -> None:
            glyph = _drawn(compositor, letters(random.choice(choices)), size * em)
            _paste(ink, glyph, at[0] - glyph.shape[1] / 2, at[1] - len(glyph) / 2)

        for (x, y), start in grid.items():
            letter(ascii_uppercase, start, 1)
            for neighbour, share in (((x + 1, y), 0.85), ((x, y + 1), 1), ((x + 1, y + 1), 0.2)):
                if neighbour in grid and random.random() < share:
                    way = (grid[neighbour] - start) / np.linalg.norm(grid[neighbour] - start)
                    ends = np.array([start + 0.7 * em * way, grid[neighbour] - 0.7 * em * way])
                    tail, head = ends.astype(int).tolist()
                    tip = 0.1 if has_arrows else 1e-6
                    cv2.arrowedLine(ink, tail, head, (255,), 2, cv2.LINE_AA, 0, tip)
                    if has_arrows and random.random() < 0.7:
                        letter("fghkpquv", np.mean(ends, 0) + 0.5 * em * way[::-1] * (1, -1), 0.7)
    return _ending_unknown(Drawing(ink, np.zeros(0, np.int16), np.zeros((0, 2)), em), ink)

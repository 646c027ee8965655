"""Copies a typeset formula out in an invented hand."""

from dataclasses import dataclass, replace
from random import Random

import cv2
import numpy as np
from numpy.typing import NDArray

from .shard import RULE, Drawing, Pixels, Shard, assemble
from .strokes import FORMS
from .symbols import VOCABULARY

Points = NDArray[np.float64]
_SIGNS = [*"+-=<>", r"\times"]


@dataclass(frozen=True)
class _Hand:
    """Lengths are in pixels."""

    pen: int
    tremor: float
    unevenness: float
    # Writers make scripts and small letters nearly as tall as the rest.
    levelling: float
    gap_scale: float
    sign_scale: float
    habit: int

    @staticmethod
    def invent(em: float, random: Random) -> "_Hand":
        return _Hand(
            pen=round(em * random.uniform(0.035, 0.1)),
            tremor=em * random.uniform(0.01, 0.055),
            unevenness=random.uniform(0.05, 0.2),
            levelling=random.uniform(0, 0.9),
            gap_scale=random.uniform(0.1, 1.1),
            sign_scale=random.uniform(0.45, 1.05),
            habit=random.getrandbits(32),
        )


def handwrite(shard: Shard, number: int, random: Random) -> Drawing:
    """A symbol with no pen form keeps its printed shape."""
    tokens, table = shard.formula(number)
    em = float(shard.em)
    hand = _Hand.invent(em, random)
    noise = np.random.default_rng(random.getrandbits(32))
    names = [VOCABULARY[token] for token in tokens[table[:, 1]]]
    boxes = table[:, 2:].astype(np.float64)
    is_sign = np.isin(names, _SIGNS) & (table[:, 0] != RULE)
    boxes[is_sign, :2] += boxes[is_sign, 2:] * (1 - hand.sign_scale) / 2
    boxes[is_sign, 2:] *= hand.sign_scale
    boxes = _uneven(_closed_up(boxes, hand), em, hand, noise)
    glyph_owners = table[table[:, 0] != RULE, 1].tolist()
    inks, corners = [], []
    for index, (glyph, owner, _, _, width, height) in enumerate(table.tolist()):
        name, box = "-" if glyph == RULE else names[index], boxes[index]
        if name in FORMS and (glyph == RULE or glyph_owners.count(owner) == 1):
            form = Random(f"{hand.habit}{name}").choice(FORMS[name])
            ink, corner = _penned(form, box, hand, noise)
        else:
            printed = cv2.resize(shard.ink(glyph, width, height), box[2:].astype(int) + 1)
            ink, corner = np.asarray(printed), box[:2]
        inks.append(ink)
        corners.append(corner)
    drawing = assemble(tokens, table[:, 1], inks, np.array(corners, np.int16), em)
    return _on_ruled_paper(_warped(_slanted(drawing, random), hand, noise), random)


def _closed_up(boxes: Points, hand: _Hand) -> Points:
    """Scales the blank columns. A box is left, top, width and height."""
    lefts = (boxes[:, 0] - boxes[:, 0].min()).astype(int)
    steps = np.full(int((lefts + boxes[:, 2]).max()) + 1, hand.gap_scale)
    for left, width in zip(lefts, boxes[:, 2].astype(int), strict=True):
        steps[max(0, left - 2) : left + width + 2] = 1
    boxes[:, 0] = steps.cumsum()[lefts]
    return boxes


def _uneven(boxes: Points, em: float, hand: _Hand, noise: np.random.Generator) -> Points:
    middles, sizes = boxes[:, :2] + boxes[:, 2:] / 2, boxes[:, 2:]
    is_lettering = (sizes[:, 1] > 0.28 * em) & (sizes.max(axis=1) < 1.05 * em)
    growth = np.where(is_lettering, 0.68 * em / sizes[:, 1], 1)[:, None] ** hand.levelling
    change = sizes * (growth ** (0.5, 1) * noise.lognormal(0, hand.unevenness, sizes.shape) - 1)
    sizes = sizes + change.clip(-0.25 * em, 0.25 * em)
    sizes[is_lettering, 0] = sizes[is_lettering, 0].clip(min=0.16 * em)
    middles += noise.normal(0, hand.unevenness * em, middles.shape) * (0.2, 0.3)
    wave = np.sin(middles[:, 0] / (em * noise.uniform(1.5, 5)) + noise.uniform(0, 7))
    middles[:, 1] += wave * hand.unevenness * em
    return np.hstack([middles - sizes / 2, sizes])


def _penned(
    form: str, box: Points, hand: _Hand, noise: np.random.Generator
) -> tuple[Pixels, Points]:
    """The ink, and its top left corner."""
    tremor = hand.tremor * min(1, box[2:].max() / (12 * hand.tremor))
    twist = np.eye(2) + noise.normal(0, hand.unevenness, (2, 2)) * (
        (0, min(0.6, box[3] / box[2] + 0.15)),
        (min(0.9, box[2] / box[3] + 0.3), 0),
    )
    strokes = []
    for stroke in form.split("/"):
        corners = stroke.split()
        shakes = {corner: noise.normal(0, tremor, 2) for corner in corners}
        grid = np.array([[int(digit) for digit in corner] for corner in corners])
        points = (grid / 9 - 0.5) * box[2:] @ twist + [shakes[corner] for corner in corners]
        strokes.append(_rounded(points) + box[:2] + box[2:] / 2)
    if len(strokes) > 1 and len(form) > 11 and noise.random() < 0.12:  # the pen is not lifted
        strokes = [np.vstack(strokes)]
    corner = np.vstack(strokes).min(axis=0) - hand.pen
    size = np.vstack(strokes).max(axis=0) + hand.pen - corner
    ink = np.zeros(size[::-1].astype(int) + 1, np.uint8)
    lines = [(stroke - corner).round().astype(np.int32) for stroke in strokes]
    cv2.polylines(ink, lines, False, (int(noise.integers(190, 256)),), hand.pen)
    return ink, corner


def _rounded(points: Points) -> Points:
    """Chaikin's corner cutting."""
    for _ in range(2):
        cuts = np.stack([3 * points[:-1] + points[1:], points[:-1] + 3 * points[1:]], 1) / 4
        points = np.vstack([points[0], cuts.reshape(-1, 2), points[-1]])
    return points


def _slanted(drawing: Drawing, random: Random) -> Drawing:
    height, width = drawing.ink.shape
    stretch, slant = random.uniform(0.7, 1.4), random.uniform(-0.15, 0.4) * min(1, 130 / height)
    matrix = np.array([[stretch, -slant, max(0, slant * height)], [0, 1, 0]])
    ink = cv2.warpAffine(drawing.ink, matrix, (int(stretch * width + abs(slant) * height), height))
    return replace(
        drawing, ink=np.asarray(ink), centres=drawing.centres @ matrix[:, :2].T + matrix[:, 2]
    )


def _warped(drawing: Drawing, hand: _Hand, noise: np.random.Generator) -> Drawing:
    """Bends all strokes smoothly, by too little to move a token from its centre."""
    height, width = drawing.ink.shape
    cells = [int(2.5 * side / drawing.em) + 2 for side in (height, width)]
    shifts = noise.normal(0, 0.8 * hand.tremor, (*cells, 2)).astype(np.float32)
    places = np.asarray(cv2.resize(shifts, (width, height), interpolation=cv2.INTER_CUBIC))
    places[..., 0] += np.arange(width)
    places[..., 1] += np.arange(height)[:, None]
    ink = cv2.remap(drawing.ink, places[..., 0], places[..., 1], cv2.INTER_LINEAR)
    return replace(drawing, ink=np.asarray(ink))


def _on_ruled_paper(drawing: Drawing, random: Random) -> Drawing:
    step = round(drawing.em * random.uniform(0.9, 1.8))
    for ink in (drawing.ink, drawing.ink.T)[: random.choice((0, 0, 0, 1, 2))]:
        tone, thickness = random.randint(25, 90), random.randint(2, 4)
        for start in range(random.randrange(step), len(ink), step):
            line = ink[start : start + thickness]
            np.maximum(line, tone, out=line)
    return drawing

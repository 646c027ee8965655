"""Typesets formulas into glyph bitmaps and positions, from which they can be drawn afresh."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from PIL import Image

from .dvi import UNITS_PER_POINT, Font, Mark, read_pages
from .shard import EM_PIXELS, RULE, Pixels, Shard
from .symbols import TOKEN_IDS
from .tex import rasterise, run_latex
from .write import Written

# A glyph is rasterised this many ems right of and below a dot that fixes the page's corner.
_GLYPH_OFFSET_EMS = 2


@dataclass(frozen=True)
class Typeface:
    packages: str = ""
    points: int = 10

    def preamble(self) -> str:
        return (
            rf"\documentclass[{self.points}pt]{{article}}\usepackage{{amsmath,amssymb}}"
            rf"\let\Bbbk\relax{self.packages}"
        )


IM2LATEX_TYPEFACE = Typeface(points=12)
OTHER_TYPEFACES = [
    Typeface(),
    Typeface(r"\usepackage{newtxtext,newtxmath}"),
    Typeface(r"\usepackage{mathpazo}"),
    Typeface(r"\usepackage{lmodern,mathrsfs}\def\cal{\mathgroup\symrsfs}"),
    Typeface(r"\usepackage{stix2}"),
    Typeface(r"\usepackage{cmbright}"),
    Typeface(r"\usepackage{fourier}"),
    Typeface(r"\usepackage{mathptmx}"),
    Typeface(r"\DeclareSymbolFont{euler}{U}{eus}{m}{n}\def\cal{\mathgroup\symeuler}"),
    Typeface(r"\usepackage[charter]{mathdesign}"),
    Typeface(r"\usepackage{libertine,libertinust1math}"),
    Typeface(r"\usepackage{arev}"),
    Typeface(r"\usepackage{kpfonts}"),
    Typeface(r"\usepackage{newpxtext,newpxmath}"),
    Typeface(r"\usepackage{helvet}\usepackage[helvet]{sfmath}"),
]


def typeset(formulas: Sequence[Written], typeface: Typeface, *, inline: bool = False) -> Shard:
    """Formulas that TeX rejects are left out."""
    style = "" if inline else r"\displaystyle "
    # Specials spoil kerning and accents, so positions come from a second, unmarked copy.
    boxes = [f"${style}{tex}$" for each in formulas for tex in (each.tex(), each.marked_tex())]
    with TemporaryDirectory() as folder:
        dvi, failed = run_latex(Path(folder), typeface.preamble(), boxes)
        pages = {number: marks for number, marks in read_pages(dvi) if number not in failed}

    glyph_ids: dict[tuple[Font, int], int] = {}
    scale = EM_PIXELS / (typeface.points * UNITS_PER_POINT)
    tokens, placements = [], []
    for index, formula in enumerate(formulas):
        plain, marked = pages.get(2 * index), pages.get(2 * index + 1)
        if not plain or not marked:
            continue
        # A ligature makes the copies differ; then the marked one has to do.
        placed = zip(plain if len(plain) == len(marked) else marked, marked, strict=True)
        rows = [
            (_glyph_id(glyph_ids, at), mark.owner, at.x, at.y - at.height, at.width, at.height)
            for at, mark in placed
        ]
        table = np.array(rows, np.float64)
        table[:, 2:] *= scale
        tokens.append(np.array([TOKEN_IDS[token] for token in formula.tokens], np.int16))
        placements.append(table.round().astype(np.int16))
    return Shard.build(tokens, placements, _rasterise_glyphs(list(glyph_ids), typeface.points))


def _glyph_id(known: dict[tuple[Font, int], int], mark: Mark) -> int:
    return known.setdefault((mark.font, mark.code), len(known)) if mark.font else RULE


def _rasterise_glyphs(glyphs: list[tuple[Font, int]], points: int) -> list[tuple[Pixels, int, int]]:
    """Each glyph's ink, and where its top left corner lies from its origin."""
    offset = _GLYPH_OFFSET_EMS * points
    boxes = [
        rf"\raise{offset}pt\rlap{{\vrule width.01pt height.01pt}}\kern{offset}pt"
        rf"\font\f={font.name} at{font.size}sp \f\char{code}"
        for font, code in glyphs
    ]
    bitmaps = []
    with TemporaryDirectory() as folder:
        dvi, _ = run_latex(Path(folder), r"\documentclass{article}", boxes)
        for path in rasterise(dvi, dpi=EM_PIXELS * 72.27 / points):
            ink = Image.open(path).convert("L").point(lambda value: 255 - value)
            ink.paste(0, (0, 0, 3, 3))
            box = ink.getbbox() or (0, 0, 1, 1)
            corner = _GLYPH_OFFSET_EMS * EM_PIXELS
            bitmaps.append((np.asarray(ink.crop(box)), box[0] - corner, box[1] - corner - 1))
    return bitmaps

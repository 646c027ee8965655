"""Typesets formulas into glyph bitmaps and positions, from which they can be drawn afresh."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageOps

from .dvi import UNITS_PER_POINT, Font, Mark, read_pages
from .shard import RULE, Pixels, Shard
from .symbols import TOKEN_IDS
from .tex import rasterise_pdf, run_latex
from .write import Written

# Glyphs at this size can be reduced to any other.
_FINE_EM_PIXELS = 66
_POINTS_PER_INCH = 72.27
# Without amsmath, large operators and \big delimiters keep their 10 point size.
_WITHOUT_AMSMATH = (
    r"\DeclareFontShape{OMX}{cmex}{m}{n}{<->sfixed*cmex10}{}"
    r"\def\sized#1#2{{\hbox{$\left#2\vbox to#1pt{}\right.\nulldelimiterspace0pt$}}}"
    r"\def\big{\sized{8.5}}\def\Big{\sized{11.5}}\def\bigg{\sized{14.5}}\def\Bigg{\sized{17.5}}"
)
# amsmath's own \tag needs a display.
_NUMBER = r"\pdfsetrandomseed1 \def\tag#1{\hskip1em\hskip\pdfuniformdeviate9 em(\mathrm{#1})}"


@dataclass(frozen=True)
class Typeface:
    packages: str = ""
    points: int = 10
    # If set, glyphs are drawn at this resolution and stand on whole pixels, as on a PDF page.
    dpi: int | None = None

    def preamble(self) -> str:
        return (
            rf"\documentclass[{self.points}pt]{{article}}\usepackage{{amsmath,amssymb}}"
            rf"\let\Bbbk\relax{self.packages}{_NUMBER}"
        )

    def em_pixels(self) -> float:
        return self.dpi * self.points / _POINTS_PER_INCH if self.dpi else _FINE_EM_PIXELS


TWELVE_POINT = Typeface(points=12)
# The first is how IM2LATEX-100K was printed.
PAGE_TYPEFACES = [Typeface(_WITHOUT_AMSMATH, 12, dpi=200), Typeface(_WITHOUT_AMSMATH, 10, dpi=200)]
OTHER_TYPEFACES = [
    Typeface(),
    TWELVE_POINT,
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
    Typeface(r"\usepackage[sfdefault]{notomath}"),
    Typeface(r"\usepackage{palatino,eulervm}"),
    Typeface(r"\usepackage[math]{iwona}"),
    Typeface(r"\usepackage{sansmathfonts}\def\rmdefault{xcmss}"),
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
    scale = typeface.em_pixels() / (typeface.points * UNITS_PER_POINT)
    phases = np.random.default_rng(0).random((len(formulas), 2))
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
        table[:, 2:4] += phases[index]
        tokens.append(np.array([TOKEN_IDS[token] for token in formula.tokens], np.int16))
        placements.append(_on_whole_pixels(table))
    glyphs = _rasterise_glyphs(list(glyph_ids), typeface)
    return Shard.build(tokens, placements, glyphs, typeface.em_pixels())


def _glyph_id(known: dict[tuple[Font, int], int], mark: Mark) -> int:
    return known.setdefault((mark.font, mark.code), len(known)) if mark.font else RULE


def _on_whole_pixels(placements: NDArray[np.float64]) -> NDArray[np.int16]:
    """A glyph moves to the nearest pixel. A rule takes each pixel of which it covers a tenth."""
    is_rule = placements[:, 0] == RULE
    corners, sizes = placements[is_rule, 2:4], placements[is_rule, 4:]
    starts = np.floor(corners + 0.1)
    placements[is_rule, 2:] = np.hstack([starts, np.ceil(corners + sizes - 0.1) - starts])
    return placements.round().astype(np.int16)


def _rasterise_glyphs(
    glyphs: list[tuple[Font, int]], typeface: Typeface
) -> list[tuple[Pixels, int, int]]:
    """Each glyph's ink, and where its top left corner lies from its origin."""
    em = typeface.em_pixels()
    origin = round(2 * em)
    pixel = f"{typeface.points / em:f}pt"
    preamble = (
        rf"\documentclass{{article}}\pdfpxdimen={pixel}\pdfhorigin={origin}px\pdfvorigin={origin}px"
        rf"\AtBeginDocument{{\pdfpagewidth={3 * origin}px\pdfpageheight={3 * origin}px}}"
    )
    boxes = [
        rf"\font\f={font.name} at{font.size}sp \smash{{\f\char{code}}}" for font, code in glyphs
    ]
    bitmaps = []
    with TemporaryDirectory() as folder:
        pdf, _ = run_latex(Path(folder), preamble, boxes, "pdf")
        for path in rasterise_pdf(pdf, em * _POINTS_PER_INCH / typeface.points):
            ink = ImageOps.invert(Image.open(path))
            box = ink.getbbox() or (origin, origin, origin + 1, origin + 1)
            bitmaps.append((np.asarray(ink.crop(box)), box[0] - origin, box[1] - origin))
    return bitmaps

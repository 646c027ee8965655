"""Typesets LaTeX into pictures, for the paper's image match and for the sample images."""

from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from PIL import Image

from .dvi import read_pages
from .shard import Pixels
from .tex import rasterise, run_latex
from .typeset import TWELVE_POINT, Typeface


def _is_balanced(latex: str) -> bool:
    """Whether the formula cannot swallow those after it."""
    if latex.count(r"\begin{") != latex.count(r"\end{"):
        return False
    depth = 0
    for character in latex.replace("\\\\", "").replace(r"\{", "").replace(r"\}", ""):
        depth += (character == "{") - (character == "}")
        if depth < 0:
            return False
    return depth == 0


def pictures(
    formulas: Sequence[str], typeface: Typeface = TWELVE_POINT, dpi: float = 200
) -> list[Pixels | None]:
    """None for each formula that does not compile."""
    boxes = [
        rf"$\displaystyle {each} $" if _is_balanced(each) else r"\unbalanced" for each in formulas
    ]
    with TemporaryDirectory() as folder:
        dvi, failed = run_latex(Path(folder), typeface.preamble(), boxes)
        # TeX writes no file if it is derailed before its first page.
        numbers = [number for number, _ in read_pages(dvi)] if dvi.exists() else []
        paths = rasterise(dvi, dpi) if numbers else []
        drawn = {
            number: np.asarray(Image.open(path).convert("L"))
            for number, path in zip(numbers, paths, strict=True)
            if number not in failed
        }
    if len(numbers) != len(formulas) and len(formulas) > 1:
        # One of them derailed TeX: halve until it stands alone.
        halves = formulas[: len(formulas) // 2], formulas[len(formulas) // 2 :]
        return [picture for half in halves for picture in pictures(half, typeface, dpi)]
    return [drawn.get(number) for number in range(len(formulas))]


def match(first: Pixels | None, second: Pixels | None) -> bool:
    """Whether two pictures are the same, pixel for pixel, once blank columns are removed."""
    if first is None or second is None:
        return False
    inks = [ink[:, ink.any(axis=0)] for ink in (first < 128, second < 128)]
    return np.array_equal(inks[0], inks[1])

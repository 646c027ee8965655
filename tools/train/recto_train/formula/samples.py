"""Draws the sample formulas that the demo and the tests read."""

import argparse
from pathlib import Path

from PIL import Image, ImageOps

from .pictures import pictures
from .typeset import Typeface

_TIMES, _PALATINO = (
    Typeface(r"\usepackage{newtxtext,newtxmath}"),
    Typeface(r"\usepackage{mathpazo}"),
)
_WIDE = " + ".join(rf"a_{{{power}}} x^{{{power}}}" for power in range(2, 16))
# The name, the LaTeX, the typeface, the dots per inch, and the colours of ink and ground.
_SAMPLES = [
    ("quadratic", r"x = \frac{-b \pm \sqrt{b^2 - 4ac}}{2a}", Typeface(), 200, "black", "white"),
    ("dark-mode", r"\int_{-\infty}^{\infty} e^{-x^2} dx = \sqrt{\pi}", _TIMES, 260, "#eee", "#223"),
    (
        "series",
        r"\sum_{n=1}^{\infty} \frac{1}{n^2} = \frac{\pi^2}{6}",
        _PALATINO,
        150,
        "navy",
        "ivory",
    ),
    (
        "matrix",
        r"R = \begin{pmatrix} \cos\theta & -\sin\theta \\ \sin\theta & \cos\theta \end{pmatrix}",
        Typeface(),
        180,
        "black",
        "white",
    ),
    (
        "two-lines",
        r"\begin{aligned} f(x) &= (x + 1)^2 \\ &= x^2 + 2x + 1 \end{aligned}",
        Typeface(),
        180,
        "black",
        "white",
    ),
    ("wide", f"p(x) = {_WIDE}", Typeface(), 150, "black", "white"),
    ("symbol", r"\lambda", Typeface(), 400, "black", "white"),
]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    folder = parser.parse_args().folder
    for name, latex, typeface, dpi, ink, ground in _SAMPLES:
        [picture] = pictures([latex], typeface, 3 * dpi)
        if picture is None:
            raise SystemExit(f"{name} does not compile")
        grey = ImageOps.expand(Image.fromarray(picture).reduce(3), 10, 255)
        ImageOps.colorize(grey, ink, ground).save(folder / f"{name}.png", optimize=True)


if __name__ == "__main__":
    main()

"""Runs LaTeX on many boxes at once, one to a page."""

import os
import re
import subprocess
from collections.abc import Sequence
from pathlib import Path

_TIME_LIMIT_SECONDS = 900
_FIRST_PAGE_LINE = 2


def run_latex(
    folder: Path, preamble: str, boxes: Sequence[str], output: str = "dvi"
) -> tuple[Path, set[int]]:
    """Returns a DVI or PDF file in which box i is page number i, and the boxes that had errors."""
    # TeX gives up after 100 errors in one paragraph, hence a paragraph for each box.
    pages = (
        rf"\count0={index} \page\hbox{{{box}}}\setbox0\vbox{{\indent\par}}"
        for index, box in enumerate(boxes)
    )
    start = r"\begin{document}\tracinglostchars=3 \expandafter\let\expandafter\page"
    start += r"\csname tex_shipout:D\endcsname"
    source = "\n".join([preamble + start, *pages, r"\end{document}"])
    (folder / "pages.tex").write_text(source, encoding="utf-8")
    options = ["-no-shell-escape", "-interaction=batchmode", "-file-line-error"]
    subprocess.run(
        ["latex", *options, f"-output-format={output}", "pages.tex"],
        cwd=folder,
        env=os.environ | {"openin_any": "p", "openout_any": "p"},
        capture_output=True,
        timeout=_TIME_LIMIT_SECONDS,
        check=False,
    )
    log = (folder / "pages.log").read_text(encoding="latin-1")
    lines = re.findall(r"^\./pages\.tex:(\d+):", log, re.MULTILINE)
    return folder / f"pages.{output}", {int(line) - _FIRST_PAGE_LINE for line in lines}


def rasterise(dvi: Path, dpi: float) -> list[Path]:
    """Draws each page, cropped to its ink, beside the DVI file."""
    options = ["-q", "-D", str(round(dpi)), "-T", "tight", "-z", "1", "--nogs", "-o", "%06d.png"]
    subprocess.run(["dvipng", *options, dvi.name], cwd=dvi.parent, capture_output=True, check=True)
    return sorted(dvi.parent.glob("*.png"))


def rasterise_pdf(pdf: Path, dpi: float) -> list[Path]:
    """Draws each page whole, beside the PDF file."""
    options = ["-q", "-sDEVICE=pgmraw", f"-r{dpi}", "-dTextAlphaBits=4", "-o", "%06d.pgm"]
    subprocess.run(["gs", *options, pdf.name], cwd=pdf.parent, capture_output=True, check=True)
    return sorted(pdf.parent.glob("*.pgm"))

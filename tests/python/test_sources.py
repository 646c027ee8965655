"""What the package takes as an image, and what it does when the machine fails."""

import resource
import sys
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import recto

ROOT = Path(__file__).parents[2]
SYMBOL = ROOT / "samples/formulas/symbol.png"


@pytest.mark.parametrize("mode", ["L", "RGB", "LA", "RGBA", "P", "keyed"])
def test_a_picture_needs_nothing_that_pillow_9_lacks(mode, monkeypatch):
    grey = Image.open(SYMBOL).convert("L")
    # Black all over, so that only its transparency shows the formula.
    ink = np.asarray(grey) < 128
    picture = Image.fromarray(ink.astype(np.uint8))
    if mode in ("L", "RGB"):
        picture = grey.convert(mode)
    elif mode == "keyed":
        picture.info["transparency"] = 0
    else:
        picture.putpalette([0, 0, 0, 0, 0, 0, 0, 255], "RGBA")
        picture = picture if mode == "P" else picture.convert("RGBA").convert(mode)

    # Newer Pillows use the attribute themselves.
    real = getattr(Image.Image, "has_transparency_data", None)

    def hidden(self):
        if real is None or sys._getframe(1).f_globals["__name__"].startswith("recto"):
            raise AttributeError("has_transparency_data")
        return real.fget(self)

    monkeypatch.setattr(Image.Image, "has_transparency_data", property(hidden), raising=False)
    assert recto.formula(picture).latex == r"\lambda"


def test_a_path_may_name_pages():
    book = ROOT / "tests/data/images/pages.tif"
    pages = recto.layout([f"{book}#page=2-3"])
    assert [(page.path, page.page) for page in pages] == [(str(book), 2), (str(book), 3)]
    assert recto.layout(f"{book}#page=3").probabilities == pages[1].probabilities


def test_a_fault_of_the_machine_is_raised_and_is_no_page_s_error():
    recto.layout(SYMBOL)
    errors = []
    limits = resource.getrlimit(resource.RLIMIT_NOFILE)
    with pytest.raises(recto.Error, match="Too many open files"):
        resource.setrlimit(resource.RLIMIT_NOFILE, (0, limits[1]))
        try:
            recto.layout([SYMBOL], on_error=errors.append)
        finally:
            resource.setrlimit(resource.RLIMIT_NOFILE, limits)
    assert not errors

"""The page generator, and the augmentations of its pages."""

import numpy as np
import pytest

from recto_train.layout import augment
from recto_train.layout.dataset import PREPARATIONS, prepare
from recto_train.layout.labels import LABELS
from recto_train.layout.pages import lettering, scan
from recto_train.layout.pages.basics import Dice
from recto_train.layout.pages.page import generate_page
from recto_train.layout.pages.sheet import Region

# By the sides of the inset on which other text lies.
CLASS_BY_WRAP = {
    frozenset(sides.split()): label
    for label, sides in {
        "C": "above left below",
        "C-mirror": "above right below",
        "L": "left below",
        "L-mirror": "right below",
        "U": "left right below",
        "U-inverted": "left right above",
        "O": "left right above below",
    }.items()
}


def class_as_drawn(regions):
    """Reads the class of a page with one inset off its map of regions."""
    y, x = (round(np.median(axis)) for axis in np.nonzero(regions == Region.INSET))
    text = regions == Region.TEXT
    rows, columns = text[max(0, y - 8) : y + 8], text[:, max(0, x - 8) : x + 8]
    rays = {"left": rows[:, :x], "right": rows[:, x:], "above": columns[:y], "below": columns[y:]}
    return CLASS_BY_WRAP.get(frozenset(side for side, ray in rays.items() if ray.any()), "Y")


@pytest.mark.parametrize("label", LABELS[:7])
def test_pages_and_their_reflections_are_drawn_as_labelled(label):
    for seed in range(4):
        page = generate_page(f"{label} {seed}", label)
        assert class_as_drawn(page.regions) == label
        assert class_as_drawn(page.regions[::-1]) == page.flipped_label
        sample = prepare(page, PREPARATIONS["ink"])
        for turn in range(8):
            reflected = augment.reflect(Dice(turn), sample)
            assert class_as_drawn(reflected.regions) == reflected.label


def test_only_simple_pages_lack_an_inset():
    for seed in range(15):
        assert Region.INSET not in generate_page(str(seed), "simple").regions
        assert Region.INSET in generate_page(str(seed), "Y").regions


def test_a_seed_fixes_the_page():
    first = generate_page("one", "Y").image
    assert not np.array_equal(first, generate_page("two", "Y").image)
    assert not np.array_equal(first, generate_page("one", "Y", held_out=True).image)
    assert np.array_equal(first, generate_page("one", "Y").image)


def test_held_out_fonts_and_styles_are_not_trained_on():
    def families(fonts):
        return {name.split("-")[0] for names in fonts.values() for name in names.split()}

    assert not families(lettering.TRAINING_FONTS) & families(lettering.HELD_OUT_FONTS)
    assert not scan.TRAINING_STYLES.keys() & scan.HELD_OUT_STYLES.keys()


def test_masking_keeps_separators_and_inverts_text():
    text = np.random.default_rng(0).choice(np.array([0, 255], np.uint8), (100, 100, 1))
    text[:, 48:53] = text[70:75] = 255
    masked = augment.mask_text(text)
    assert (masked[:, 50] == 255).all()
    assert (masked[72] == 255).all()
    assert np.array_equal(masked[:60, :40], 255 - text[:60, :40])

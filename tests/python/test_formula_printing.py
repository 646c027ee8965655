"""The trainer's own typesetter, and the labels that it is given."""

from random import Random

import numpy as np
import pytest

from recto import _native
from recto_train.formula import surroundings, symbols
from recto_train.formula.degrade import degrade
from recto_train.formula.parse import parse
from recto_train.formula.plain import plain
from recto_train.formula.printing import catalogue
from recto_train.formula.printing.glyphs import build_atlas
from recto_train.formula.printing.layout import Compositor
from recto_train.formula.recipes import Recipes
from recto_train.formula.simplify import simplify
from recto_train.formula.tree import Symbol
from recto_train.formula.write import write

CORPUS = [
    r"x = \frac{-b \pm \sqrt{b^2 - 4ac}}{2a}",
    r"f'(x) \le \sum_{i=1}^n a_i",
    r"\hat y = \int_0^1 \mathbf{w}\,dt + 1",
    r"E = mc^2",
    r"a + b < \sqrt[3]{c} \pmod n",
    r"p \ne q - 1",
    r"\lim_n u_n = \|v\|",
    r"A \subset \mathcal B",
]


@pytest.fixture(scope="module")
def atlas():
    fonts = catalogue.Catalogue(
        families=[catalogue.NIMBUS_ROMAN],
        typewriters=[catalogue.NIMBUS_MONO],
        maths=["latinmodern-math.otf"],
        greek=[catalogue.NIMBUS_ROMAN.italic],
        foreign=["wqy-microhei.ttc"],
    )
    return build_atlas(fonts)


def tree(latex):
    return plain(simplify(parse(latex)))


@pytest.mark.parametrize(
    ("latex", "tokens"),
    [
        (r"a\,\;b\!c", "a b c"),
        (r"a~~~b\qquad\,c", r"a \quad b \qquad c"),
        (r"x\text{ if }y", r"x ~ \mathrm { i f } ~ y"),
        (r"\left(x\right)^2\Big|", "( x ) ^ { 2 } |"),
        (r"\left[\dfrac12\right]", r"\left[ \frac { 1 } { 2 } \right]"),
        (r"\int\limits_0 a...b", r"\int _ { 0 } a \ldots b"),
        (r"\overline x\bar{xy}", r"\bar { x } \overline { x y }"),
        (r"\stackrel{f}{\to}", r"\xrightarrow { f }"),
        (r"\begin{array}{rcl}a&=&b\end{array}", r"\begin{aligned} a & = b \end{aligned}"),
        (
            r"\left\{\begin{array}{ll}a&b\end{array}\right.",
            r"\begin{cases} { a } & { b } \\ \end{cases}",
        ),
    ],
)
def test_a_plain_label_copies_nothing_from_the_printer(latex, tokens):
    assert write(tree(latex)).tokens == tokens.split()


def test_every_symbol_leaves_ink(atlas):
    names = set(symbols.ATOMS) - {*symbols.SPACES, *symbols.TEXT_ONLY}
    for seed in range(4):
        compositor = Compositor(atlas, Random(seed))
        for name in names:
            assert compositor.draw([Symbol(name)]).ink.max() > 100, name


def test_each_token_is_found_where_it_was_printed(atlas):
    body = tree(r"\frac{a}{b} + x_i^n = \left(\sum y\right)")
    tokens = write(body).tokens
    drawings = [Compositor(atlas, Random(seed)).draw(body) for seed in range(40)]
    assert len({drawing.ink.tobytes() for drawing in drawings}) == len(drawings)
    for seed, drawing in enumerate(drawings):
        random = Random(seed)
        cropped = surroundings.with_slivers(drawing, Compositor(atlas, random), random)
        image, centres = degrade(cropped, random, wild=seed % 2 == 0)
        prepared = _native.prepare_formula(image, 15, centres.tolist())
        at = dict(zip(tokens, prepared.points, strict=True))
        assert at["a"][1] < at[r"\frac"][1] < at["b"][1]
        assert at["n"][1] < at["x"][1] < at["i"][1]
        assert at["+"][0] < at["x"][0] < at[r"\left("][0] < at["y"][0] < at[r"\right)"][0]
        assert np.isnan(at["{"]).all()
        for token in "ax+y":
            x, y = map(round, at[token])
            assert prepared.image[max(y - 4, 0) : y + 5, max(x - 4, 0) : x + 5].min() < 200


def test_the_recipes_make_the_rare_constructs_and_all_of_them_print(atlas):
    random = Random(0)
    trees = [simplify(parse(latex)) for latex in CORPUS] * 150
    seen = set()
    for body in Recipes(trees, random, by_tex=False).made_by("displays"):
        drawing = Compositor(atlas, random).draw(body)
        assert not np.isnan(drawing.centres).all()
        seen.update(symbols.VOCABULARY[token] for token in drawing.tokens)
    rare = symbols.commands("substack underbrace overbrace boxed xrightarrow hline tag ddot vdots")
    assert seen >= {*rare, r"\begin{cases}", symbols.UNKNOWN}
    assert seen.isdisjoint(symbols.commands(", ; ! Big limits displaystyle"))


def test_what_is_no_formula_is_labelled_unknown(atlas):
    unknown = symbols.TOKEN_IDS[symbols.UNKNOWN]
    for random in map(Random, range(20)):
        compositor = Compositor(atlas, random)
        assert surroundings.diagram(compositor, random).tokens.tolist() == [unknown]
        clean = compositor.draw(tree(CORPUS[0]))
        defaced = surroundings.defaced(clean, compositor, random)
        assert defaced.tokens.tolist() == [*clean.tokens, unknown]
        assert int(defaced.ink.sum()) > int(clean.ink.sum())

"""One printer's habits of spacing and placing. Lengths are in ems."""

from dataclasses import dataclass
from random import Random


@dataclass
class HouseStyle:
    typewritten: bool
    tracking: float
    # How much of an italic letter's overhang is given room.
    overhang: float
    thin: float
    binary: float
    relation: float
    inside_brackets: float
    word: float
    # The share of these spaces that is kept in scripts.
    script_spacing: float
    # The chance of a gap that means nothing, before each symbol.
    stray_gaps: float
    jitter: float

    script_size: float
    raised: float
    lowered: float
    # "", or the script that comes first where two do not stand one over the other.
    staggered: str
    prime: str
    raises_asterisk: bool

    rule: float
    fraction_gap: float
    fraction_overhang: float
    small_fractions: bool
    sum_height: float
    integral_height: float
    limits_on_sums: bool
    limits_on_integrals: bool
    limit_gap: float
    # "sizes" of a maths font, "stretched" or "extended".
    delimiters: str
    delimiter_reach: float
    # The chance that a bar, a slash or a pair of plain brackets grows with what is near it.
    growing: float
    accent_gap: float
    column_gap: float
    row_gap: float


def random_style(random: Random) -> HouseStyle:
    uniform, choice = random.uniform, random.choice

    def chance(probability: float) -> bool:
        return random.random() < probability

    typewritten, like_tex = chance(0.08), chance(0.25)

    def around(tex: float, least: float, most: float) -> float:
        return tex * uniform(0.92, 1.08) if like_tex else uniform(least, most)

    binary = around(0.22, 0.02, 0.36)
    style = HouseStyle(
        typewritten=typewritten,
        tracking=0 if like_tex or chance(0.5) else uniform(-0.02, 0.1),
        overhang=1 if like_tex else uniform(0.3, 1),
        thin=around(0.17, 0.04, 0.3),
        binary=binary,
        relation=0.28 if like_tex else binary + uniform(0, 0.22),
        inside_brackets=0 if like_tex or chance(0.7) else uniform(0, 0.16),
        word=around(0.33, 0.22, 0.45),
        script_spacing=0 if like_tex or chance(0.55) else uniform(0.2, 1),
        stray_gaps=choice((0, 0, 0.03, 0.1)),
        jitter=0 if like_tex or chance(0.6) else uniform(0, 0.022),
        script_size=round(around(0.7, 0.55, 0.82), 2),
        raised=around(0.41, 0.3, 0.56),
        lowered=around(0.16, 0.1, 0.36),
        staggered="" if like_tex else choice(("", "", "", "", "_", "^")),
        prime="′" if like_tex else choice("′′′′''’"),
        raises_asterisk=not like_tex and chance(0.5),
        rule=around(0.042, 0.03, 0.065),
        fraction_gap=around(0.16, 0.06, 0.3),
        fraction_overhang=0 if like_tex else uniform(0, 0.15),
        small_fractions=not like_tex and chance(0.1),
        sum_height=around(1.42, 0.85, 1.9),
        integral_height=around(2.2, 1.1, 2.6),
        limits_on_sums=chance(0.87),
        limits_on_integrals=chance(0.1 if like_tex else 0.35),
        limit_gap=around(0.15, 0.05, 0.3),
        delimiters="sizes" if like_tex else choice(("sizes", "sizes", "stretched", "extended")),
        delimiter_reach=around(0.97, 0.8, 1.1),
        growing=0 if typewritten else choice((0, 0, 0.2, 0.5, 1)),
        accent_gap=around(0.09, 0.05, 0.2),
        column_gap=around(1, 0.6, 1.6),
        row_gap=around(0.35, 0.2, 1),
    )
    if typewritten:
        style.script_size = choice((1, 1, 1, 0.75))
        style.raised, style.lowered = uniform(0.4, 0.6), uniform(0.3, 0.55)
        style.binary, style.relation = choice(((0, 0), (0, 0.6), (0.6, 0.6), (0.6, 0.6)))
        style.thin, style.word = choice((0, 0.6)), 0.6
        style.script_spacing, style.overhang, style.prime = 0, 0, "'"
        style.jitter = uniform(0, 0.035)
    return style

"""The kinds of shard: what each is made from, and how it is trained on."""

from dataclasses import dataclass

from .typeset import OTHER_TYPEFACES, PAGE_TYPEFACES, Typeface


@dataclass(frozen=True)
class Kind:
    # The function of recipes.py that makes its formulas.
    recipe: str
    # Each source's share of them.
    sources: dict[str, float]
    # The shards take these in turn. With none, they hold trees for our own typesetter.
    typefaces: list[Typeface]
    # How often it is sampled, relative to the other kinds.
    weight: float
    # The share of its samples that are degraded.
    degraded: float
    # This only decides how soon its formulas repeat.
    shards_per_round: int = 1


_PAGES = [PAGE_TYPEFACES[index] for index in (0, 1, 0)]
# Most documents that TeX printed are in its first few typefaces.
_TEX = [
    each for i, other in enumerate(OTHER_TYPEFACES[4:]) for each in (OTHER_TYPEFACES[i % 4], other)
]
_PHYSICS = {"im2latex": 0.2, "hepth_2003": 0.62, "texnet": 0.1, "pix2tex_mixed": 0.08}
ALL_FIELDS = {
    "arxiv_papers": 0.4,
    "textbooks": 0.19,
    "wikipedia_stats": 0.15,
    "wikipedia_pix2tex": 0.04,
    "arxiv_papers_inline": 0.1,
    "arxiv_snippets": 0.02,
    "school_maths": 0.05,
    "hepth_2003": 0.05,
}

KINDS = {
    "physics": Kind("verbatim", _PHYSICS, _PAGES, weight=0.35, degraded=0.04, shards_per_round=3),
    "spliced": Kind("spliced", _PHYSICS, _PAGES, weight=0.06, degraded=0.04),
    "arrays": Kind("arrays", {"hepth_arrays": 0.3}, _PAGES, weight=0.03, degraded=0.04),
    "tex": Kind("displays", ALL_FIELDS, _TEX, weight=0.08, degraded=0.45, shards_per_round=3),
    "print": Kind("displays", ALL_FIELDS, [], weight=0.43, degraded=0.65, shards_per_round=8),
    "fragments": Kind("fragments", ALL_FIELDS, [], weight=0.05, degraded=0.5),
}

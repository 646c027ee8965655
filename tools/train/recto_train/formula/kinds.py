"""The kinds of shard: what each is made from, and how it is trained on."""

from dataclasses import dataclass

from .typeset import OTHER_TYPEFACES, PLAINEST_TYPEFACE, TWELVE_POINT, Typeface


@dataclass(frozen=True)
class Kind:
    sources: list[str]
    # The shards take these in turn, unless they are printed as pages.
    typefaces: list[Typeface]
    # How often it is sampled, relative to the other kinds.
    weight: float
    # The share of its samples that are degraded.
    degraded: float
    # The share of its shards that are printed as IM2LATEX's pages are.
    as_pages: float = 0
    # This only decides how soon its formulas repeat.
    shards_per_round: int = 1
    is_handwritten: bool = False


def _varied(first: int) -> list[Typeface]:
    """Kinds start at different typefaces, so that a few rounds cover them all."""
    return OTHER_TYPEFACES[first:] + OTHER_TYPEFACES[:first]


_PHYSICS = ["im2latex", "hepth_2003", "texnet", "pix2tex_mixed"]
_GENERAL = ["arxiv_papers", "wikipedia_stats", "wikipedia_pix2tex", "school_maths"]
_INLINE = ["arxiv_papers_inline", "arxiv_snippets"]
_FOR_SWAPPING = ["hepth_2003", "arxiv_papers_inline", "wikipedia_stats"]
_FOR_COMPOSING = ["hepth_2003", "wikipedia_stats"]

# Their order is part of the trainer's random stream.
KINDS = {
    "physics": Kind(
        _PHYSICS, [TWELVE_POINT], weight=0.33, degraded=0.08, as_pages=0.9, shards_per_round=5
    ),
    "spliced": Kind(
        _PHYSICS, [TWELVE_POINT], weight=0.13, degraded=0.08, as_pages=0.9, shards_per_round=2
    ),
    "general": Kind(
        _GENERAL, _varied(10), weight=0.17, degraded=0.6, as_pages=0.1, shards_per_round=3
    ),
    "inline": Kind(_INLINE, _varied(15), weight=0.04, degraded=0.6),
    "tables": Kind(["hepth_arrays"], _varied(0), weight=0.04, degraded=0.3, as_pages=0.6),
    "rare": Kind(_FOR_SWAPPING, _varied(5), weight=0.05, degraded=0.4, as_pages=0.3),
    "fragments": Kind(_FOR_COMPOSING, _varied(10), weight=0.22, degraded=0.85, shards_per_round=3),
    "symbols": Kind([], _varied(15), weight=0.08, degraded=0.9, shards_per_round=4),
    "lines": Kind(_FOR_COMPOSING, _varied(15), weight=0.02, degraded=0.4, as_pages=0.5),
    "chains": Kind(_FOR_COMPOSING, _varied(0), weight=0.01, degraded=0.3, as_pages=0.3),
    "words": Kind(_FOR_COMPOSING, _varied(5), weight=0.025, degraded=0.6, as_pages=0.3),
    "handwritten": Kind(
        ["school_maths"], [PLAINEST_TYPEFACE], weight=0.33, degraded=1, is_handwritten=True
    ),
}

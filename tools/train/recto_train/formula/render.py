"""Typesets the corpus into shards. Shards that exist are kept, so a run can be continued."""

import argparse
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path
from random import Random

from . import compose
from .corpus import Corpus
from .simplify import simplify
from .tree import Node, Table, UnsupportedError
from .typeset import IM2LATEX_TYPEFACE, OTHER_TYPEFACES, typeset
from .write import write

_LINES_PER_SHARD = 4000
_MOST_TOKENS = 320
_PHYSICS = ["im2latex", "hepth_2003", "texnet", "pix2tex_mixed"]
_GENERAL = ["arxiv_papers", "wikipedia_stats", "wikipedia_pix2tex", "school_maths"]
_INLINE = ["arxiv_papers_inline", "arxiv_snippets"]
# Each kind of shard, and the sources that it is made from.
KINDS = {
    "physics": _PHYSICS,
    "general": _GENERAL,
    "inline": _INLINE,
    "tables": ["hepth_arrays"],
    "rare": ["hepth_2003", "arxiv_papers_inline", "wikipedia_stats"],
    "fragments": ["hepth_2003", "wikipedia_stats"],
    "lines": ["arxiv_papers"],
    "chains": ["hepth_2003", "wikipedia_stats"],
}
# One round of shards. The trainer sets the mix; this only decides how soon each kind repeats.
_ROUND = ["physics", "general", "rare", "physics", "tables", "general", "inline", "physics"]
_ROUND += ["general", "fragments", "lines", "general", "chains"]


class Renderer:
    def __init__(self, corpus: Corpus) -> None:
        self._corpus = corpus
        self._shuffled_lines = cache(self._read_shuffled)

    def _read_shuffled(self, source: str) -> list[str]:
        lines = self._corpus.lines(source)
        Random(source).shuffle(lines)
        return lines

    def _slice(self, sources: list[str], number: int) -> list[list[Node]]:
        """The number-th slice of the sources, starting over when they are used up."""
        total = sum(len(self._shuffled_lines(source)) for source in sources)
        slices = max(1, total // _LINES_PER_SHARD)
        return [
            tree
            for source in sources
            for tree in self._corpus.formulas(
                source, self._shuffled_lines(source)[number % slices :: slices]
            )
        ]

    def _composed(self, kind: str, number: int, random: Random) -> Iterator[list[Node]]:
        trees = self._slice(KINDS[kind], number)
        if kind == "rare":
            yield from (compose.with_rare_symbols(tree, random) for tree in trees)
        elif kind == "fragments":
            varied = (
                random.choice((tree, compose.with_rare_symbols(tree, random))) for tree in trees
            )
            yield from (compose.fragment(tree, random) for tree in varied)
        elif kind == "chains":
            yield from (compose.chain(tree, random) for tree in trees)
        elif kind == "lines":
            short = [tree for tree in trees if len(write(tree).tokens) < 70]
            for _ in range(len(short)):
                yield compose.stacked(random.sample(short, random.choice((2, 2, 2, 3, 4))), random)
        elif kind == "tables":
            neighbours = self._slice(["hepth_2003"], number)
            for table, *_ in trees:
                if isinstance(table, Table):
                    yield compose.bracketed(table, random.choice(neighbours)[:8], random)
        else:
            yield from trees

    def render(self, kind: str, number: int, path: Path) -> int:
        random = Random(f"{kind}{number}")
        formulas = []
        for tree in self._composed(kind, number, random):
            with suppress(UnsupportedError):
                simple = simplify(tree)
                written = write(simple)
                if len(written.tokens) <= _MOST_TOKENS and not self._corpus.is_held_out(simple):
                    formulas.append(written)
        typeface = IM2LATEX_TYPEFACE
        if kind != "physics" and number % 3:
            turn = number - number // 3 + 4 * list(KINDS).index(kind)
            typeface = OTHER_TYPEFACES[turn % len(OTHER_TYPEFACES)]
        shard = typeset(formulas, typeface, inline=kind == "inline" and number % 2 == 1)
        shard.save(path)
        return len(shard)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path, help="the folder with text/ and im2latex/")
    parser.add_argument("shards", type=Path, help="the folder to write")
    parser.add_argument("--rounds", type=int, default=9, help="about 40,000 formulas each")
    arguments = parser.parse_args()
    arguments.shards.mkdir(parents=True, exist_ok=True)
    renderer = Renderer(Corpus(arguments.corpus))
    kinds = _ROUND * arguments.rounds
    for index, kind in enumerate(kinds):
        number = kinds[:index].count(kind)
        path = arguments.shards / f"{kind}-{number:03}.npz"
        if not path.exists():
            print(f"{path.name}: {renderer.render(kind, number, path)} formulas", flush=True)


if __name__ == "__main__":
    main()

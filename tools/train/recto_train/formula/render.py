"""Typesets the corpus into shards. Shards that exist are kept, so a run can be continued."""

import argparse
import re
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path
from random import Random

from . import compose
from .corpus import Corpus
from .kinds import KINDS, Kind
from .parse import parse
from .simplify import simplify
from .tree import Node, Table, UnsupportedError
from .typeset import PAGE_TYPEFACES, Typeface, typeset
from .write import write

_LINES_PER_SHARD = 4000
_MOST_TOKENS = 320
_WORDS = Path("/usr/share/dict/american-english")
# What a pen does not show.
_PRINT_ONLY = re.compile(r"\\(?:left|right)(?![a-z])\.?|\\(?:bf|mathrm|mathbb|q?quad|[,:;! ])|~")


def _typeface(kind: Kind, number: int) -> Typeface:
    # Steps of the golden ratio spread a kind's few shards evenly over the choices.
    spread = number * 0.618 % 1
    if spread < kind.as_pages:
        return PAGE_TYPEFACES[spread > 0.62 * kind.as_pages]
    return kind.typefaces[number % len(kind.typefaces)]


def _shorter(trees: list[list[Node]], tokens: int) -> list[list[Node]]:
    return [tree for tree in trees if len(write(tree).tokens) < tokens]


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

    def _composed(self, kind: str, number: int, amsmath: bool) -> Iterator[list[Node]]:
        random = Random(f"{kind}{number}")
        trees = self._slice(KINDS[kind].sources, number)
        match kind:
            case "spliced":
                yield from (compose.spliced(tree, random.choice(trees), random) for tree in trees)
            case "rare":
                yield from (compose.with_rare_symbols(tree, random) for tree in trees)
            case "fragments":
                for tree in trees[::2]:
                    varied = compose.with_rare_symbols(tree, random, random.choice((0, 0, 0.3)))
                    yield compose.fragment(varied, random)
            case "symbols":
                yield from compose.lone_symbols()
            case "chains":
                yield from (compose.chain(tree, random) for tree in trees[::5])
            case "lines":
                short = [tree for tree in _shorter(trees, 70) if compose.first_relation(tree)]
                for count in random.choices((2, 2, 2, 3, 3, 4, 5), k=len(short) // 2):
                    yield compose.stacked(random.sample(short, count), random, amsmath)
            case "words":
                words = re.findall("^[a-z]{2,10}$", _WORDS.read_text("utf-8"), re.MULTILINE)
                short = _shorter(trees, 40)
                yield from (compose.worded(short, words, random) for _ in trees[::3])
            case "handwritten":
                for tree in _shorter(trees, 45):
                    with suppress(UnsupportedError):
                        yield parse(_PRINT_ONLY.sub(" ", " ".join(write(tree).tokens)))
                    yield compose.arithmetic(random)
            case "tables":
                neighbours = self._slice(["hepth_2003"], number)
                for table, *_ in trees:
                    if isinstance(table, Table):
                        start = random.choice(neighbours)[:8]
                        yield compose.bracketed(table, start, random, amsmath)
            case _:
                yield from trees

    def render(self, kind: str, number: int, path: Path) -> int:
        typeface = _typeface(KINDS[kind], number)
        formulas = []
        for tree in self._composed(kind, number, amsmath=typeface not in PAGE_TYPEFACES):
            with suppress(UnsupportedError):
                simple = simplify(tree)
                written = write(simple)
                if len(written.tokens) <= _MOST_TOKENS and not self._corpus.is_held_out(
                    written.tokens
                ):
                    formulas.append(written)
        shard = typeset(formulas, typeface, inline=kind == "inline" and number % 2 == 1)
        shard.save(path)
        return len(shard)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path, help="the folder with text/ and im2latex/")
    parser.add_argument("shards", type=Path, help="the folder to write")
    parser.add_argument("--rounds", type=int, default=7, help="about 62,000 formulas each")
    arguments = parser.parse_args()
    arguments.shards.mkdir(parents=True, exist_ok=True)
    renderer = Renderer(Corpus(arguments.corpus))
    kinds = [name for name, kind in KINDS.items() for _ in range(kind.shards_per_round)]
    kinds *= arguments.rounds
    for index, kind in enumerate(kinds):
        number = kinds[:index].count(kind)
        path = arguments.shards / f"{kind}-{number:03}.npz"
        if not path.exists():
            print(f"{path.name}: {renderer.render(kind, number, path)} formulas", flush=True)


if __name__ == "__main__":
    main()

"""Turns the corpus into shards. Shards that exist are kept, so a run can be continued."""

import argparse
import pickle
from functools import cache
from pathlib import Path
from random import Random

from recto_train.resuming import save_pickle

from .corpus import Corpus
from .kinds import KINDS, Kind
from .printing.catalogue import CATALOGUE
from .printing.glyphs import build_atlas
from .recipes import Recipes, Trees
from .symbols import TEXT_ONLY
from .tree import Command
from .typeset import typeset
from .write import write

ATLAS_FILE = "glyphs.pickle.gz"
_LINES_PER_SHARD = 4000
_MOST_TOKENS = 320


class Renderer:
    def __init__(self, corpus: Corpus, *, for_calibration: bool = False) -> None:
        self._corpus = corpus
        self._for_calibration = for_calibration
        self._shuffled_lines = cache(self._read_shuffled)

    def _read_shuffled(self, source: str, recipe: str, by_tex: bool) -> list[str]:
        lines = self._corpus.lines(source, for_calibration=self._for_calibration)
        Random(f"{source}{recipe}{by_tex}").shuffle(lines)
        return lines

    def formulas(self, kind: Kind, number: int) -> Trees:
        """From the number-th slice of each source, starting over when one is used up."""
        by_tex, trees = bool(kind.typefaces), Trees()
        for source, share in kind.sources.items():
            lines = self._shuffled_lines(source, kind.recipe, by_tex)
            count = min(len(lines), round(share * _LINES_PER_SHARD))
            taken = [lines[i % len(lines)] for i in range(number * count, (number + 1) * count)]
            trees += self._corpus.formulas(source, taken)
        random = Random(f"{kind.recipe}{by_tex}{number}{self._for_calibration}")
        kept = []
        for tree in Recipes(trees, random, by_tex).made_by(kind.recipe):
            unnumbered = [n for n in tree if not (isinstance(n, Command) and n.name == r"\tag")]
            tokens = write(unnumbered).tokens
            can_print = not by_tex or set(tokens).isdisjoint(TEXT_ONLY)
            if can_print and len(tokens) <= _MOST_TOKENS and not self._corpus.is_held_out(tokens):
                kept.append(tree)
        return kept

    def render(self, kind: Kind, number: int, path: Path) -> int:
        trees = self.formulas(kind, number)
        if not kind.typefaces:
            save_pickle(path, [pickle.dumps(tree) for tree in trees])
            return len(trees)
        shard = typeset(list(map(write, trees)), kind.typefaces[number % len(kind.typefaces)])
        shard.save(path)
        return len(shard)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path, help="the folder with text/ and im2latex/")
    parser.add_argument("shards", type=Path, help="the folder to write")
    parser.add_argument("--rounds", type=int, default=10, help="about 57,000 formulas each")
    parser.add_argument(
        "--hold-out", type=Path, nargs="+", default=[], help="more label tables to keep out"
    )
    arguments = parser.parse_args()
    arguments.shards.mkdir(parents=True, exist_ok=True)
    if not (arguments.shards / ATLAS_FILE).exists():
        save_pickle(arguments.shards / ATLAS_FILE, build_atlas(CATALOGUE))
    renderer = Renderer(Corpus(arguments.corpus, arguments.hold_out))
    names = [name for name, kind in KINDS.items() for _ in range(kind.shards_per_round)]
    names *= arguments.rounds
    for index, name in enumerate(names):
        number, kind = names[:index].count(name), KINDS[name]
        path = arguments.shards / f"{name}-{number:03}.{'npz' if kind.typefaces else 'gz'}"
        if not path.exists():
            print(f"{path.name}: {renderer.render(kind, number, path)} formulas", flush=True)


if __name__ == "__main__":
    main()

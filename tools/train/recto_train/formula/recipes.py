"""Makes a shard's formulas from trees of the corpus."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cache
from random import Random

from . import compose, wording
from .constructs import Constructs
from .parse import letters
from .plain import is_tall, plain
from .simplify import simplify
from .symbols import CLOSERS, OPENERS
from .tree import Delimited, Node, Scripts, Symbol, Table, UnsupportedError
from .write import write

Trees = list[list[Node]]
_words = cache(wording.Wording)
_NUMBERED = 0.2


def _shorter(trees: Trees, tokens: int) -> Trees:
    return [tree for tree in trees if len(write(tree).tokens) < tokens]


def _with_grown_brackets(body: list[Node]) -> list[Node]:
    """Printers match brackets to their contents more often than authors do."""
    result: list[Node] = []
    starts = []
    for node in body:
        sign = node.base if isinstance(node, Scripts) else node
        name = sign.name if isinstance(sign, Symbol) else ""
        if name in OPENERS and sign is node:
            starts.append((len(result), name))
        elif name in CLOSERS and starts:
            start, opener = starts.pop()
            if is_tall(result[start + 1 :]):
                fenced = Delimited(opener, result[start + 1 :], name)
                node = Scripts(fenced, node.sub, node.sup) if isinstance(node, Scripts) else fenced
                del result[start:]
        result.append(node)
    return result


class Recipes:
    """With `by_tex`, the formulas hold nothing that only our own typesetter can print."""

    def __init__(self, trees: Trees, random: Random, by_tex: bool) -> None:
        self._trees, self._random, self._by_tex = trees, random, by_tex

    def made_by(self, recipe: str) -> Iterator[list[Node]]:
        for tree in self._trees:
            with suppress(UnsupportedError):
                yield getattr(self, recipe)(tree)

    def _chance(self, probability: float) -> bool:
        return self._random.random() < probability

    @cache  # noqa: B019
    def _pool(self, tokens: int, with_relation: bool = False) -> Trees:
        short = _shorter(self._trees, tokens)
        return [tree for tree in short if compose.first_relation(tree) or not with_relation]

    def _short(self) -> list[Node]:
        return self._random.choice(self._pool(28))

    def verbatim(self, tree: list[Node]) -> list[Node]:
        return tree

    def spliced(self, tree: list[Node]) -> list[Node]:
        if self._chance(0.15):
            return simplify(compose.with_rare_symbols(tree, self._random))
        return simplify(compose.spliced(tree, self._random.choice(self._trees), self._random))

    def arrays(self, tree: list[Node]) -> list[Node]:
        if not isinstance(table := tree[0], Table):
            raise UnsupportedError("not an array")
        row = self._random.choice(table.rows)
        neighbour = [*(row.cells[0][:4] if row.cells else []), Symbol("=")]
        return simplify(compose.bracketed(table, neighbour, self._random))

    def fragments(self, tree: list[Node]) -> list[Node]:
        if self._chance(0.25):
            return self._random.choice(compose.lone_symbols())
        varied = compose.with_rare_symbols(tree, self._random, self._random.choice((0, 0, 0.3)))
        return plain(simplify(compose.fragment(varied, self._random)))

    def displays(self, tree: list[Node]) -> list[Node]:
        """As books and papers have them, labelled as a person would type them."""
        random, chance = self._random, self._chance
        body = self._display(tree)
        if chance(0.45):
            body = compose.relettered(body, random)
        if chance(0.15):
            body = compose.with_rare_symbols(body, random, random.choice((0.05, 0.1, 0.3)))
        if chance(0.07):
            body = _words().with_named_things(body, random)
        if not self._by_tex and chance(0.012):
            body = wording.with_foreign_words(body, random)
        body = plain(simplify(compose.with_ending(body, random)))
        if chance(0.7):
            body = _with_grown_brackets(body)
        return wording.numbered(body, random, not self._by_tex) if chance(_NUMBERED) else body

    def _display(self, tree: list[Node]) -> list[Node]:
        random, words = self._random, _words()
        constructs = Constructs(self._short, words, random)
        if len(write(tree).tokens) > random.uniform(60, 220):
            tree = random.choice(self._pool(70))

        def lines() -> list[Node]:
            count = random.choices((2, 3, 4, 5, 6), (55, 25, 11, 5, 4))[0]
            pool = self._pool(random.choice((35, 60 if count > 3 else 80)), True)
            return compose.stacked(random.sample(pool, count), random)

        def with_condition() -> list[Node]:
            gap = Symbol(random.choice((r"\quad", r"\qquad")))
            join = random.choice((words.join(random), [Symbol(random.choice(",,;")), gap]))
            aside = [gap, Symbol("("), *constructs.condition(), Symbol(")")]
            start = random.choice(self._pool(45))
            return start + random.choices((join + self._short(), aside), (4, 1))[0]

        def simple() -> list[Node]:
            return compose.arithmetic(random) if self._chance(0.4) else self._short()

        ways: dict[Callable[[], list[Node]], float] = {
            lambda: tree: 55,
            lines: 11,
            with_condition: 6,
            lambda: constructs.added_to(random.choice((simple(), self._short()))): 11,
            constructs.matrices: 5,
            constructs.cases: 2,
            lambda: words.in_words(random): 3.5,
            lambda: words.sentence(lambda: compose.fragment(self._short(), random), random): 2.5,
            lambda: [*self._short()[:3], *letters("="), *wording.quantity(random)]: 2.5,
            lambda: wording.reaction(random): 1,
            lambda: compose.arithmetic(random): 2,
            lambda: compose.chain(self._short(), random): 1,
        }
        return random.choices(list(ways), list(ways.values()))[0]()

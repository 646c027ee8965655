"""Makes the kinds of formula that the corpus lacks out of those that it has."""

from dataclasses import replace
from random import Random
from string import ascii_letters, ascii_uppercase, digits

from . import symbols
from .parse import letters
from .tree import Command, Delimited, Group, Node, Row, Scripts, Symbol, Table

_LETTERS = [*ascii_letters, *symbols.GREEK, *symbols.ORDINARY]
_KINDS = [_LETTERS, list(digits), symbols.BINARY, symbols.RELATIONS, symbols.BIG_OPERATORS]
_KINDS += [symbols.INTEGRALS]
_KIND_OF = {name: kind for kind in _KINDS for name in kind}
_BRACKETS = [("(", ")")] * 5 + [("[", "]")] * 4 + [("|", "|"), (r"\{", r"\}"), (r"\|", r"\|")]


def _first_relation(body: list[Node]) -> int:
    is_relation = (isinstance(node, Symbol) and node.name in symbols.RELATIONS for node in body)
    return next((index for index, found in enumerate(is_relation) if found), 0)


def with_rare_symbols(body: list[Node], random: Random, share: float = 0.35) -> list[Node]:
    """Swaps some symbols at random, so that rare ones are seen and none can be guessed."""

    def swap_all(nodes: list[Node]) -> list[Node]:
        return [swap(node) for node in nodes]

    def swap(node: Node) -> Node:
        match node:
            case Symbol(name) if name in _KIND_OF and random.random() < share:
                if _KIND_OF[name] is _LETTERS and random.random() < 0.3:
                    return _decorated_letter(random)
                return Symbol(random.choice(_KIND_OF[name]))
            case Scripts(base, sub, sup):
                return replace(
                    node, base=swap(base), sub=sub and swap_all(sub), sup=sup and swap_all(sup)
                )
            case Group(inner) | Delimited(_, inner, _):
                return replace(node, body=swap_all(inner))
            case Command(name, arguments) if name not in symbols.FONTS + symbols.OPERATOR_NAMES:
                return replace(node, arguments=[swap_all(argument) for argument in arguments])
        return node

    return swap_all(body)


def _decorated_letter(random: Random) -> Node:
    name = random.choice(symbols.FONTS * 2 + symbols.ACCENTS[:-2])
    capitals_only = name in symbols.commands("cal mathbb")
    return Command(
        name, [letters(random.choice(ascii_uppercase if capitals_only else ascii_letters))]
    )


def fragment(body: list[Node], random: Random) -> list[Node]:
    """A symbol or a few, or a number."""
    if random.random() < 0.1:
        return letters(f"{10 ** random.uniform(-1, 6):.{random.choice((0, 0, 1, 2, 4))}f}")
    start = random.randrange(len(body))
    return body[start : start + random.choice((1, 1, 1, 2, 3, 4))]


def chain(body: list[Node], random: Random) -> list[Node]:
    """A run of like terms, in which the decoder can keep its place only by position."""
    start = random.randrange(len(body))
    term = body[start : start + random.choice((1, 2, 2, 3, 4))]
    joins = random.choice(("+", "+", "+-", "+-=", ","))
    result = list(term)
    for _ in range(random.randint(2, 16)):
        result += [Symbol(random.choice(joins)), *with_rare_symbols(term, random, share=0.2)]
    return result


def stacked(lines: list[list[Node]], random: Random) -> list[Node]:
    """Several lines as one display."""
    if random.random() < 0.25:
        return [Table("gathered", [Row([line]) for line in lines])]
    cuts = [(line[: _first_relation(line)], line[_first_relation(line) :]) for line in lines]
    rows = [Row([left, right]) for left, right in cuts]
    if random.random() < 0.4:
        for row in rows[1:]:
            row.cells[0] = []
    return [Table("aligned", rows)]


def bracketed(table: Table, neighbour: list[Node], random: Random) -> list[Node]:
    """A bare array as a matrix or as cases, after the left side of another formula."""
    start = neighbour[: _first_relation(neighbour) + 1] if random.random() < 0.85 else []
    end = letters(random.choice(("", "", ",", ".")))
    if set(table.columns) <= set("c|"):
        if "|" not in table.columns and random.random() < 0.35:
            table = Table("matrix", table.rows)
        left, right = random.choice(_BRACKETS)
        return [*start, Delimited(left, [table], right), *end]
    if table.columns.startswith("r") or len(table.rows) == 1:
        return [table]
    if table.columns in ("l", "ll") and random.random() < 0.5:
        return [*start, Table("cases", table.rows)]
    return [*start, Delimited(r"\{", [table], ".")]

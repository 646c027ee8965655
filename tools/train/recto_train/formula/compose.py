"""Makes the kinds of formula that the corpus lacks out of those that it has."""

from dataclasses import replace
from random import Random
from string import ascii_letters, ascii_uppercase, digits

from . import symbols
from .parse import letters, parse
from .tree import Command, Delimited, Group, Node, Row, Scripts, Symbol, Table
from .write import write

_LETTERS = [*ascii_letters, *symbols.GREEK, *symbols.ORDINARY]
_KINDS = [_LETTERS, list(digits), symbols.BINARY, symbols.RELATIONS, symbols.BIG_OPERATORS]
_KINDS += [symbols.INTEGRALS]
_KIND_OF = {name: kind for kind in _KINDS for name in kind}
_SIGNS = set(symbols.ATOMS) - {*_LETTERS, *digits}
_BRACKETS = [("(", ")")] * 5 + [("[", "]")] * 4 + [("|", "|"), (r"\{", r"\}"), (r"\|", r"\|")]
_SHORT_WORDS = "the of and to in is for a that with as by on if where are not it at or all"


def first_relation(body: list[Node]) -> int:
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
    # Hardly anyone cuts out a formula from a sign or a bracket on.
    weights = [0.1 if isinstance(node, Symbol) and node.name in _SIGNS else 1 for node in body]
    [start] = random.choices(range(len(body)), weights)
    return body[start : start + random.choice((1, 1, 1, 2, 2, 3, 4))]


def lone_symbols() -> list[list[Node]]:
    """Each letter and digit twice, and each sign once."""
    names = [*_KIND_OF, *ascii_letters, *symbols.GREEK, *digits]
    return [[Symbol(name)] for name in names]


def chain(body: list[Node], random: Random) -> list[Node]:
    """A run of like terms, in which the decoder can keep its place only by position."""
    start = random.randrange(len(body))
    term = body[start : start + random.choice((1, 2, 2, 3, 4))]
    joins = random.choice(("+", "+", "+-", "+-=", ","))
    result = list(term)
    for _ in range(random.randint(2, 16)):
        result += [Symbol(random.choice(joins)), *with_rare_symbols(term, random, share=0.2)]
    return result


def spliced(first: list[Node], second: list[Node], random: Random) -> list[Node]:
    """The start of one formula and the end of another, which the decoder cannot know by heart."""
    start = first[: random.randint(len(first) // 2, len(first))]
    end = second[random.randint(0, len(second) // 2) :]
    if start and start[-1] in letters(".,"):
        gap = random.choice((r"\quad", r"\qquad", r"\;", r"\,", "~", symbols.CONTROL_SPACE))
        start += [Symbol(gap)] * (1 if "quad" in gap else random.randint(1, 5))
    return with_rare_symbols(start + end, random, share=0.04)


def stacked(lines: list[list[Node]], random: Random, amsmath: bool) -> list[Node]:
    """Several lines as one display."""
    if random.random() < 0.3:
        rows = [Row([line]) for line in lines]
        return [Table("gathered", rows) if amsmath else Table("array", rows, random.choice("lc"))]
    columns = "rl" if amsmath else random.choice(("rcl", "rcl", "rl", "ll", "lll", "ccc", "lcl"))
    rows = []
    continues = random.random() < 0.4
    for line in lines:
        cut = first_relation(line)
        left = [] if continues and rows else line[:cut]
        right = [line[cut:]] if len(columns) == 2 else [line[cut : cut + 1], line[cut + 1 :]]
        rows.append(Row([left, *right]))
    return [Table("aligned", rows) if amsmath else Table("array", rows, columns)]


def worded(formulas: list[list[Node]], words: list[str], random: Random) -> list[Node]:
    """A line or a paragraph of words with maths among them."""

    def word() -> str:
        text = random.choice(_SHORT_WORDS.split() if random.random() < 0.4 else words)
        return text.capitalize() if random.random() < 0.08 else text

    def line(length: int) -> list[Node]:
        result: list[Node] = []
        while len(write(result).tokens) < length:
            text = "~".join(word() for _ in range(random.randint(1, 5)))
            result += [Symbol("~"), Command(r"\mathrm", [letters(text)]), Symbol("~")]
            result += fragment(random.choice(formulas), random)
        return result

    length = random.randint(8, 50)
    if random.random() < 0.75:
        return fragment(random.choice(formulas), random) + line(length // 2)
    rows = [Row([[], line(length)]) for _ in range(random.randint(2, 4))]
    display = [Symbol(r"\qquad"), *random.choice(formulas)]
    rows[random.randrange(len(rows))].cells[1] = random.choice((display, line(length)))
    return [Table("aligned", rows)]


def arithmetic(random: Random) -> list[Node]:
    """A line from an exercise book."""

    def term(depth: int) -> str:
        number = f"{10 ** random.uniform(0, 2.8):.{random.choice((0, 0, 0, 0, 1, 2))}f}"
        letter = random.choice("xxxxxyyabmn" + random.choice((ascii_letters, "tkch")))
        terms = [number] * 4 + [letter, letter, number + letter, f"{number[0]}{letter}^2"]
        if depth and random.random() < 0.3:
            inner, other = side(depth - 1), term(depth - 1)
            terms = [f"({inner})", f"{number[0]}({inner})", f"[{inner}]", rf"\sqrt{{{other}}}"]
            terms += [rf"\frac{{{other}}}{{{term(0)}}}"] * 3
        return random.choice(terms)

    def side(depth: int) -> str:
        signs = random.choices(("+", "+", "-", "-", r"\times ", r"\div "), k=random.randint(0, 2))
        return term(depth) + "".join(sign + term(depth) for sign in signs)

    return parse(random.choice((side(2), side(1), "")) + random.choice("======<>") + side(1))


def bracketed(table: Table, neighbour: list[Node], random: Random, amsmath: bool) -> list[Node]:
    """A bare array as a matrix or as cases, after the left side of another formula."""
    start = neighbour[: first_relation(neighbour) + 1] if random.random() < 0.85 else []
    end = letters(random.choice(("", "", ",", ".")))
    if set(table.columns) <= set("c|"):
        if amsmath and "|" not in table.columns and random.random() < 0.6:
            table = Table("matrix", table.rows)
        left, right = random.choice(_BRACKETS)
        return [*start, Delimited(left, [table], right), *end]
    if table.columns.startswith("r") or len(table.rows) == 1:
        return [table]
    if amsmath and table.columns in ("l", "ll") and random.random() < 0.7:
        return [*start, Table("cases", table.rows)]
    return [*start, Delimited(r"\{", [table], ".")]

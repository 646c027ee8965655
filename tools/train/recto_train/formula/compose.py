"""Makes the kinds of formula that the corpus lacks out of those that it has."""

from functools import cache
from random import Random
from string import ascii_letters, ascii_uppercase, digits

from . import symbols
from .parse import letters, parse
from .tree import Command, Delimited, Node, Row, Scripts, Symbol, Table, rewritten

_LETTERS = [*ascii_letters, *symbols.GREEK, *symbols.ORDINARY]
_UNUSUAL = ["o", "O", *symbols.commands("iota upsilon Upsilon varpi varrho varsigma varkappa Xi")]
_USUAL_LETTERS = [name for name in (*ascii_letters, *symbols.GREEK) if name not in _UNUSUAL]
_KINDS = [_LETTERS, list(digits), symbols.BINARY, symbols.RELATIONS, symbols.BIG_OPERATORS]
_KINDS += [symbols.INTEGRALS]
_KIND_OF = {name: kind for kind in _KINDS for name in kind}
_SIGNS = set(symbols.ATOMS) - {*_LETTERS, *digits}
BRACKETS = [("(", ")")] * 5 + [("[", "]")] * 4 + [("|", "|"), (r"\{", r"\}"), (r"\|", r"\|")]


def first_relation(body: list[Node]) -> int:
    is_relation = (isinstance(node, Symbol) and node.name in symbols.RELATIONS for node in body)
    return next((index for index, found in enumerate(is_relation) if found), 0)


def with_rare_symbols(body: list[Node], random: Random, share: float = 0.35) -> list[Node]:
    """Swaps some symbols at random, so that rare ones are seen and none can be guessed."""

    def swap(node: Node) -> list[Node] | None:
        if not isinstance(node, Symbol) or node.name not in _KIND_OF or random.random() >= share:
            return None
        if _KIND_OF[node.name] is _LETTERS and random.random() < 0.3:
            return [_decorated_letter(random)]
        return [Symbol(random.choice(_KIND_OF[node.name]))]

    return rewritten(body, swap)


def relettered(body: list[Node], random: Random) -> list[Node]:
    """As another author would write it: some letters are others, or bold, or marked, throughout."""
    [manner] = random.choices(("others", "bold", "marked", "script"), (5, 2, 3, 1))

    @cache
    def new_letter(name: str) -> Node | None:
        if random.random() > 0.4:
            return None
        letter = Symbol(random.choice(_USUAL_LETTERS))
        if manner == "bold":
            letter = random.choice((letter, Symbol(name)))
            upright = (len(letter.name) == 1 and random.random() < 0.8) or letter.name[
                1:2
            ].isupper()
            return Command(r"\bf" if upright else r"\boldsymbol", [[letter]])
        if manner == "script":
            font = random.choice(symbols.commands("cal cal cal mathbb mathfrak"))
            return (
                Command(font, [letters(random.choice(ascii_uppercase))]) if name.isupper() else None
            )
        if manner == "marked":
            accent = random.choice(symbols.commands("hat hat bar bar tilde dot dot ddot vec"))
            return Command(accent, [[Symbol(name)]]) if random.random() < 0.5 else None
        return letter

    def change(node: Node) -> list[Node] | None:
        base, sub, sup = (
            (node.base, node.sub, node.sup) if isinstance(node, Scripts) else (node, None, None)
        )
        if not isinstance(base, Symbol) or _KIND_OF.get(base.name) is not _LETTERS:
            return None
        if manner == "marked" and not sup and random.random() < 0.15:
            return [
                Scripts(
                    base,
                    sub,
                    parse(random.choice((r"\prime", r"\prime", r"\prime\prime", "*", "*"))),
                )
            ]
        new = new_letter(base.name)
        # Scripts are seldom bold or marked.
        if isinstance(node, Scripts):
            return None if manner == "others" else [Scripts(new or base, sub, sup)]
        return [new] if new else None

    return rewritten(body, change)


def with_ending(body: list[Node], random: Random) -> list[Node]:
    """A stop, a comma or nothing, at random: only the image can tell."""
    match body:
        case [*rest, Table("aligned" | "gathered" as name, [*rows, Row([*cells, last])])]:
            return [*rest, Table(name, [*rows, Row([*cells, with_ending(last, random)])])]
    bare = body[:-1] if body[1:] and body[-1] in letters(".,;") else body
    return bare + letters(random.choices(("", ".", ",", ";"), (45, 27, 26, 2))[0])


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


@cache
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


def stacked(lines: list[list[Node]], random: Random) -> list[Node]:
    """Several lines as one display."""
    if random.random() < 0.2:
        return [Table("gathered", [Row([line]) for line in lines])]
    if random.random() < 0.12:
        return [Table("aligned", [Row([[], line]) for line in lines])]
    rows: list[Row] = []
    continues = random.random() < 0.4
    for line in lines:
        cut = first_relation(line)
        left = [] if continues and rows else line[:cut]
        rows.append(Row([left, line[cut:]]))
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


def bracketed(table: Table, neighbour: list[Node], random: Random) -> list[Node]:
    """A bare array as a matrix or as cases, after the left side of another formula."""
    start = neighbour[: first_relation(neighbour) + 1] if random.random() < 0.85 else []
    end = letters(random.choice(("", "", ",", ".")))
    if set(table.columns) <= set("c|"):
        left, right = random.choice(BRACKETS)
        return [*start, Delimited(left, [table], right), *end]
    if table.columns.startswith("r") or len(table.rows) == 1:
        return [table]
    return [*start, Delimited(r"\{", [table], ".")]

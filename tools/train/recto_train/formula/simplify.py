"""Rewrites a tree so that formulas that print alike are spelt alike, in the taught notation."""

from collections.abc import Iterator
from enum import IntEnum
from itertools import groupby

from . import symbols
from .parse import letters
from .symbols import SYNONYMS, commands
from .tree import (
    Command,
    Delimited,
    Group,
    Node,
    Row,
    Scripts,
    Sized,
    Symbol,
    Table,
    UnsupportedError,
)


class Size(IntEnum):
    DISPLAY = 0
    TEXT = 1
    SCRIPT = 2

    def smaller(self) -> "Size":
        return Size(min(self + 1, Size.SCRIPT))


_ATOMS = {*symbols.ATOMS, symbols.UNKNOWN}
_SPACES = set(symbols.SPACES)
_LARGE = set(symbols.INTEGRALS + symbols.BIG_OPERATORS)
_INFIX = set(symbols.BINARY + symbols.RELATIONS)
_SWITCHES = set(commands("cal bf sf tt boldmath"))
_INVISIBLE = set(
    commands("""nonumber notag tag middle protect relax hfill hfil label vphantom vspace vskip it
    mit sl em / allowbreak nolinebreak small footnotesize scriptsize tiny large Large normalsize
    strut mathstrut smallskip medskip bigskip normalfont upshape unboldmath -""")
)
_TRANSPARENT = set(
    commands(
        "mathit textit emph mathrel mathbin mathord mathopen mathclose smash lefteqn ensuremath"
    )
)
_FENCES = {r"\ket": ("|", r"\rangle"), r"\bra": (r"\langle", "|")}
_FENCES |= {r"\norm": (r"\|", r"\|"), r"\abs": ("|", "|")}
_EMS = {"pt": 1 / 12, "mm": 0.237, "cm": 2.37, "in": 6.02, "em": 1.0, "ex": 0.43, "mu": 1 / 18}
_SPACE_WIDTHS = [(2.0, r"\qquad"), (1.0, r"\quad"), (0.28, r"\;"), (0.17, r"\,")]
_TABLE_NAMES = {"split": "aligned", "smallmatrix": "matrix", "dcases": "cases"}
_TABLE_NAMES |= {"align": "aligned", "align*": "aligned", "gather": "gathered"}


def simplify(body: list[Node]) -> list[Node]:
    """Raises UnsupportedError for notation outside the vocabulary."""
    simple = _trimmed(_sequence(body, Size.DISPLAY, Size.DISPLAY))
    if not simple:
        raise UnsupportedError("nothing is printed")
    return simple


def _name(node: Node) -> str:
    return node.name if isinstance(node, Symbol) else ""


def _trimmed(body: list[Node]) -> list[Node]:
    printed = [index for index, node in enumerate(body) if _name(node) not in _SPACES]
    return body[printed[0] : printed[-1] + 1] if printed else []


def _sequence(body: list[Node], wanted: Size, given: Size) -> list[Node]:
    """``wanted`` is the size the author set; ``given`` is the size with no style switches."""
    result: list[Node] = []
    for index, node in enumerate(body):
        name = _name(node)
        if SYNONYMS.get(name, name) in symbols.STYLES:
            wanted = Size.DISPLAY if name == r"\displaystyle" else Size.TEXT
        elif name in _SWITCHES:
            return result + _command(Command(name, [body[index + 1 :]]), wanted, given)
        elif name == r"\dots":
            between_operators = any(_name(after) in _INFIX for after in body[index + 1 : index + 2])
            result.append(Symbol(r"\cdots" if between_operators else r"\ldots"))
        elif name in ("=", r"\in") and result and _name(result[-1]) == r"\not":
            result[-1] = Symbol(r"\neq" if name == "=" else r"\notin")
        else:
            result += _node(node, wanted, given)
    return result


def _node(node: Node, wanted: Size, given: Size) -> list[Node]:
    match node:
        case Symbol(name):
            return _with_size(_symbol(SYNONYMS.get(name, name)), wanted, given)
        case Sized(_, "."):
            return []
        case Sized(size, delimiter):
            delimiter = _delimiter(delimiter)
            side = "l" * (delimiter in symbols.OPENERS) + "r" * (delimiter in symbols.CLOSERS)
            return [Sized(size.rstrip("lrm") + side, delimiter)]
        case Group(body):
            return _sequence(body, wanted, given)
        case Command():
            return _command(node, wanted, given)
        case Scripts():
            return _scripts(node, wanted, given)
        case Delimited(left, body, right):
            inner = _sequence(body, wanted, given)
            if left == right == ".":
                return inner
            return [Delimited(_delimiter(left), inner, _delimiter(right))]
        case Table():
            return [_table(node)]


def _symbol(name: str) -> list[Node]:
    if name in _ATOMS:
        return [Symbol(name)]
    if name in _INVISIBLE:
        return []
    if name == r"\coloneqq":
        return letters(":=")
    raise UnsupportedError(f"unknown symbol {name}")


def _delimiter(name: str) -> str:
    name = {"<": r"\langle", ">": r"\rangle"}.get(name, SYNONYMS.get(name, name))
    if name not in symbols.DELIMITERS and name != ".":
        raise UnsupportedError(f"unknown delimiter {name}")
    return name


def _with_size(body: list[Node], wanted: Size, given: Size) -> list[Node]:
    """Keeps a style switch only around a large operator whose look it changes."""
    match body:
        case [Symbol(name) | Scripts(Symbol(name))] if name in _LARGE:
            if (wanted == Size.DISPLAY) != (given == Size.DISPLAY):
                switch = r"\displaystyle" if wanted == Size.DISPLAY else r"\textstyle"
                return [Group([Symbol(switch), *body])]
    return body


def _scripts(node: Scripts, wanted: Size, given: Size) -> list[Node]:
    sub, sup = (
        _sequence(script or [], Size.SCRIPT, Size.SCRIPT) or None for script in (node.sub, node.sup)
    )
    is_large = _name(node.base) in _LARGE
    base = [node.base] if is_large else _node(node.base, wanted, given)
    if sub is None and sup is None:
        return base
    # On a plain last symbol, scripts print the same with or without braces around the base.
    plain = all(isinstance(part, Symbol | Sized) for part in base)
    if not base or isinstance(base[-1], Scripts) or not (plain or len(base) == 1):
        base = [Group(base)]
    elif _name(base[-1]) in _SPACES:
        base.append(Group([]))
    last = base[-1]
    if isinstance(last, Command) and last.name == r"\operatorname" and node.limits:
        last = Command(r"\operatorname*", last.arguments)
    stacks_anyway = wanted == Size.DISPLAY and _name(last) not in symbols.INTEGRALS
    limits = node.limits and is_large and not stacks_anyway
    return _with_size([*base[:-1], Scripts(last, sub, sup, limits)], wanted, given)


def _command(node: Command, wanted: Size, given: Size) -> list[Node]:
    name, first = SYNONYMS.get(node.name, node.name), node.arguments[0]
    if name in _INVISIBLE:
        return []
    if name in commands("hspace hskip kern mkern mskip mspace"):
        length = "".join(map(_name, first))
        return _space(float(length[:-2]) * _EMS[length[-2:]])
    if name in commands("phantom hphantom"):
        return letters("~" * min(len(first), 4))
    if name in _FENCES:
        left, right = _FENCES[name]
        return [Symbol(left), *_sequence(first, wanted, given), Symbol(right)]
    if name == r"\slashed":
        return [Symbol(r"\not"), *_sequence(first, wanted, given)]
    if name == r"\atop" and given == Size.SCRIPT:
        return [_table(Table("substack", [Row([part]) for part in node.arguments]))]
    if name in symbols.FRACTIONS:
        return [_fraction(name, node.arguments, wanted, given)]
    if name in symbols.FONTS:
        return _font(name, first, wanted, given)
    if name in _TRANSPARENT or name == r"\mathop":
        match _sequence(first, wanted, given):
            case [Command(r"\mathrm", word)] if name == r"\mathop":
                return [Command(r"\operatorname", word)]
            case body:
                return body
    if name not in symbols.ONE_ARGUMENT and name not in symbols.TWO_ARGUMENTS:
        raise UnsupportedError(f"unknown command {name}")
    arguments = [_sequence(argument, wanted, given) for argument in node.arguments]
    if not arguments[-1]:
        raise UnsupportedError(f"{name} of nothing")
    match arguments:
        case [[Command(r"\mathrm", word)]] if name in symbols.OPERATOR_NAMES:
            arguments = word
    return [Command(name, arguments, _sequence(node.option or [], Size.SCRIPT, Size.SCRIPT))]


def _fraction(name: str, parts: list[list[Node]], wanted: Size, given: Size) -> Command:
    size = {r"\dfrac": Size.DISPLAY, r"\tfrac": Size.TEXT}.get(name, wanted)
    if (size == Size.DISPLAY) == (given == Size.DISPLAY):
        name, size = r"\frac", given
    else:
        name = r"\dfrac" if size == Size.DISPLAY else r"\tfrac"
    return Command(name, [_sequence(part, size.smaller(), size.smaller()) for part in parts])


def _font(name: str, body: list[Node], wanted: Size, given: Size) -> list[Node]:
    if any(_name(node) == r"\boldmath" for node in body):
        return _sequence([node for node in body if _name(node) not in ("$", "~")], wanted, given)
    result: list[Node] = []
    in_maths = False
    for is_dollar, nodes in groupby(body, key=lambda node: _name(node) == "$"):
        if is_dollar:
            in_maths = not in_maths
        elif in_maths:
            result += _sequence(list(nodes), wanted, given)
        else:
            result += _in_font(name, _sequence(list(nodes), wanted, given))
    return result


def _in_font(name: str, body: list[Node]) -> list[Node]:
    printed = list(_symbol_names(body))
    match body:
        case [Command(inner)] if inner in symbols.FONTS and name != r"\boldsymbol":
            return body
        case [Command(accent, [inner])] if accent in symbols.ACCENTS:
            return [Command(accent, [_in_font(name, inner)])]
    if name == r"\mathbb" and printed == ["1"]:
        name = r"\bf"
    if name in commands("cal mathbb"):
        if not all(len(symbol) == 1 and symbol.isupper() for symbol in printed):
            raise UnsupportedError(f"{name} has capitals only")
    elif name != r"\boldsymbol" and not any(_changes(name, symbol) for symbol in printed):
        return body
    trimmed = _trimmed(body)
    if not trimmed:
        return body
    start = body.index(trimmed[0])
    return [*body[:start], Command(name, [trimmed]), *body[start + len(trimmed) :]]


def _changes(font: str, symbol: str) -> bool:
    if len(symbol) == 1:
        return symbol.isalpha() or (symbol.isdigit() and font != r"\mathrm")
    return font == r"\bf" and symbol in symbols.GREEK and symbol[1].isupper()


def _symbol_names(body: list[Node]) -> Iterator[str]:
    for node in body:
        match node:
            case Symbol(name):
                yield name
            case Group(inner) | Delimited(_, inner, _):
                yield from _symbol_names(inner)
            case Command(_, arguments):
                for argument in arguments:
                    yield from _symbol_names(argument)
            case Scripts(base, sub, sup):
                yield from _symbol_names([base, *(sub or []), *(sup or [])])


def _space(ems: float) -> list[Node]:
    if ems < 0:
        return [Symbol(r"\!")] * min(round(-ems * 6), 3)
    spaces: list[Node] = []
    for width, name in _SPACE_WIDTHS:
        while ems >= 0.8 * width and len(spaces) < 2 and (width >= 1 or not spaces):
            spaces.append(Symbol(name))
            ems -= width
    return spaces


def _table(table: Table) -> Table:
    name = _TABLE_NAMES.get(table.name, table.name)
    if name not in [*symbols.ENVIRONMENTS, "substack"]:
        raise UnsupportedError(f"unknown environment {name}")
    size = {"aligned": Size.DISPLAY, "gathered": Size.DISPLAY, "substack": Size.SCRIPT}.get(
        name, Size.TEXT
    )
    rows = [
        Row([_trimmed(_sequence(cell, size, size)) for cell in row.cells], row.rule_above)
        for row in table.rows
    ]
    rows = [row for row in rows if any(row.cells) or (row.rule_above and not row.cells)]
    width = max((len(row.cells) for row in rows), default=0)
    if width == 0 or (name != "array" and any(row.rule_above for row in rows)):
        raise UnsupportedError("a malformed table")
    return Table(name, rows, _used_columns(table.columns, width) if name == "array" else "")


def _used_columns(columns: str, count: int) -> str:
    starts = [index for index, letter in enumerate(columns) if letter != "|"]
    if set(columns) - set("lcr|") or len(starts) < count:
        raise UnsupportedError(f"columns {columns}")
    return columns[: starts[count]] if len(starts) > count else columns

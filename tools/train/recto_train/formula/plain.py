"""Rewrites a simplified tree as a person would type it, with nothing that only copies the printer.

Small spaces, style switches and fixed delimiter sizes go. Brackets grow if their contents are tall.
"""

from dataclasses import replace

from recto import _native

from . import symbols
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

_QUADS = symbols.commands("quad qquad")
_EMS = {space: (_native.space_width(space) or 0) / 18 for space in symbols.SPACES}
_TALL = {*symbols.INTEGRALS, *symbols.BIG_OPERATORS, *symbols.commands("frac binom")}
_RENAMED = {r"\dfrac": r"\frac", r"\colon": ":"}
_WIDE = {r"\hat": r"\widehat", r"\tilde": r"\widetilde", r"\bar": r"\overline"}
_WIDE[r"\vec"] = r"\overrightarrow"
_NARROW = {wide: narrow for narrow, wide in _WIDE.items()}
_LABELLED_ARROWS = {
    rf"\{length}{way}arrow": rf"\x{way}arrow"
    for length in ("", "long")
    for way in ("left", "right")
}
_DOT = Symbol(".")


def plain(body: list[Node]) -> list[Node]:
    """Raises UnsupportedError if nothing is left."""
    match result := _sequence(body):
        case []:
            raise UnsupportedError("nothing is printed")
        case [Table("array", rows, columns)] if _has_no_rules(rows, columns):
            return [_as_lines(rows, columns)]
    return result


def is_tall(body: list[Node]) -> bool:
    for node in body:
        match node:
            case Table() | Delimited():
                return True
            case Symbol(name) | Command(name) if name in _TALL:
                return True
            case Scripts(base) if is_tall([base]):
                return True
            case Group(inner) | Command(_, [*_, inner]) if is_tall(inner):
                return True
    return False


def _is_word(node: Node) -> bool:
    return isinstance(node, Command) and node.name == r"\mathrm" and len(node.arguments[0]) > 1


def _sequence(body: list[Node], in_words: bool = False) -> list[Node]:
    result: list[Node] = []
    gap = 0.0
    for node in (part for each in body for part in _node(each)):
        if isinstance(node, Symbol) and node.name in _EMS:
            gap += _EMS[node.name]
            continue
        if result and gap >= 0.8:
            result.append(Symbol(_QUADS[gap > 1.55]))
        elif result and gap > 0.1 and (in_words or _is_word(node) or _is_word(result[-1])):
            result.append(Symbol("~"))
        gap = 0
        result.append(node)
        if result[-3:] in ([_DOT] * 3, [Symbol(r"\cdot")] * 3):
            result[-3:] = [Symbol(r"\ldots" if node == _DOT else r"\cdots")]
    return result


def _node(node: Node) -> list[Node]:
    match node:
        case Symbol(name):
            return [] if name in symbols.STYLES else [Symbol(_RENAMED.get(name, name))]
        case Sized(_, delimiter):
            return [Symbol(delimiter)]
        case Group(body):
            return _sequence(body)
        case Command():
            return [_command(node)]
        case Scripts(base, sub, sup):
            *before, last = _node(base) or [Group([])]
            last = Group([last]) if isinstance(last, Scripts) else last
            sub, sup = _sequence(sub or []) or None, _sequence(sup or []) or None
            return [*before, Scripts(last, sub, sup)] if sub or sup else _node(base)
        case Delimited(left, body, right):
            return _delimited(left, _sequence(body), right)
        case Table(_, rows):
            rows = [Row(list(map(_sequence, row.cells)), row.rule_above) for row in rows]
            return [replace(node, rows=rows)]


def _command(node: Command) -> Command:
    name = _RENAMED.get(node.name, node.name)
    in_words = name in (r"\mathrm", *symbols.OPERATOR_NAMES)
    if node == Command(r"\underline", [[Symbol(r"\qquad")]], node.option):  # a blank to fill in
        return Command(name, [[Symbol(r"\qquad")]])
    arguments = [_sequence(argument, in_words) for argument in node.arguments]
    if not arguments[-1]:
        raise UnsupportedError(f"{name} of nothing")
    match name, arguments:
        case r"\stackrel", [over, [Symbol(arrow)]] if arrow in _LABELLED_ARROWS:
            return Command(_LABELLED_ARROWS[arrow], [over], [])
        case r"\underset", [under, [Command(arrow, [over], [])]] if arrow.startswith(r"\x"):
            return Command(arrow, [over], under)
    if name in _WIDE or name in _NARROW:
        narrow = _NARROW.get(name, name)
        name = narrow if len(arguments[0]) == 1 and not _is_wide(arguments[0][0]) else _WIDE[narrow]
    return Command(name, arguments, _sequence(node.option or []))


def _is_wide(node: Node) -> bool:
    match node:
        case Command(name, [[inner]]) if name in symbols.FONTS or name in symbols.ACCENTS:
            return _is_wide(inner)
    return not isinstance(node, Symbol)


def _delimited(left: str, body: list[Node], right: str) -> list[Node]:
    match body:
        case [Table("array", rows, columns)] if _has_no_rules(rows, columns):
            is_cases = (left, right) == (r"\{", ".") and len(columns) <= 2
            if is_cases:
                return [Table("cases", rows)]
            if "." not in (left, right) and len(columns) <= 10:
                body = [Table("matrix", rows)]
    if is_tall(body):
        return [Delimited(left, body, right)]
    opener, closer = ([Symbol(side)] if side != "." else [] for side in (left, right))
    return [*opener, *body, *closer]


def _has_no_rules(rows: list[Row], columns: str) -> bool:
    return "|" not in columns and not any(row.rule_above for row in rows)


def _as_lines(rows: list[Row], columns: str) -> Table:
    if columns == "c":
        return Table("gathered", rows)
    if columns == "l":
        return Table("aligned", [Row([[], *row.cells]) for row in rows])
    if columns in ("rcl", "rl"):
        joined = [[row.cells[0], [node for cell in row.cells[1:] for node in cell]] for row in rows]
        return Table("aligned", list(map(Row, joined)))
    return Table("array", rows, columns)

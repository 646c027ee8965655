"""A formula as a tree."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace

from .symbols import FONTS, OPERATOR_NAMES


class UnsupportedError(ValueError):
    """The formula is malformed, or uses notation that the model is not taught."""


@dataclass(slots=True)
class Symbol:
    name: str


@dataclass(slots=True)
class Sized:
    r"""A delimiter at a fixed size, such as ``\Bigl (``."""

    size: str
    delimiter: str


@dataclass(slots=True)
class Group:
    body: list[Node]


@dataclass(slots=True)
class Command:
    name: str
    arguments: list[list[Node]]
    option: list[Node] | None = None


@dataclass(slots=True)
class Scripts:
    base: Node
    sub: list[Node] | None = None
    sup: list[Node] | None = None
    limits: bool = False


@dataclass(slots=True)
class Delimited:
    left: str
    body: list[Node]
    right: str


@dataclass(slots=True)
class Row:
    cells: list[list[Node]]
    rule_above: bool = False


@dataclass(slots=True)
class Table:
    r"""An environment with rows, or ``\substack``. Only ``array`` has ``columns``."""

    name: str
    rows: list[Row]
    columns: str = ""


Node = Symbol | Sized | Group | Command | Scripts | Delimited | Table


def rewritten(body: list[Node], change: Callable[[Node], list[Node] | None]) -> list[Node]:
    """Where `change` gives None, it is tried on the node's parts. Words and fonts stay whole."""

    def within(node: Node) -> Node:
        match node:
            case Scripts(base, sub, sup):
                new_base = rewritten([base], change)
                base = new_base[0] if len(new_base) == 1 else Group(new_base)
                sub, sup = sub and rewritten(sub, change), sup and rewritten(sup, change)
                return Scripts(base, sub, sup, node.limits)
            case Group(inner) | Delimited(_, inner, _):
                return replace(node, body=rewritten(inner, change))
            case Command(name, arguments) if name not in FONTS + OPERATOR_NAMES:
                return replace(node, arguments=[rewritten(each, change) for each in arguments])
            case Table(_, rows):
                cells = ([rewritten(cell, change) for cell in row.cells] for row in rows)
                return replace(node, rows=list(map(Row, cells, (row.rule_above for row in rows))))
        return node

    return [new for node in body for new in change(node) or [within(node)]]

"""A formula as a tree."""

from __future__ import annotations

from dataclasses import dataclass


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

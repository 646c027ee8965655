"""Writes a tree as IM2LATEX-100K's tokens, and as TeX that says which token drew each glyph."""

from dataclasses import dataclass, field

from .symbols import CONTROL_SPACE, FONT_SWITCHES
from .tree import Command, Delimited, Group, Node, Row, Scripts, Sized, Symbol, Table

NO_OWNER = -1


@dataclass
class Written:
    tokens: list[str] = field(default_factory=list)
    # TeX source; a number means "what is drawn from here on belongs to the token at this index".
    pieces: list[str | int] = field(default_factory=list)
    # By a node's id, the index of its first token; by the id of a Delimited's body, of its last.
    owners: dict[int, int] = field(default_factory=dict)

    def tex(self) -> str:
        return " ".join(piece for piece in self.pieces if isinstance(piece, str))

    def marked_tex(self) -> str:
        return " ".join(
            piece if isinstance(piece, str) else rf"\special{{{piece}}}" for piece in self.pieces
        )


def write(body: list[Node]) -> Written:
    writer = _Writer()
    writer.sequence(body)
    return writer.written


class _Writer:
    def __init__(self) -> None:
        self.written = Written()

    def sequence(self, body: list[Node]) -> None:
        for node in body:
            self._node(node)

    def _put(self, *tokens: str) -> None:
        self.written.tokens += tokens
        self.written.pieces += ["\\ " if token == CONTROL_SPACE else token for token in tokens]

    def _claim(self, ahead: int = 0) -> int:
        owner = len(self.written.tokens) + ahead
        self.written.pieces.append(owner)
        return owner

    def _enclosed(self, body: list[Node], owner: int, brackets: str = "{}") -> None:
        """Ends by handing back to ``owner``, whose bar or sign TeX may draw after the body."""
        self._put(brackets[0])
        match body:
            case [Command(name, [inner])] if name in FONT_SWITCHES and brackets == "{}":
                self._put(name)
                self.sequence(inner)
            case _:
                self.sequence(body)
        self.written.pieces.append(owner)
        self._put(brackets[1])

    def _node(self, node: Node) -> None:
        self.written.owners[id(node)] = len(self.written.tokens)
        match node:
            case Symbol(name):
                self._claim()
                self._put("~" if name == "$" else name)
            case Sized(size, delimiter):
                self._claim(ahead=1)
                self._put(size, delimiter)
            case Group(body):
                self._enclosed(body, NO_OWNER)
            case Command(name) if name in FONT_SWITCHES:
                self._enclosed([node], NO_OWNER)
            case Command(name, arguments, option):
                owner = self._claim()
                self._put(name)
                if option:
                    self._enclosed(option, owner, "[]")
                for argument in arguments:
                    self._enclosed(argument, owner)
            case Scripts():
                self._scripts(node)
            case Delimited(left, body, right):
                self._claim()
                self._put(r"\left" + left)
                self.sequence(body)
                self.written.owners[id(body)] = self._claim()
                self._put(r"\right" + right)
            case Table():
                self._table(node)

    def _scripts(self, node: Scripts) -> None:
        owner = len(self.written.tokens)
        self._node(node.base)
        if node.limits:
            self._put(r"\limits")
        for mark, script in (("_", node.sub), ("^", node.sup)):
            if script is not None:
                self._put(mark)
                self._enclosed(script, owner)

    def _table(self, table: Table) -> None:
        self._claim()
        stacked = table.name == "substack"
        self._put(*([r"\substack", "{"] if stacked else [rf"\begin{{{table.name}}}"]))
        if table.columns:
            self._put("{", *table.columns, "}")
        # Braces would take the space from a relation that starts a cell of aligned lines.
        braced = table.name not in ("substack", "aligned", "gathered")
        for row in table.rows:
            self._row(row, braced)
            if row.cells and (braced or row is not table.rows[-1]):
                self._put(r"\\")
        self._put("}" if stacked else rf"\end{{{table.name}}}")

    def _row(self, row: Row, braced: bool) -> None:
        if row.rule_above:
            self._put(r"\hline")
        for index, cell in enumerate(row.cells):
            if index:
                self._put("&")
            if braced:
                self._enclosed(cell, NO_OWNER)
            else:
                self.sequence(cell)

"""Parses LaTeX maths the way IM2LATEX-100K's normaliser does, keeping the author's spellings."""

import re

from recto import _native

from .symbols import FONT_SWITCHES, ONE_ARGUMENT, SIZES, TWO_ARGUMENTS, WITH_OPTION, commands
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

_TOKEN = re.compile(r"\\(?:begin|end) ?\{[a-zA-Z*]+\}|\\operatorname\*|\\[a-zA-Z]+|\\.|.")
_LENGTH = re.compile(r"\*?[{\[]?([-+]?(?:\d+\.?\d*|\.\d+))(?:true)?(pt|mm|cm|in|em|ex|mu)[}\]]?")
_RESPELT = {"\\ ": "\\", r"\sp": "^", r"\sb": "_", r"\cr": r"\\"}
_ENDERS = {"}", "&", r"\\", r"\right", r"\end"}
_SCRIPT_MARKS = {"^", "_", "'", r"\limits", r"\nolimits"}
_INFIX = {r"\over": r"\frac", r"\choose": r"\binom", r"\atop": r"\atop"}
_FUNCTIONS = set(commands(_native.function_names(with_limits=False)))
_FUNCTIONS_WITH_LIMITS = set(commands(_native.function_names(with_limits=True)))
_UPRIGHT_TEXT = set(commands("mbox hbox text"))
_TEXT = _UPRIGHT_TEXT | set(commands("textrm textup textnormal textbf textit textsf texttt emph"))
_SKIPS = set(commands("hspace vspace hskip vskip kern mkern mskip mspace"))
_BRACKETED_MATRICES = {
    "pmatrix": ("(", ")"),
    "bmatrix": ("[", "]"),
    "Bmatrix": (r"\{", r"\}"),
    "vmatrix": ("|", "|"),
    "Vmatrix": (r"\|", r"\|"),
}
_ARGUMENT_COUNTS = {
    **{name: 1 for name in ONE_ARGUMENT if name not in FONT_SWITCHES},
    **dict.fromkeys(
        commands("""mathcal mathscr mathbf bold bm pmb mathbold Bbb mathbbm mathds frak mathit
        mathop mathrel mathbin mathord mathopen mathclose phantom hphantom vphantom smash lefteqn
        slashed ensuremath Tilde Bar Hat Vec fbox label ket bra norm abs"""),
        1,
    ),
    **dict.fromkeys([*TWO_ARGUMENTS, *commands("overset cfrac dbinom")], 2),
}


def parse(latex: str, *, tokenised: bool = False) -> list[Node]:
    """In ``tokenised`` input the spaces only separate tokens, inside text too."""
    tokens: list[str] = []
    for token in _TOKEN.findall(latex + " "):
        if token.startswith((r"\begin", r"\end")) and token.endswith("}"):
            command, name = token[:-1].split("{")
            tokens += [command.strip(), name]
        elif token != " " or not tokenised:
            tokens.append(_RESPELT.get(token, token))
    parser = _Parser(tokens)
    body = parser.sequence()
    parser.expect("")
    return body


def letters(word: str) -> list[Node]:
    return [Symbol(letter) for letter in word]


class _Parser:
    def __init__(self, tokens: list[str]) -> None:
        self._pending = tokens[::-1]
        self._in_text = False

    def peek(self) -> str:
        while self._pending and self._pending[-1] == " " and not self._in_text:
            self._pending.pop()
        return self._pending[-1] if self._pending else ""

    def take(self) -> str:
        if not self.peek():
            raise UnsupportedError("the formula ends early")
        return self._pending.pop()

    def accept(self, token: str) -> bool:
        found = self.peek() == token
        if found and token:
            self._pending.pop()
        return found

    def expect(self, token: str) -> None:
        if not self.accept(token):
            raise UnsupportedError(f"expected {token or 'the end'}, found {self.peek()}")

    def sequence(self, until: str = "") -> list[Node]:
        body: list[Node] = []
        while (token := self.peek()) and token != until and token not in _ENDERS:
            if token in _INFIX:
                self.take()
                return [Command(_INFIX[token], [body, self.sequence(until)])]
            if self.accept(r"\rm"):
                self._skip_space()
                body.append(Command(r"\mathrm", [self.sequence(until)]))
            else:
                body.append(self._scripts(Group([]) if token in _SCRIPT_MARKS else self._atom()))
        return body

    def _skip_space(self) -> None:
        while self.accept(" "):
            pass

    def _scripts(self, base: Node) -> Node:
        node = Scripts(base)
        primes: list[Node] = []
        while self.peek() in _SCRIPT_MARKS:
            mark = self.take()
            if mark == "'":
                primes.append(Symbol(r"\prime"))
            elif mark == "_" and node.sub is None:
                node.sub = self._argument()
            elif mark == "^" and node.sup is None:
                node.sup = self._argument()
            elif mark in "^_":
                raise UnsupportedError("a double script")
            else:
                node.limits = mark == r"\limits"
        if primes:
            node.sup = primes + (node.sup or [])
        return base if node.sub is None and node.sup is None else node

    def _argument(self) -> list[Node]:
        self._skip_space()
        if not self.accept("{"):
            return [self._atom()]
        body = self.sequence()
        self.expect("}")
        return body

    def _atom(self) -> Node:
        token = self.take()
        if token in _ENDERS or token in _SCRIPT_MARKS:
            raise UnsupportedError(f"a stray {token}")
        if token == "{":
            starts_upright = self.peek() == r"\rm"
            body = self.sequence()
            self.expect("}")
            return body[0] if starts_upright else Group(body)
        if token == "$":
            self._in_text = not self._in_text
        if len(token) == 1:
            return Symbol("~" if token == " " else token)
        if token[-1].isalpha():
            self._skip_space()
        return self._command(token)

    def _command(self, name: str) -> Node:
        if name in _TEXT:
            outer, self._in_text = self._in_text, True
            body = self._argument()
            self._in_text = outer
            return Command(r"\mathrm" if name in _UPRIGHT_TEXT else name, [body])
        if name in _ARGUMENT_COUNTS:
            option = None
            if name in WITH_OPTION and self.accept("["):
                option = self.sequence(until="]")
                self.expect("]")
            return Command(name, [self._argument() for _ in range(_ARGUMENT_COUNTS[name])], option)
        if name in _FUNCTIONS or name in _FUNCTIONS_WITH_LIMITS:
            star = "*" if name in _FUNCTIONS_WITH_LIMITS else ""
            return Command(r"\operatorname" + star, [letters(name[1:])])
        if name in _SKIPS and (length := self._length()):
            return Command(name, [letters(length)])
        if name in SIZES or name.removesuffix("m") in SIZES:
            return Sized(name, self.take())
        if name == r"\left":
            left, body = self.take(), self.sequence()
            self.expect(r"\right")
            return Delimited(left, body, self.take())
        if name == r"\begin":
            return self._environment()
        if name in commands("matrix pmatrix cases substack"):
            self.expect("{")
            return _table(name[1:], self._rows(until="}"))
        return Symbol(name)

    def _length(self) -> str:
        """Takes a length such as 2cm, {2cm} or [2cm], if one is next."""
        ahead = "".join(token for token in self._pending[:-25:-1] if token != " ")
        match = _LENGTH.match(ahead)
        if not match:
            return ""
        # A closing bracket belongs to the length only if an opening one did.
        opened = match[0].lstrip("*")[0] in "{["
        for _ in range(match.end() if opened else match.end(2)):
            self._skip_space()
            self.take()
        return match[1] + match[2]

    def _environment(self) -> Node:
        name = self.take()
        columns = ""
        if name == "array":
            self.expect("{")
            while not self.accept("}"):
                columns += self.take()
        rows = self._rows(until=r"\end")
        self.expect(name)
        return _table(name, rows, columns)

    def _rows(self, until: str) -> list[Row]:
        rows: list[Row] = []
        while not self.accept(until):
            row = Row([])
            while self.accept(r"\hline"):
                row.rule_above = True
            rows.append(row)
            if self.peek() == until:
                continue
            row.cells.append(self._cell())
            while self.accept("&"):
                row.cells.append(self._cell())
            if self.peek() != until:
                self.expect(r"\\")
                if self.peek() == "[":
                    self._length()
        return rows

    def _cell(self) -> list[Node]:
        match self.sequence():
            case [Group(body)]:
                return body
            case body:
                return body


def _table(name: str, rows: list[Row], columns: str = "") -> Node:
    if name in _BRACKETED_MATRICES:
        left, right = _BRACKETED_MATRICES[name]
        return Delimited(left, [Table("matrix", rows)], right)
    return Table(name, rows, columns)

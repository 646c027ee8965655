"""Adds the constructs that are too rare in the corpus to be learnt from it."""

from collections.abc import Callable
from random import Random
from string import ascii_uppercase

from . import symbols
from .compose import BRACKETS, first_relation
from .parse import letters, parse
from .tree import Command, Delimited, Node, Row, Scripts, Symbol, Table
from .wording import Wording, text

_SIGNS = {*symbols.BINARY, *symbols.RELATIONS, ",", r"\quad", r"\qquad"}
_ARROWS = symbols.commands("rightleftharpoons rightarrow longrightarrow rightleftarrows sim leq")


class Constructs:
    """`short` gives a short formula of the corpus."""

    def __init__(self, short: Callable[[], list[Node]], wording: Wording, random: Random) -> None:
        self._short, self._wording, self._random = short, wording, random

    def added_to(self, body: list[Node]) -> list[Node]:
        ways = {self._braced: 5.0, self._boxed: 2, self._blank: 1, self._labelled_sign: 4}
        ways |= {self._stacked_limit: 3, self._long_accent: 2.5, self._binomial: 2}
        return self._random.choices(list(ways), list(ways.values()))[0](body)

    def _terms(self, body: list[Node], most: int = 3) -> tuple[list[Node], list[Node], list[Node]]:
        """What is before some whole terms, those terms, and what is after them."""
        signs = (i for i, node in enumerate(body) if getattr(node, "name", "") in _SIGNS)
        cuts = [-1, *signs, len(body)]
        first = self._random.randrange(len(cuts) - 1)
        start, end = (
            cuts[first] + 1,
            cuts[min(first + self._random.randint(1, most), len(cuts) - 1)],
        )
        return body[:start], body[start:end] or letters("x"), body[end:]

    def _term(self) -> list[Node]:
        terms = [self._terms(self._short(), 1)[1] for _ in range(3)]
        return min(terms, key=len)

    def condition(self) -> list[Node]:
        choice = self._random.choice
        relation = choice(("=", "=", "<", ">", r"\leq ", r"\geq ", r"\neq ", r"\in "))
        return parse(choice("ijklmnpxt") + relation + choice("0011ijknNSd"))

    def _label(self) -> list[Node]:
        forms = (
            [self._wording.phrase(self._random)],
            self._term(),
            letters(self._random.choice("nmkfg")),
        )
        return self._random.choices(forms, (2, 2, 1))[0]

    def _braced(self, body: list[Node]) -> list[Node]:
        before, terms, after = self._terms(body, 4)
        label = self._label()
        forms: list[Node] = [Scripts(Command(r"\underbrace", [terms]), label)] * 3
        forms += [Scripts(Command(r"\overbrace", [terms]), None, label)] * 2
        forms += [Command(r"\underset", [label, terms])] * 2
        return [*before, self._random.choice(forms), *after]

    def _boxed(self, body: list[Node]) -> list[Node]:
        before, terms, after = self._terms(body, 2)
        return [*before, Command(r"\boxed", [terms]), *after] if before or after else body

    def _blank(self, body: list[Node]) -> list[Node]:
        before, _, after = self._terms(body, 1)
        return [*before, Command(r"\underline", [[Symbol(r"\qquad")]]), *after]

    def _labelled_sign(self, body: list[Node]) -> list[Node]:
        choice = self._random.choice
        over, under = self._label(), choice(([], self._label()))
        sign: Node = Command(
            r"\stackrel", [over, [Symbol(choice([*_ARROWS, "=", "=", _ARROWS[0]]))]]
        )
        sign = Command(r"\underset", [under, [sign]]) if under else sign
        if self._random.random() < 0.55:
            sign = Command(choice([r"\xrightarrow"] * 5 + [r"\xleftarrow"]), [over], under)
        cut = first_relation(body)
        return [*body[:cut], sign, *body[cut + 1 :]] if cut else [*body, sign, *self._term()]

    def _stacked_limit(self, body: list[Node]) -> list[Node]:
        choice = self._random.choice
        rows = [Row([self.condition()]) for _ in range(choice((2, 2, 2, 3)))]
        base = parse(choice((r"\sum", r"\sum", r"\sum", r"\prod", r"\max", r"\lim", r"\bigcup")))[0]
        top = (
            choice((None, parse(choice(("n", "N", r"\infty")))))
            if isinstance(base, Symbol)
            else None
        )
        before, terms, after = self._terms(body)
        return [*before, Scripts(base, [Table("substack", rows)], top), *terms, *after]

    def _long_accent(self, body: list[Node]) -> list[Node]:
        before, terms, after = self._terms(body, 1)
        points = letters(
            "".join(self._random.sample(ascii_uppercase, self._random.choice((2, 2, 3))))
        )
        name = self._random.choice(
            ("overrightarrow", "overrightarrow", "overline", "widehat", "widetilde")
        )
        under = self._random.choice(
            (points, points, [text(self._wording.word(self._random)[:5])], terms[:4])
        )
        return [*before, Command("\\" + name, [under]), *after]

    def _binomial(self, body: list[Node]) -> list[Node]:
        def count() -> list[Node]:
            choice = self._random.choice
            return letters(choice("nnmkNrij2") + choice(("", "", "", "+1", "-1", "-k", "+m-1")))

        parts = [self._term() if self._random.random() < 0.3 else count() for _ in "nk"]
        before, terms, after = self._terms(body)
        return [*before, Command(r"\binom", parts), *terms, *after]

    def _left_side(self) -> list[Node]:
        return [*self._term(), Symbol("=")]

    def matrices(self) -> list[Node]:
        """A matrix or a few, with rules or dots."""
        choice = self._random.choice
        brackets, rows = choice(BRACKETS), choice((2, 2, 2, 3, 3, 3, 4))
        body = choice(([], self._left_side(), self._left_side()))
        body += [self._matrix(brackets, rows, choice((1, 2, 2, 3, 3, 4)))]
        for _ in range(choice((0, 0, 0, 1, 1, 2))):
            body += letters(choice(("", "=", "+", "x=")))
            body += [self._matrix(brackets, rows, choice((1, 1, 2)))]
        return body

    def _matrix(self, brackets: tuple[str, str], height: int, width: int) -> Node:
        random, choice = self._random, self._random.choice
        letter, kind = choice("aabcmxy"), choice(("numbers", "numbers", "indexed", "terms"))

        def cell(row: int, column: int) -> list[Node]:
            if kind == "indexed":
                return parse(f"{letter}_{{{row + 1}{column + 1 if width > 1 else ''}}}")
            if kind == "terms" and random.random() < 0.6:
                return self._term()
            return letters(str(choice((0, 0, 1, random.randint(-9, 9), random.randint(0, 30)))))

        cells = [[cell(row, column) for column in range(width)] for row in range(height)]
        if height > 2 and width != 2 and random.random() < 0.35:
            cells[-2] = [[Symbol(r"\vdots")] for _ in range(width)]
            for row in cells if width > 1 else []:
                is_dotted = row is cells[-2]
                row[-2] = parse(choice((r"\ddots", "")) if is_dotted else r"\cdots")
        table = Table("matrix", list(map(Row, cells)))
        if width > 1 and random.random() < 0.3:
            cut = choice((width - 1, width // 2))
            table = Table("array", table.rows, "c" * cut + "|" + "c" * (width - cut))
            table.rows[height // 2].rule_above = random.random() < 0.25
        return Delimited(brackets[0], [table], brackets[1])

    def cases(self) -> list[Node]:
        choice = self._random.choice
        word, stop = choice(("if", "if", "for", "when", "")), choice(("", "", ","))
        lead: list[Node] = [text(word), Symbol("~")] if word else []
        rows = [
            Row([self._terms(self._short())[1] + letters(stop), lead + self.condition()])
            for _ in range(choice((2, 2, 2, 3)))
        ]
        if self._random.random() < 0.4:
            rows[-1].cells[1] = [text(choice(("otherwise", "otherwise.", "else")))]
        if self._random.random() < 0.2:
            closed = Delimited(choice((r"\{", ".", ".")), [Table("matrix", rows)], r"\}")
            return [*self._left_side()[: 99 * (closed.left != ".")], closed]
        return [*self._left_side(), Table("cases", rows)]

"""The gaps between the symbols of a line, in ems."""

from enum import Enum, auto
from random import Random

from recto_train.formula import symbols
from recto_train.formula.tree import Command, Node, Scripts, Symbol

from .style import HouseStyle


class _Class(Enum):
    """TeX's classes of atom, and the equation number."""

    ORDINARY = auto()
    OPERATOR = auto()
    BINARY = auto()
    RELATION = auto()
    OPENER = auto()
    CLOSER = auto()
    PUNCTUATION = auto()
    NUMBER = auto()


_LARGE = {*symbols.INTEGRALS, *symbols.BIG_OPERATORS}
_CLASSES = {
    name: kind
    for kind, names in {
        _Class.OPERATOR: [*_LARGE, *symbols.OPERATOR_NAMES, *symbols.commands("ldots cdots")],
        _Class.BINARY: [*symbols.BINARY, r"\bmod"],
        _Class.RELATION: [*symbols.RELATIONS, *symbols.commands("not xrightarrow xleftarrow pmod")],
        _Class.OPENER: symbols.OPENERS,
        _Class.CLOSER: symbols.CLOSERS,
        _Class.PUNCTUATION: ",;",
        _Class.NUMBER: [r"\tag"],
    }.items()
    for name in names
}


def is_large(node: Node) -> bool:
    return isinstance(node, Symbol) and node.name in _LARGE


def _class_of(node: Node) -> _Class:
    match node:
        case Scripts(base) | Command(r"\stackrel" | r"\underset", [_, [base]]):
            return _class_of(base)
        case Symbol(name) | Command(name):
            return _CLASSES.get(name, _Class.ORDINARY)
    return _Class.ORDINARY


def number_gap(random: Random) -> float:
    return random.uniform(0.8, 5) if random.random() < 0.8 else random.uniform(5, 14)


class Spacing:
    def __init__(self, style: HouseStyle, random: Random) -> None:
        self._style, self._random = style, random
        self.dot_step = random.uniform(0.26, 0.55)
        self._quads = {r"\quad": random.uniform(0.8, 1.4), r"\qquad": random.uniform(1.7, 3.6)}
        self._bar = random.choice((0, 0, 0.1, 0.25))
        self._before_stop = random.choice((0, 0, 0, 0.15, 0.35))

    def width_of(self, space: str) -> float:
        return self._quads.get(space, self._style.word)

    def gaps(self, body: list[Node], is_script: bool, is_text: bool) -> list[float]:
        """The gap before each node."""
        if is_text:
            return [self._style.tracking / 2] * len(body)
        classes = [_class_of(node) for node in body]
        ends_operand = _Class.ORDINARY, _Class.CLOSER
        for index, kind in enumerate(classes):
            follows_dots = index and body[index - 1] in (Symbol(r"\cdots"), Symbol(r"\ldots"))
            is_infix = follows_dots or (index and classes[index - 1] in ends_operand)
            if kind == _Class.BINARY and not is_infix:
                classes[index] = _Class.ORDINARY
        share = self._style.script_spacing if is_script else 1
        gaps = [0.0][: len(body)]
        for index in range(1, len(body)):
            pair = classes[index - 1], classes[index]
            gap = self._between(*pair) * (1 if _Class.OPERATOR in pair and not share else share)
            if Symbol("|") in body[index - 1 : index + 1]:
                gap += self._bar * share
            if not is_script and self._random.random() < self._style.stray_gaps:
                gap += self._random.uniform(0.08, 0.35)
            if not is_script and index == len(body) - 1 and body[index] in [*map(Symbol, ",.;")]:
                gap += self._before_stop
            gaps.append(0 if body[index - 1] == Symbol(r"\not") else gap + self._style.tracking)
        return gaps

    def _between(self, left: _Class, right: _Class) -> float:
        style, pair = self._style, (left, right)
        if _Class.NUMBER in pair:
            return number_gap(self._random)
        if left == _Class.OPENER or right == _Class.CLOSER:
            return style.inside_brackets
        if left == right == _Class.RELATION or right == _Class.PUNCTUATION:
            return 0
        if _Class.RELATION in pair:
            return style.relation
        if _Class.BINARY in pair:
            return style.binary
        if left == _Class.PUNCTUATION:
            return style.thin * 1.2
        if _Class.OPERATOR in pair and right != _Class.OPENER:
            return style.thin
        return style.inside_brackets * (right == _Class.OPENER)

"""Puts words, units and equation numbers into formulas."""

import re
import unicodedata
from collections.abc import Callable
from pathlib import Path
from random import Random
from string import ascii_letters

from . import symbols
from .parse import letters, parse
from .printing.characters import ACCENTS
from .tree import Command, Node, Row, Scripts, Symbol, Table, rewritten

_DICTIONARIES = Path("/usr/share/dict")
_SHORT_WORDS = "the of and to in is for a that with as by on if where are not it at or all an iff"
_JOINS = """and and and for for if if where where with or when as for~all for~all for~some such~that
    s.t. i.e. subject~to then so iff since on in implies whenever a.s. e.g. otherwise where~all"""
_UNITS = """m s kg g cm mm km nm K J N W V mV A Hz kHz MHz Pa eV MeV GeV mol L ml sec min h dB rad
    m/s km/h g/cm J/mol kg/m ft lb in. cal erg bits yr %"""
_ELEMENTS = "H H O O C C N S Na Cl Ca Fe Mg K Al Si Cu Zn P Mn Br Ag"
_ACCENT_NAMES = {mark: name for name, mark in ACCENTS.items() if "wide" not in name}
_SPACE = Symbol("~")


def text(words: str) -> Node:
    """Spaces are written as ~."""

    def letter(character: str) -> Node:
        base, *marks = list(unicodedata.normalize("NFD", character))
        is_accented = marks and character != "ç"
        return (
            Command(_ACCENT_NAMES[marks[0]], [letters(base)]) if is_accented else Symbol(character)
        )

    return Command(r"\mathrm", [[letter(character) for character in words]])


class Wording:
    def __init__(self) -> None:
        def listed(name: str, pattern: str) -> list[str]:
            return re.findall(pattern, (_DICTIONARIES / name).read_text("utf-8"), re.MULTILINE)

        self._english = listed("american-english", "^[a-z]{2,11}$")
        self._with_ligatures = [word for word in self._english if re.search("f[fil]", word)]
        accented = "^(?=.{2,8}$)[A-Za-z]*[äöüßéèêàâîôûç][a-zéß]*$"
        self._accented = listed("ngerman", accented), listed("french", accented)

    def word(self, random: Random) -> str:
        foreign = random.choice(self._accented)
        [kind] = random.choices((self._english, self._with_ligatures, foreign), (68, 20, 12))
        word = random.choice(kind)
        [form] = random.choices(
            ("{}", "{}'s", "{}.", "({})", "“{}”", "{}-" + random.choice(self._english)[:5]),
            (90, 2, 2, 2, 2, 2),
        )
        return form.format(word.capitalize() if random.random() < 0.15 else word)

    def phrase(self, random: Random, most: int = 2) -> Node:
        words = [self.word(random) for _ in range(random.randint(1, most))]
        for index in range(1, len(words)):
            if random.random() < 0.4:
                words[index - 1] = random.choice(_SHORT_WORDS.split())
        return text("~".join(words))

    def _name(self, random: Random) -> str:
        """An abbreviation, as in a subscript or the name of a function."""
        word = random.choice(self._english)[: random.randint(2, 7)]
        return random.choice((word, word, word, word.capitalize(), word[:4].upper()))

    def with_named_things(self, body: list[Node], random: Random) -> list[Node]:
        """Some letters become words, upright or italic, and some get a word as their subscript."""

        def named(node: Node) -> list[Node] | None:
            is_letter = isinstance(node, Symbol) and node.name in ascii_letters
            if is_letter and random.random() < 0.12:
                joined = [*letters(self._name(random)), Symbol(r"\_"), *letters(self._name(random))]
                forms = [self.phrase(random)], [text(self._name(random))], joined
                return random.choices((*forms, letters(self._name(random))), (4, 3, 0.5, 2))[0]
            if isinstance(node, Scripts) and node.sub and random.random() < 0.2:
                name = self._name(random)
                sub = random.choice(([text(name)], [text(name)], letters(name)))
                return [Scripts(node.base, sub, node.sup)]
            return None

        return rewritten(body, named)

    def in_words(self, random: Random) -> list[Node]:
        """A formula that is mostly words."""

        def term() -> list[Node]:
            simple = letters(random.choice((*"xPRCdvn", "100", "2", "1")))
            return [self.phrase(random)] if random.random() < 0.6 else simple

        sign = Symbol(random.choice(("+", "-", r"\times", r"\cdot")))
        fraction = Command(r"\frac", [term(), term()])
        right = random.choice(([fraction], [fraction, sign, *term()], [*term(), sign, *term()]))
        return [self.phrase(random), Symbol("="), *right]

    def join(self, random: Random) -> list[Node]:
        words = text(random.choice(_JOINS.split()))
        gaps = random.choice(("~ ~", "~ ~", r"\quad ~", r"\quad \quad", r"\qquad ~")).split()
        return [
            Symbol(gaps[0]),
            words if random.random() < 0.7 else self.phrase(random),
            Symbol(gaps[1]),
        ]

    def sentence(self, maths: Callable[[], list[Node]], random: Random) -> list[Node]:
        """One line or two of words, with maths among them."""

        def line() -> list[Node]:
            parts = ([self.phrase(random, 3), _SPACE, *maths(), _SPACE] for _ in range(3))
            nodes = [
                node
                for _, part in zip(range(random.randint(1, 3)), parts, strict=False)
                for node in part
            ]
            return nodes[random.choice((0, 2)) : -1]

        if random.random() < 0.75:
            return line()
        return [Table("aligned", [Row([[], line()]), Row([[], line()])])]


def quantity(random: Random) -> list[Node]:
    """A number with its unit."""
    number = f"{10 ** random.uniform(-2, 3.5):.{random.choice((0, 0, 1, 2, 3))}f}"
    nodes = letters(number.replace(".", ",") if random.random() < 0.1 else number)
    if random.random() < 0.15:
        nodes += parse(rf"\times 10^{{{random.randint(-19, 23)}}}")
    unit = random.choice(_UNITS.split())
    special = (
        r"~\mathring{\mathrm{A}}",
        r"^{\circ}",
        r"^{\circ}\mathrm{C}",
        r"\%",
        r"~\mu\mathrm{m}",
    )
    if unit == "%" or random.random() < 0.25:
        return nodes[:-1] + parse("0" + random.choice(special))
    if random.random() < 0.08:
        return [Symbol(random.choice((r"\$", r"\$", r"\pounds"))), *nodes]
    power = random.choice((None, None, None, letters("2"), letters("3"), letters("-1")))
    return [*nodes, _SPACE, Scripts(text(unit), None, power) if power else text(unit)]


def reaction(random: Random) -> list[Node]:
    upright = random.random() < 0.6

    def compound() -> str:
        elements = random.sample(_ELEMENTS.split(), random.randint(1, 3))
        parts = [rf"\mathrm{{{each}}}" if upright else each for each in elements]
        parts = [part + random.choice(("", "", "_2", "_3", "_4")) for part in parts]
        charge = random.choice(("", "", "", "^+", "^-", "^{2+}", "^{2-}", "^{3+}"))
        return random.choice(("", "", "2", "3")) + "".join(parts) + charge

    sides = ("+".join(compound() for _ in range(random.randint(1, 3))) for _ in "lr")
    arrows = "=", r"\rightarrow ", r"\longrightarrow ", r"\rightleftharpoons ", r"\rightleftarrows "
    return parse(random.choice(arrows).join(sides))


def equation_number(random: Random) -> Node:
    def number() -> int:
        return int(10 ** random.uniform(0, 1.75))

    forms = {
        f"{number()}": 40,
        f"{number() + 90}": 2,
        f"{number()}.{number()}": 28,
        f"{number()}.{number()}.{number()}": 5,
        f"{number()}{random.choice('aabbcd')}": 7,
        f"{number()}.{number()}{random.choice('abc')}": 4,
        f"{random.choice('AABCDS')}{random.choice(('.', ''))}{number()}": 6,
        f"{number()}-{number()}": 3,
        f"{number()}'": 2,
        random.choice(("i", "ii", "iii", "iv", "I", "II", "III", "IV", "V", "*")): 3,
    }
    return Command(r"\tag", [letters(random.choices(list(forms), list(forms.values()))[0])])


def numbered(body: list[Node], random: Random, anywhere: bool) -> list[Node]:
    """Unless `anywhere`, there is one number, on the right."""

    def add(nodes: list[Node]) -> list[Node]:
        return [equation_number(random), *nodes] if on_left else [*nodes, equation_number(random)]

    on_left = anywhere and random.random() < 0.25
    match body:
        case [Table("aligned" | "gathered" as name, rows)] if anywhere and random.random() < 0.7:
            share, end = random.choice((0, 1, 1, 0.5)), 0 if on_left else -1
            rows = [Row(list(row.cells)) for row in rows]
            for row in rows:
                if row.cells[-1:] != [[]] and (row is rows[-1] or random.random() < share):
                    row.cells[end] = add(row.cells[end])
            return [Table(name, rows)]
    return add(body)


def with_foreign_words(body: list[Node], random: Random) -> list[Node]:
    """Some letters become characters that the model cannot spell."""

    def foreign(node: Node) -> list[Node] | None:
        if isinstance(node, Symbol) and node.name in ascii_letters and random.random() < 0.3:
            return [Symbol(symbols.UNKNOWN) for _ in range(random.choice((1, 1, 2, 2, 3, 4)))]
        return None

    return rewritten(body, foreign)

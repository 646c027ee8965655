"""Sets a formula's tree as boxes, in a house style."""

import unicodedata
from dataclasses import dataclass, replace
from random import Random

import numpy as np

from recto_train.formula import symbols
from recto_train.formula.shard import Drawing, assemble
from recto_train.formula.tree import Command, Delimited, Group, Node, Scripts, Symbol, Table
from recto_train.formula.write import NO_OWNER, write

from .boxes import Box, glyph_box, ink_box, row_of, rule
from .characters import ACCENTS, LIGATURES, character_of
from .glyphs import FONT_EM, Atlas
from .large import LargeSigns
from .spacing import Spacing, is_large
from .style import random_style
from .tables import arrange
from .typecase import EM, Typecase

_DOTS = {r"\ldots": (1, 0), r"\cdots": (1, 0), r"\vdots": (0, 1), r"\ddots": (1, 1)}
_PRIME = Symbol(r"\prime")


@dataclass(frozen=True)
class Setting:
    """What holds for a part of a formula."""

    size: float = 1
    is_display: bool = True
    is_script: bool = False
    font: str = ""


class Compositor:
    """Sets formulas and lines of words in one house style, chosen at random."""

    def __init__(self, atlas: Atlas, random: Random) -> None:
        self._random = random
        self._style = random_style(random)
        self._case = Typecase(atlas, random, self._style.typewritten)
        self._large = LargeSigns(self._case, self._style, random)
        self._spacing = Spacing(self._style, random)
        self._owners: dict[int, int] = {}

    def draw(self, body: list[Node], *, inline: bool = False) -> Drawing:
        written = write(body)
        self._owners = written.owners
        box = self._sequence(body, Setting(is_display=not inline))
        inks, xs, ys, owners = zip(*box.marks, strict=True)
        corners = np.array([xs, ys]).T
        corners += self._style.jitter * EM * _noise(self._random, corners.shape)
        tokens = np.array([symbols.TOKEN_IDS[token] for token in written.tokens], np.int16)
        return assemble(tokens, np.array(owners), list(inks), corners.round().astype(int), EM)

    def _owner(self, node: Node) -> int:
        return self._owners.get(id(node), NO_OWNER)

    def _script(self, setting: Setting) -> Setting:
        size = max(setting.size * self._style.script_size, self._style.script_size**1.9, 0.48)
        return replace(setting, size=round(size, 2), is_display=False, is_script=True)

    def _sequence(self, body: list[Node], setting: Setting) -> Box:
        if setting.font == "text":
            body = self._with_ligatures(body)
        gaps = self._spacing.gaps(body, setting.is_script, setting.font == "text")
        boxes = [self._node(node, setting) for node in body]
        if setting.font != "text":
            self._grow_delimiters(body, boxes, setting)
        row = Box()
        for box, gap in zip(boxes, gaps, strict=True):
            row.append(box, gap * EM * setting.size)
        return row

    def _grow_delimiters(self, body: list[Node], boxes: list[Box], setting: Setting) -> None:
        """As \\big and \\middle do, of which a plain label says nothing."""
        names = [node.name if isinstance(node, Symbol) else "" for node in body]
        starts = []
        for index, name in enumerate(names):
            places, near = [index], boxes[max(0, index - 2) : index + 3]
            if name in symbols.OPENERS:
                starts.append(index)
                continue
            if name in symbols.CLOSERS and starts:
                places = [starts.pop(), index]
                near = boxes[places[0] + 1 : index]
            elif name not in ("|", r"\mid", r"\|", "/"):
                continue
            height = self._reaching(row_of(Box(0, box.above, box.below) for box in near), setting)
            if height > 1.15 * boxes[index].height and self._random.random() < self._style.growing:
                for place in places:
                    boxes[place] = self._fence(
                        names[place], height, self._owner(body[place]), setting
                    )

    def _with_ligatures(self, body: list[Node]) -> list[Node]:
        """Accented letters become one character too."""
        result: list[Node] = []
        for node in body:
            joined, first = "", node
            match result[-1:], node:
                case _, Command(name, [[Symbol(letter)]]) if name in ACCENTS:
                    joined = unicodedata.normalize("NFC", letter + ACCENTS[name])
                case [Symbol(before)], Symbol(letter) if not self._style.typewritten:
                    joined = LIGATURES.get(unicodedata.normalize("NFKC", before) + letter, "")
                    first = result[-1]
            if joined in self._case.text:
                result[len(result) - (first is not node) :] = [Symbol(joined)]
                self._owners[id(result[-1])] = self._owner(first)
            else:
                result.append(node)
        return result

    def _node(self, node: Node, setting: Setting) -> Box:
        match node:
            case Symbol():
                return self._symbol(node, setting)
            case Group(body):
                return self._sequence(body, setting)
            case Command():
                return self._command(node, setting)
            case Scripts():
                return self._scripts(node, setting)
            case Delimited(left, body, right):
                owners = self._owner(node), self._owners[id(body)]
                return self._fenced(left, self._sequence(body, setting), right, owners, setting)
            case Table():
                return self._table(node, setting)
        raise ValueError(f"{node} is not in a plain formula")

    def _glyph(self, token: str, owner: int, setting: Setting) -> Box:
        glyph = self._case.glyph(token, setting.font, setting.size)
        is_text = setting.font in ("text", r"\mathrm")
        return glyph_box(glyph, owner, 0 if is_text else self._style.overhang)

    def _word(self, word: str, owner: int, setting: Setting) -> Box:
        return row_of(self._glyph(each, owner, replace(setting, font="text")) for each in word)

    def _symbol(self, node: Symbol, setting: Setting) -> Box:
        name, owner, em = node.name, self._owner(node), EM * setting.size
        if name in symbols.SPACES:
            return Box(self._spacing.width_of(name) * em)
        if name == symbols.UNKNOWN:
            return glyph_box(self._case.foreign(setting.size), owner)
        if name in _DOTS:
            return self._dots(name, owner, setting)
        if name == r"\bmod":
            return self._word("mod", owner, setting)
        if name == r"\not":
            slash = self._glyph("/", owner, setting)
            return replace(Box().put(slash, 0.1 * em), width=0)
        if not is_large(node):
            return self._glyph(name, owner, setting)
        is_integral = name in symbols.INTEGRALS
        height = self._style.integral_height if is_integral else self._style.sum_height
        height = height if setting.is_display else min(height, 1.15 if is_integral else 1)
        ink = self._large.operator(character_of(name), height * em)
        box = ink_box(ink, owner, 0.05 * em).centred(self._case.axis * setting.size)
        box.tuck = max(0, ink.shape[1] * 0.6 - 0.15 * em) if name == r"\int" else 0
        return box

    def _dots(self, name: str, owner: int, setting: Setting) -> Box:
        dot = self._glyph(".", owner, replace(setting, font=""))
        step = EM * setting.size * self._spacing.dot_step
        across, down = (step * way for way in _DOTS[name])
        start = -1.7 * down - (self._case.axis - dot.above / 2) * (name == r"\cdots") * setting.size
        box = Box()
        for index in range(3):
            box.put(dot, index * across, start + 0.85 * index * down)
        return box

    def _fenced(
        self, left: str, inner: Box, right: str, owners: tuple[int, int], setting: Setting
    ) -> Box:
        height = self._reaching(inner, setting)
        opener, closer = (
            self._fence(side, height, owner, setting)
            for side, owner in zip((left, right), owners, strict=True)
        )
        return row_of((opener, inner, closer), self._style.inside_brackets * EM * setting.size)

    def _reaching(self, inner: Box, setting: Setting) -> float:
        """The height of a delimiter beside this."""
        axis, em = self._case.axis * setting.size, EM * setting.size
        reach = max(inner.above - axis, inner.below + axis, 0.45 * em)
        return 2 * reach * self._style.delimiter_reach + 0.1 * em

    def _fence(self, token: str, height: float, owner: int, setting: Setting) -> Box:
        if token == ".":
            return Box()
        ink = self._large.delimiter(token, character_of(token), height)
        return ink_box(ink, owner, 0.07 * EM * setting.size).centred(self._case.axis * setting.size)

    def _scripts(self, node: Scripts, setting: Setting) -> Box:
        style, em, small = self._style, EM * setting.size, self._script(setting)
        base, above = self._node(node.base, setting), node.sup or []
        sub = self._sequence(node.sub or [], small)
        if self._stacks(node.base, setting):
            gap = style.limit_gap * em
            base = base.with_over(self._sequence(above, small), gap) if above else base
            return base.with_under(sub, gap) if node.sub else base

        is_tall = base.height > 1.15 * em or is_large(node.base)
        lowest = base.above - 0.35 * em if is_tall else 0
        marks = self._raised_marks(above, setting)
        sup = self._sequence(above[len(marks.marks) :], small)
        up = max(style.raised * em, lowest, sup.below + 0.12 * em)
        down = max(style.lowered * em, base.below * is_tall, sub.above - 0.42 * em)
        top = Box(above=-up).put(marks, 0, -max(0, lowest - 0.3 * em)) if marks.marks else Box()
        if sup.marks:
            top.append(sup.lowered(-up))
        staggered = style.staggered if above and node.sub and not is_large(node.base) else ""
        if above and node.sub and not staggered:
            clear = (up - sup.below if sup.marks else 0.42 * em + max(0, lowest)) + down - sub.above
            down += 0.6 * max(0, 0.14 * em - clear)
            top = top.lowered(-0.4 * max(0, 0.14 * em - clear))
        start, tuck = base.width + 0.02 * em, base.tuck
        base.put(sub, start + (top.width if staggered == "^" else -tuck), down if node.sub else 0)
        base.put(top, start + (sub.width - tuck if staggered == "_" else 0))
        return replace(base, width=base.width + 0.04 * em, tuck=0)

    def _stacks(self, base: Node, setting: Setting) -> bool:
        match base:
            case Symbol(name) if name in symbols.INTEGRALS:
                return self._style.limits_on_integrals and setting.is_display
            case Symbol(name) | Command(name) if is_large(base) or name == r"\operatorname*":
                in_line = self._style.delimiters != "sizes" and not setting.is_script
                return self._style.limits_on_sums and (setting.is_display or in_line)
            case Command(r"\overbrace" | r"\underbrace"):
                return True
        return False

    def _raised_marks(self, script: list[Node], setting: Setting) -> Box:
        """Primes and asterisks at its start, which fonts have at their height already."""
        row = Box()
        for node in script:
            if node != _PRIME and (node != Symbol("*") or not self._style.raises_asterisk):
                break
            glyph = self._case.raised_mark(self._style.prime if node == _PRIME else "*")
            row.append(glyph_box(glyph.scaled(setting.size, setting.size), self._owner(node)))
        return row

    def _command(self, node: Command, setting: Setting) -> Box:
        name, owner, first = node.name, self._owner(node), node.arguments[0]
        em, small = EM * setting.size, self._script(setting)
        if name in symbols.OPERATOR_NAMES or (name == r"\mathrm" and _is_words(first)):
            return self._sequence(first, replace(setting, font="text"))
        if name in symbols.FONTS:
            return self._sequence(first, replace(setting, font=name))
        if name in symbols.ACCENTS:
            return self._accented(name, self._sequence(first, setting), owner, setting)
        if name in symbols.FRACTIONS or name == r"\binom":
            return self._fraction(node, setting)
        if name == r"\sqrt":
            return self._root(node, setting)
        gap = self._style.accent_gap * em
        if name in (r"\stackrel", r"\underset"):
            base, label = self._sequence(node.arguments[1], setting), self._sequence(first, small)
            return (base.with_over if name == r"\stackrel" else base.with_under)(label, gap)
        if name in (r"\xrightarrow", r"\xleftarrow"):
            over, under = self._sequence(first, small), self._sequence(node.option or [], small)
            width = max(over.width, under.width) + self._random.triangular(0, 1.8, 0) * em
            arrow = ink_box(self._large.arrow("\\" + name[2:], width, setting.size), owner)
            arrow = arrow.centred(self._case.axis * setting.size)
            gap += self._random.uniform(-0.12, 0.15) * em
            return arrow.with_over(over, gap).with_under(under, gap)
        if name == r"\boxed":
            return self._boxed(self._sequence(first, setting), owner, em)
        if name == r"\pmod":
            start = self._word("(mod", owner, setting)
            start.append(self._sequence(first, setting), self._style.word * em)
            return start.append(self._word(")", NO_OWNER, setting))
        opener, closer = "[]" if self._random.random() < 0.05 else "()"  # it is a \tag
        number = self._sequence(first, replace(setting, font="text"))
        start = self._word(opener, owner, setting)
        return row_of([start, number, self._word(closer, NO_OWNER, setting)])

    def _boxed(self, inner: Box, owner: int, em: float) -> Box:
        line, pad = self._style.rule * em, self._random.uniform(0.15, 0.4) * em
        side = rule(line, inner.height + 2 * pad).lowered(inner.below + pad)
        box = row_of([side, inner, side], pad)
        return box.with_over(rule(box.width, line, owner), -1).with_under(rule(box.width, line), -1)

    def _accented(self, name: str, base: Box, owner: int, setting: Setting) -> Box:
        em, size = EM * setting.size, setting.size
        gap, line = self._style.accent_gap * em, self._style.rule * em
        if name == r"\underline":
            return base.with_under(rule(base.width, line, owner), gap)
        if name in (r"\overbrace", r"\underbrace"):
            brace = ink_box(self._large.brace(max(base.width, em), name == r"\overbrace"), owner)
            return (base.with_over if name == r"\overbrace" else base.with_under)(brace, 1.5 * gap)
        if name in (r"\bar", r"\overline"):
            share = 1 if name == r"\overline" else self._random.uniform(0.65, 1)
            mark = rule(max(0.3 * em, base.width * share), line, owner)
        elif name in ACCENTS:
            glyph = self._case.any_maths_font(ACCENTS[name])[ACCENTS[name]]
            scale = em / FONT_EM * self._random.uniform(0.9, 1.15)
            wide = max(1, 0.9 * base.width / glyph.width / scale) if "wide" in name else 1
            mark = ink_box(glyph.scaled(scale * wide, scale * wide**0.3).ink, owner)
        else:
            arrow = "\\" + name.removeprefix(r"\over")
            mark = ink_box(self._large.arrow(arrow, base.width, round(0.75 * size, 2)), owner)
        lean = (
            0 if setting.font or len(base.marks) > 2 else 0.12 * base.above * self._style.overhang
        )
        base.put(mark, (base.width - mark.width) / 2 + lean, -base.above - gap)
        return base

    def _fraction(self, node: Command, setting: Setting) -> Box:
        style, em, owner = self._style, EM * setting.size, self._owner(node)
        is_full = node.name != r"\tfrac" and not setting.is_script
        is_full = is_full and (setting.is_display or style.delimiters != "sizes")
        if is_full and not style.small_fractions:
            inner, gap = replace(setting, is_display=False), style.fraction_gap * em
        else:
            inner, gap = self._script(setting), max(0.07, 0.55 * style.fraction_gap) * em
        top, bottom = (self._sequence(part, inner) for part in node.arguments)
        # Numerators share a baseline, and so do denominators.
        top.below = max(top.below, 0.13 * EM * inner.size)
        bottom.above = max(bottom.above, 0.66 * EM * inner.size)
        width = max(top.width, bottom.width) + 2 * style.fraction_overhang * em
        bar = rule(width, style.rule * EM, owner) if node.name != r"\binom" else Box(width)
        stack = bar.centred(self._case.axis * setting.size)
        stack = stack.with_over(top, gap).with_under(bottom, gap)
        if node.name == r"\binom":
            return self._fenced("(", stack, ")", (owner, NO_OWNER), setting)
        return row_of([Box(), stack, Box()], 0.1 * em)

    def _root(self, node: Command, setting: Setting) -> Box:
        em, line = EM * setting.size, self._style.rule * EM
        inner = self._sequence(node.arguments[0], setting)
        inner.above = max(inner.above, 0.55 * em) + (0.05 + self._style.accent_gap) * em
        height = inner.height + line + 0.12 * em
        sign = ink_box(self._large.radical(height, setting.size), self._owner(node))
        sign = sign.lowered(sign.above - inner.above - line)
        index = self._sequence(node.option or [], self._script(self._script(setting)))
        box = Box().put(index, 0, 0.5 * height - sign.above - 0.05 * em)
        box.put(sign, max(0, index.width - 0.5 * sign.width))
        start = box.width
        box.put(rule(inner.width + 0.1 * em, line), start - 1, -inner.above)
        return box.put(inner, start + 0.04 * em)

    def _table(self, table: Table, setting: Setting) -> Box:
        inner = replace(setting, is_display=table.name in ("aligned", "gathered"))
        if table.name == "substack":
            inner = setting
        box = arrange(
            table,
            lambda cell: self._sequence(cell, inner),
            self._style,
            EM * setting.size,
            self._random,
        ).centred(self._case.axis * setting.size)
        if table.name == "cases":
            return self._fenced(r"\{", box, ".", (self._owner(table), NO_OWNER), setting)
        return box


def _is_words(body: list[Node]) -> bool:
    return len(body) > 1 and all(
        isinstance(node, Symbol) or (isinstance(node, Command) and node.name in ACCENTS)
        for node in body
    )


def _noise(random: Random, shape: tuple[int, ...]) -> np.typing.NDArray[np.float64]:
    return np.random.default_rng(random.getrandbits(32)).uniform(-1.5, 1.5, shape)

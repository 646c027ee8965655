"""Reads where TeX put each glyph and rule, from a DVI file."""

import subprocess
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from .write import NO_OWNER

UNITS_PER_POINT = 65536

# Opcodes. A name that ends in 1 starts a run whose parameter has 1, 2, 3 or 4 bytes.
_SET1, _SET_RULE, _PUT1, _PUT_RULE, _BOP, _EOP, _PUSH, _POP = 128, 132, 133, 137, 139, 140, 141, 142
_RIGHT1, _W0, _X0, _DOWN1, _Y0, _Z0 = 143, 147, 152, 157, 161, 166
_FONT0, _FONT1, _SPECIAL1, _DEFINE_FONT1, _POST = 171, 235, 239, 243, 248


class Font(NamedTuple):
    name: str
    size: int


class Mark(NamedTuple):
    """A glyph at its origin or, with no font, a rule at its lower left corner; y points down."""

    x: int
    y: int
    owner: int
    font: Font | None
    code: int = 0
    width: int = 0
    height: int = 0


@cache
def _relative_widths(font_name: str) -> list[float]:
    path = subprocess.check_output(["kpsewhich", f"{font_name}.tfm"], text=True).strip()
    data = Path(path).read_bytes()
    _, header, first, last = np.frombuffer(data, ">u2", 4).tolist()
    count = last - first + 1
    indices = np.frombuffer(data, "u1", 4 * count, 24 + 4 * header)[::4]
    widths = np.frombuffer(data, ">i4", offset=24 + 4 * (header + count))[indices] / 2**20
    return [0.0] * first + [float(width) for width in widths]


class _Reader:
    def __init__(self, data: bytes) -> None:
        self.data = data
        self.at = 15 + data[14]
        self.fonts: dict[int, Font] = {}

    def take(self, size: int) -> bytes:
        self.at += size
        return self.data[self.at - size : self.at]

    def number(self, size: int, *, signed: bool = False) -> int:
        return int.from_bytes(self.take(size), "big", signed=signed)

    def define_font(self, opcode: int) -> None:
        number, _checksum = self.number(opcode - _DEFINE_FONT1 + 1), self.take(4)
        size, _design_size = self.number(4), self.take(4)
        self.fonts[number] = Font(self.take(self.number(1) + self.number(1)).decode(), size)

    def page(self) -> list[Mark]:
        marks: list[Mark] = []
        stack = []
        x = y = 0
        steps = {_W0: 0, _X0: 0, _Y0: 0, _Z0: 0}
        owner, font = NO_OWNER, Font("", 0)
        while (opcode := self.data[self.at]) != _EOP:
            self.at += 1
            if opcode == _PUSH:
                stack.append((x, y, steps))
            elif opcode == _POP:
                x, y, steps = stack.pop()
            elif opcode <= _SET1 or opcode == _PUT1:
                code = opcode if opcode < _SET1 else self.number(1)
                marks.append(Mark(x, y, owner, font, code))
                x += 0 if opcode == _PUT1 else int(_relative_widths(font.name)[code] * font.size)
            elif opcode in (_SET_RULE, _PUT_RULE):
                height, width = self.number(4, signed=True), self.number(4, signed=True)
                if height > 0 and width > 0:
                    marks.append(Mark(x, y, owner, None, 0, width, height))
                x += width if opcode == _SET_RULE else 0
            elif _RIGHT1 <= opcode < _W0:
                x += self.number(opcode - _RIGHT1 + 1, signed=True)
            elif _DOWN1 <= opcode < _Y0:
                y += self.number(opcode - _DOWN1 + 1, signed=True)
            elif _W0 <= opcode < _FONT0:
                register = max(first for first in steps if first <= opcode)
                if opcode > register:
                    steps = steps | {register: self.number(opcode - register, signed=True)}
                x, y = (x + steps[register], y) if register < _Y0 else (x, y + steps[register])
            elif _FONT0 <= opcode < _SPECIAL1:
                in_opcode = opcode < _FONT1
                font = self.fonts[
                    opcode - _FONT0 if in_opcode else self.number(opcode - _FONT1 + 1)
                ]
            elif _SPECIAL1 <= opcode < _DEFINE_FONT1:
                text = self.take(self.number(opcode - _SPECIAL1 + 1))
                owner = int(text) if text.lstrip(b"-").isdigit() else owner
            elif opcode >= _DEFINE_FONT1:
                self.define_font(opcode)
        self.at += 1
        return marks


def read_pages(path: Path) -> Iterator[tuple[int, list[Mark]]]:
    """Yields each page's number and marks. A special that is a number sets the marks' owner."""
    reader = _Reader(path.read_bytes())
    while (opcode := reader.number(1)) != _POST:
        if opcode == _BOP:
            number = reader.number(4, signed=True)
            reader.take(40)
            yield number, reader.page()
        elif opcode >= _DEFINE_FONT1:
            reader.define_font(opcode)

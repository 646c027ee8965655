"""Reads the training text, leaving out every formula that is in a test or validation set."""

import hashlib
import lzma
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import dropwhile
from pathlib import Path

from .parse import parse
from .plain import plain
from .simplify import simplify
from .symbols import SPACES
from .tree import Delimited, Node, Scripts, Table, UnsupportedError
from .write import write

_TOKENISED_SOURCES = {"im2latex", "texnet", "pix2tex_mixed", "school_maths"}
_LABEL_TABLES = {
    "im2latex/original_sample/labels.tsv": True,
    "im2latex/val_rendered/labels.tsv": True,
    "screenshots/labels.tsv": False,
}
# IM2LATEX's labels lack these: equation labels, and primes that stand before a superscript.
_LOST_IN_IM2LATEX = re.compile(r"\\label *\{(?:[^{}]|\{[^{}]*\})*\}|'+ *(?=\^)")
# One source's tokeniser spelt out the commands that it did not know.
_SPELT_OUT = {
    rf"\{start} {' '.join(rest)}": rf"\{start}{rest}"
    for start, rest in [
        ("leq", "slant"),
        *(("", name) for name in ("angle", "complement", "exists", "therefore", "varnothing")),
    ]
}

_LINES_PER_CALIBRATION_LINE = 40

# The same formula recurs from paper to paper with other spaces and another ending.
_INCIDENTAL = {*SPACES, *",.;"}
_ENDINGS = [[], *([*space, mark] for space in ([], *([each] for each in SPACES)) for mark in ",.;")]


def fingerprint(tokens: list[str]) -> str:
    bare = "".join(tokens).replace("{", "").replace("}", "")
    return hashlib.sha256(bare.encode()).hexdigest()[:16]


def _gist(tokens: list[str]) -> str:
    return fingerprint([token for token in tokens if token not in _INCIDENTAL])


def _tables(body: list[Node]) -> Iterator[Table]:
    """One source holds arrays that were cut out of their formulas."""
    for node in body:
        match node:
            case Table():
                yield node
            case Delimited(_, inner, _) | Scripts(Delimited(_, inner, _)):
                yield from _tables(inner)


class Corpus:
    def __init__(self, folder: Path, more_tables: Iterable[Path] = ()) -> None:
        """`more_tables` are further validation sets, labelled in ordinary LaTeX."""
        self._folder = folder
        self._test = set((folder / "test_fingerprints.txt").read_text().split())
        self._validation: set[str] = set()
        tables = {folder / name: tokenised for name, tokenised in _LABEL_TABLES.items()}
        for table, tokenised in (tables | dict.fromkeys(more_tables, False)).items():
            for line in table.read_text(encoding="utf-8").splitlines():
                label = line.split("\t")[1].removeprefix(r"\[").removesuffix(r"\]")
                self._validation.add(_gist(label.split()))
                with suppress(UnsupportedError):
                    tree = simplify(parse(label, tokenised=tokenised))
                    for form in (tree, plain(tree)):
                        self._validation.add(_gist(write(form).tokens))
                        self._validation.update(_gist(write([t]).tokens) for t in _tables(form))

    def lines(self, source: str, *, for_calibration: bool = False) -> list[str]:
        """Training and calibration get different lines."""
        lines = self._all_lines(source)
        return [
            line
            for index, line in enumerate(lines)
            if (index % _LINES_PER_CALIBRATION_LINE == 0) == for_calibration
        ]

    def _all_lines(self, source: str) -> list[str]:
        if source == "im2latex":
            return (self._folder / "im2latex/train.txt").read_text(encoding="utf-8").splitlines()
        with lzma.open(self._folder / f"text/{source}.txt.xz", "rt", encoding="utf-8") as file:
            text = file.read()
        for spelt_out, command in _SPELT_OUT.items():
            text = text.replace(spelt_out, command)
        return text.splitlines()

    def is_held_out(self, tokens: list[str]) -> bool:
        """Test labels are known only by their fingerprints, so only their endings can be varied."""
        if _gist(tokens) in self._validation or fingerprint(tokens) in self._test:
            return True
        body = list(dropwhile(_INCIDENTAL.__contains__, reversed(tokens)))[::-1]
        return any(fingerprint(body + ending) in self._test for ending in _ENDINGS)

    def formulas(self, source: str, lines: list[str]) -> Iterator[list[Node]]:
        """The simplified trees of those lines that can and may be trained on."""
        for line in lines:
            with suppress(UnsupportedError):
                tokenised = source in _TOKENISED_SOURCES
                simple = simplify(parse(line, tokenised=tokenised))
                tree = parse(_LOST_IN_IM2LATEX.sub("", line), tokenised=tokenised)
                # Test labels are known by the author's spelling, validation labels also by ours.
                if not any(self.is_held_out(write(form).tokens) for form in (tree, simple)):
                    yield simple

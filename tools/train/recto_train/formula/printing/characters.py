"""The Unicode characters that tokens are printed with."""

import unicodedata
from functools import cache
from string import ascii_letters, digits

from recto import _native
from recto_train.formula import symbols


def _by_command(pairs: str) -> dict[str, str]:
    return {"\\" + name: character for name, character in (p.split("=") for p in pairs.split())}


GREEK = {token: _native.symbol_text(token) for token in symbols.GREEK}
# These are built from parts.
_COMPOSED = symbols.commands("ldots cdots vdots ddots not bmod")
SIGNS = {
    token: _native.symbol_text(token)
    for token in symbols.ATOMS
    if _native.symbol_text(token) != token and token not in (*GREEK, *_COMPOSED)
}
# Where fonts have TeX's shape under another character.
SIGNS |= {"'": "’"} | _by_command("""
    imath=𝚤 jmath=𝚥 varnothing=⌀ triangleleft=◁ triangleright=▷ mid=|""")
# Those that a maths font has in several sizes.
GROWING = "()[]{}⟨⟩⌊⌋⌈⌉|‖/√∫∬∭∮∑∏∐⋃⋂⨁⨂⨀⋀⋁⨆"
# Combining marks.
ACCENTS = _by_command("""
    hat=\u0302 widehat=\u0302 tilde=\u0303 widetilde=\u0303 dot=\u0307 ddot=\u0308 check=\u030c
    breve=\u0306 acute=\u0301 grave=\u0300 mathring=\u030a vec=\u20d7""")
LIGATURES = {"ffi": "ﬃ", "ffl": "ﬄ", "ff": "ﬀ", "fi": "ﬁ", "fl": "ﬂ"}
ALPHANUMERIC = ascii_letters + digits + "".join(GREEK.values())
PUNCTUATION = "+=<>:,.;!?()[]/|'\"*-–—·“”’"
ACCENTED = "äöüÄÖÜéèêàâîôûáíóúñãõåÅÉčšžßç"

# The Symbol font has an encoding of its own.
SYMBOL_ENCODING = {
    character: first + offset
    for first, run in {
        33: "!∀#∃%&∋()∗+,−./0123456789:;<=>?≅",
        68: "Δ ΦΓ  ϑ Λ   ΠΘ Σ  ςΩΞΨ [∴]⊥_ αβχδεϕγηιφκλμν πθρστυϖωξψζ{|}∼",
        161: "Υ′≤ ∞ ♣  ♠↔←↑→↓ ± ≥×∝∂∙÷≠≡≈    ℵℑℜ℘⊗⊕⌀∩∪⊃⊇ ⊂⊆∈∉∠∇   ∏√⋅¬∧∨⇔⇐⇑⇒⇓◊⟨   ∑",
        241: "⟩∫",
    }.items()
    for offset, character in enumerate(run)
    if character != " "
}

ALPHABETS = ["ITALIC", "BOLD", "BOLD ITALIC", "SCRIPT", "FRAKTUR", "DOUBLE-STRUCK"]
ALPHABETS += ["SANS-SERIF", "MONOSPACE"]


def character_of(token: str) -> str:
    return GREEK.get(token) or SIGNS.get(token, token)


@cache
def in_alphabet(character: str, alphabet: str) -> str:
    """The character in one of Unicode's mathematical alphabets, or "" if that lacks it."""
    name = unicodedata.name(character)
    for word in ("LATIN ", "GREEK ", "LETTER ", "LUNATE "):
        name = name.replace(word, "")
    # Letters that Unicode had before these alphabets keep their old names.
    older = f"{alphabet.replace('FRAKTUR', 'BLACK-LETTER')} {name}"
    older = older.replace("ITALIC SMALL H", "PLANCK CONSTANT")
    for candidate in (f"MATHEMATICAL {alphabet} {name}", older):
        try:
            return unicodedata.lookup(candidate)
        except KeyError:
            continue
    return ""

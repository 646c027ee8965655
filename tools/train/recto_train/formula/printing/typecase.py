"""One printer's stock of type: which font each kind of symbol comes from."""

from functools import cache
from random import Random

from recto_train.formula import symbols

from .catalogue import SYMBOL
from .characters import GREEK, character_of, in_alphabet
from .glyphs import FONT_EM, Atlas, Font, Glyph

EM = 48
_ALPHABETS = {
    r"\cal": "SCRIPT",
    r"\mathfrak": "FRAKTUR",
    r"\mathbb": "DOUBLE-STRUCK",
    r"\mathsf": "SANS-SERIF",
    r"\mathtt": "MONOSPACE",
    r"\bf": "BOLD",
    r"\boldsymbol": "BOLD ITALIC",
    "": "ITALIC",
}
_CENTRED = {*symbols.BINARY, *symbols.RELATIONS} - {":", r"\lrcorner", r"\dagger", r"\ddagger"}
_WIDENED = {"=", "-", "<", ">", *symbols.commands("equiv leq geq")}
# What a printer without the proper sign used, and how often.
_STAND_INS = {
    "-": [("–", 0.2), ("—", 0.06), ("-", 0.06)],
    r"\cdot": [("·", 0.3)],
    r"\in": [("ϵ", 0.07), ("ε", 0.04)],
    r"\langle": [("<", 0.1)],
    r"\rangle": [(">", 0.1)],
    r"\emptyset": [("⌀", 0.1)],
}


class Typecase:
    """Its glyphs are at EM pixels to the em, and a symbol looks the same throughout a formula."""

    def __init__(self, atlas: Atlas, random: Random, typewritten: bool) -> None:
        self._atlas, self._random = atlas, random
        self.glyph = cache(self._glyph)
        catalogue, chance = atlas.catalogue, self._chance
        self.maths = atlas.fonts[random.choice(catalogue.maths)]
        self._is_one_font = not typewritten and chance(0.3)
        family = random.choice(catalogue.typewriters if typewritten else catalogue.families)
        self._roman, self._italic, bold, bold_italic = (atlas.fonts[name] for name in family)
        self._faces = {"": self._italic, r"\bf": bold, r"\boldsymbol": bold_italic}
        if self._is_one_font:
            self._roman = self.maths if chance(0.8) else self._roman
        elif chance(0.1):
            self._roman = atlas.fonts[random.choice(catalogue.families).roman]
        if chance(0.08):
            self._faces[r"\bf"] = atlas.fonts[random.choice(catalogue.families).bold]
        if chance(0.8 if typewritten else 0.06):
            self._faces[""] = self._roman
        if typewritten and self._faces[""] is self._italic:
            self._roman = self._italic
        self.text = self._italic if chance(0.08) else self._roman
        self._digits = self._italic if chance(0.05) else self._roman

        symbol, greek = atlas.fonts[SYMBOL], atlas.fonts[random.choice(catalogue.greek)]
        self._greek = random.choice((symbol, symbol, greek, greek, *2 * [self._italic], self.maths))
        self._signs = random.choice((symbol, self.maths, self.maths, self._roman))
        self._brackets = random.choice((self._roman, self._roman, self._signs, self._digits))
        if typewritten:
            self._signs = self._brackets = self._roman
        if self._is_one_font:
            self._greek = self._signs = self._brackets = self.maths
        self._slants_symbol = self._greek is symbol and chance(0.5)
        self._slants_capital_greek, self._slants_bold_greek = chance(0.15), chance(0.6)
        self._stand_in_draw = 1 if self._is_one_font else random.random()

        self._cap_height = EM * random.uniform(0.64, 0.71) * (0.88 if typewritten else 1)
        plain = self._is_one_font or typewritten
        self._sign_scale = 1 if plain else random.uniform(0.85, 1.25)
        self._bracket_scale = random.uniform(0.95, 1.1 if plain else 1.2)
        self._widening = 1 if plain or chance(0.7) else random.uniform(1, 1.5)
        self._greek_scale = 1 if self._is_one_font else random.uniform(0.92, 1.12)
        self._bold_scale = 1 if plain or chance(0.6) else random.uniform(1, 1.15)
        self._slant = 0 if chance(0.7) else random.uniform(-0.08, 0.1)
        self._mark_height = self._cap_height * random.uniform(1, 1.22)
        self.x_height = -self.glyph("x", "", 1).top
        self.axis = self._cap_height * random.uniform(0.35, 0.42 if plain else 0.48)

    def _chance(self, probability: float) -> bool:
        return self._random.random() < probability

    def any_maths_font(self, key: str) -> Font:
        """The house's own if it has the character, and otherwise another."""
        names = self._atlas.catalogue.maths
        for name in [] if key in self.maths else self._random.sample(names, len(names)):
            if key in self._atlas.fonts[name]:
                return self._atlas.fonts[name]
        return self.maths

    def foreign(self, size: float) -> Glyph:
        font = self._atlas.fonts[self._random.choice(self._atlas.catalogue.foreign)]
        scale = size * EM / FONT_EM
        return self._random.choice(list(font.values())).scaled(scale, scale)

    def raised_mark(self, character: str) -> Glyph:
        """A prime or an asterisk, with its top at the height of a tall letter."""
        glyph = self._from(self._signs if character == "′" else self._roman, character)
        shrink = min(1, 0.6 * self._cap_height / glyph.height)
        glyph = glyph.scaled(shrink, shrink)
        return glyph._replace(top=-self._mark_height)

    def _glyph(self, token: str, font: str, size: float) -> Glyph:
        """`font` is a font command, "text" for words, or "" for ordinary maths."""
        glyph = self._at_full_size(token, font)
        # Small type is cut wider.
        return glyph if size == 1 else glyph.scaled(size**0.85, size)

    def _at_full_size(self, token: str, font: str) -> Glyph:
        character = character_of(token)
        if token in GREEK:
            return self._greek_letter(character, font)
        if font == "text" and token in "-'":
            return self._from(self.text, {"-": "-", "'": "’"}[token])
        if token == character and (character.isalnum() or font == "text"):
            return self._letter(character, font)
        return self._sign(token, character)

    def _from(self, font: Font, key: str, scale: float = 1) -> Glyph:
        font = font if key in font else self.any_maths_font(key)
        capital = font.get("H") or font.get("Γ")
        scale *= self._cap_height / -capital.top if capital else EM / FONT_EM
        return font[key].scaled(scale, scale)

    def _letter(self, character: str, font: str) -> Glyph:
        if font == "text":
            return self._from(self.text, character)
        if font == r"\mathrm" or (character.isdigit() and font in ("", r"\cal", r"\mathfrak")):
            return self._from(self._digits if character.isdigit() else self._roman, character)
        if (character, font) == ("1", r"\bf") and self._chance(0.4):  # amssymb has no such digit
            return self._from(self.maths, in_alphabet("1", "DOUBLE-STRUCK"))
        key = in_alphabet(character, _ALPHABETS[font]) or in_alphabet(character, "BOLD")
        if font not in self._faces:
            source = self._atlas.fonts[self._random.choice(self._atlas.catalogue.maths)]
            return self._from(self.maths if self._chance(0.5) else source, key)
        if self._is_one_font or character not in self._faces[font]:
            return self._from(self.maths, key or character)
        if self._chance(0.02):
            family = self._random.choice(self._atlas.catalogue.families)
            return self._from(self._atlas.fonts[family.bold if font else family.italic], character)
        glyph = self._from(self._faces[font], character, self._bold_scale if font else 1)
        return glyph.slanted(self._slant) if self._slant and not font else glyph

    def _greek_letter(self, character: str, font: str) -> Glyph:
        is_bold = font in (r"\bf", r"\boldsymbol")
        slanted = self._slants_capital_greek if character.isupper() else True
        slanted = slanted and (self._slants_bold_greek or not is_bold)
        source = self._greek
        if source is self.maths or character not in source or "α" not in source:
            alphabet = " ".join(["BOLD"] * is_bold + ["ITALIC"] * slanted)
            key = in_alphabet(character, alphabet) if alphabet else character
            source = self.any_maths_font(key)
            is_bold = False
        else:
            key = character
        scale = self._greek_scale
        if character.islower() and not self._is_one_font and "α" in source:
            scale *= self.x_height / -self._from(source, "α").top
        glyph = self._from(source, key, scale)
        if self._slants_symbol and slanted and key == character:
            glyph = glyph.slanted(0.24)
        return glyph.emboldened(self._random.choice((2, 2, 3))) if is_bold else glyph

    def _sign(self, token: str, character: str) -> Glyph:
        draw = self._stand_in_draw
        for stand_in, share in _STAND_INS.get(token, []):
            if 0 <= draw < share:
                character = stand_in
            draw -= share
        if token in symbols.DELIMITERS or token == r"\mid":
            return self._from(self._brackets, character, self._bracket_scale)
        if token == r"\partial" and (self._is_one_font or self._chance(0.4)):
            return self._from(self.maths, in_alphabet(character, "ITALIC"))
        if token not in _CENTRED:
            return self._from(self._roman if character.isascii() else self._signs, character)
        glyph = self._from(self._signs, character, self._sign_scale)
        if token in _WIDENED and character != "—":
            glyph = glyph.scaled(self._widening, 1)
        return glyph._replace(top=-self.axis - glyph.height / 2)

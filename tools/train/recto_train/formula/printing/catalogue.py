"""The fonts that formulas are printed in, by file name. Debian has them all."""

from dataclasses import dataclass, replace
from typing import NamedTuple


class Family(NamedTuple):
    roman: str
    italic: str
    bold: str
    bold_italic: str


@dataclass(frozen=True)
class Catalogue:
    """A font that is listed twice is used twice as often."""

    families: list[Family]
    typewriters: list[Family]
    maths: list[str]
    # Fonts whose Greek letters have the shapes that formulas use.
    greek: list[str]
    # For characters that the model is taught to call unknown.
    foreign: list[str]


def _family(pattern: str, faces: str = "Regular Italic Bold BoldItalic") -> Family:
    return Family(*(pattern.replace("*", face.strip(".")) for face in faces.split()))


SYMBOL = "StandardSymbolsPS.otf"
NIMBUS_ROMAN = _family("NimbusRoman-*.otf")
NIMBUS_MONO = _family("NimbusMonoPS-*.otf")

_ROMAN = "Roman Italic Bold BoldItalic"
_OBLIQUE = ". Oblique Bold BoldOblique"
_TIMES = [
    NIMBUS_ROMAN,
    _family("LiberationSerif-*.ttf"),
    _family("STIXGeneral-*.otf"),
    _family("Tempora-*.otf"),
    _family("STEP-*.otf"),
]
_MODERN = [
    _family("OldStandard-*.otf"),
    _family("C059-*.otf", "Roman Italic Bold BdIta"),
    _family("lmroman10-*.otf", "regular italic bold bolditalic"),
    _family("Baskervaldx-*.otf", "Reg Ita Bol BolIta"),
    _family("Caladea-*.ttf"),
]
_OTHER_SERIF = [
    _family("P052-*.otf", _ROMAN),
    _family("URWBookman-*.otf", "Light LightItalic Demi DemiItalic"),
    _family("lmroman*.otf", "8-regular 8-italic 8-bold 10-bolditalic"),
    _family("lmroman*.otf", "12-regular slant12-regular 12-bold slant10-bold"),
    _family("LibreBodoni-*.otf"),
    _family("LibreCaslonText-*.otf", "Regular Italic Bold Bold"),
    _family("LibreBaskerville-*.ttf", "Regular Italic Bold Bold"),
    _family("BaskervilleF-*.otf"),
    _family("GFSBodoni*.otf", ". It Bold BoldIt"),
    _family("GFSDidot*.otf", ". Italic Bold BoldItalic"),
    _family("Heuristica-*.otf"),
    _family("XCharter-*.otf", _ROMAN),
    _family("Cochineal-*.otf", _ROMAN),
    _family("fbb-*.otf"),
    _family("GaramondLibre-*.otf"),
    _family("BerenisADFPro-*.otf"),
    _family("antpolt-*.otf", "regular italic bold bolditalic"),
    _family("LinLibertine_*.otf", "R RI RB RBI"),
    _family("DejaVuSerif*.ttf", ". -Italic -Bold -BoldItalic"),
    _family("NotoSerif-*.ttf"),
    _family("PTF*F.ttf", "55 56 75 76"),
    _family("QTBodini*.otf", ". -Italic -Bold -Bold"),
    _family("QTCaslan*.otf", ". -Italic -Bold -BoldItalic"),
    _family("QTOldGoudy*.otf", ". -Italic -Bold -Bold"),
    _family("QTGaromand*.otf", ". -Italic -Bold -BoldItalic"),
]
_SANS = [
    _family("NimbusSans-*.otf"),
    _family("LiberationSans-*.ttf"),
    _family("DejaVuSans*.ttf", ". -Oblique -Bold -BoldOblique"),
    _family("Carlito-*.ttf"),
    _family("NotoSans-*.ttf"),
    _family("lmsans10-*.otf", "regular oblique bold boldoblique"),
    _family("GilliusADF-*.otf"),
    _family("QTOptimum*.otf", ". -Italic -Bold -BoldItalic"),
]
_TYPEWRITERS = [
    NIMBUS_MONO,
    _family("Courier10PitchBT-*.otf", _ROMAN),
    _family("Courier10PitchBT-*.otf", _ROMAN),
    _family("FreeMono*.otf", _OBLIQUE),
    _family("LiberationMono-*.ttf"),
    _family("UMTypewriter-*.otf"),
    _family("lmmono*.otf", "10-regular 10-italic lt10-bold lt10-boldoblique"),
    _family("QTLetterGoth*.otf", ". -Italic -Bold -BoldItalic"),
    _family("QTPristine*.otf", ". -Italic -Bold -BoldItalic"),
    _family("Go-Mono*.ttf", ". -Italic -Bold -Bold-Italic"),
]
_COMMON_MATHS = """
    latinmodern-math NewCMMath-Book texgyretermes-math XITSMath-Regular STIXTwoMath-Regular"""
_OTHER_MATHS = """
    latinmodern-math NewCMMath-Regular texgyrepagella-math texgyreschola-math texgyrebonum-math
    texgyredejavu-math Asana-Math Concrete-Math Erewhon-Math Euler-Math FiraMath-Regular
    GFSNeohellenicMath Garamond-Math KpMath-Regular KpMath-Sans LibertinusMath-Regular
    XCharter-Math"""
_GREEK = """
    OldStandard-Italic.otf OldStandard-Regular.otf GFSPorson.otf GFSDidot.otf GFSDidotItalic.otf
    GFSSolomos.otf LiberationSerif-Italic.ttf LiberationSerif-Regular.ttf Tempora-Italic.otf
    TheanoModern-Regular.ttf TheanoDidot-Regular.ttf DejaVuSerif-Italic.ttf NotoSerif-Italic.ttf
    LiberationSans-Italic.ttf Carlito-Italic.ttf FreeMono.otf"""
# Letters of text fonts that have the shape of another symbol: a kappa like \varkappa, for one.
MISLEADING = {
    "OldStandard": "θκ",
    "GFSDidot": "κϖ",
    "GFSSolomos": "θκρ",
    "GFSPorson": "ε",
    "GFSBodoni": "θκρϑ",
    "FreeMono": "θ",
    "Tempora": "θϑ",
    "Theano": "εθκ",
    "GaramondLibre": "ϑκ",
    "Berenis": "ς",
}

CATALOGUE = Catalogue(
    families=4 * _TIMES + 3 * _MODERN + _OTHER_SERIF + _SANS,
    typewriters=_TYPEWRITERS,
    maths=[f"{name}.otf" for name in (2 * _COMMON_MATHS + _OTHER_MATHS).split()],
    greek=_GREEK.split(),
    foreign=["wqy-microhei.ttc", "uming.ttc"],
)
# Calibration prints its letters in fonts that training never shows, as real documents do.
UNSEEN = replace(
    CATALOGUE,
    families=[
        _family("CharisSIL-*.ttf"),
        _family("Spectral-*.ttf"),
        _family("IbarraRealNova-*.otf"),
        _family("GenBas*.ttf", "R I B BI"),
        _family("QTSchoolCentury*.otf", ". -Italic -Bold -BoldItalic"),
        _family("QTBookmann*.otf", ". -Italic -Bold -BoldItalic"),
        _family("QTBasker*.otf", ". -Italic -Bold -Bold"),
        _family("QTPalatine*.otf", ". -Italic -Bold -Bold"),
        _family("QTAgateType*.otf", ". -Italic -Bold -Bold"),
        _family("Lato-*.ttf"),
    ],
    typewriters=[_family("DejaVuSansMono*.ttf", ". -Oblique -Bold -BoldOblique")],
)

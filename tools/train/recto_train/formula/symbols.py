"""Which notation the formula model is taught. All of it is in LaTeX, amsmath or amssymb.

What a token prints, and which arguments it takes, is the engine's to say.
"""

from string import ascii_letters, digits

from recto import _native


def commands(names: str) -> list[str]:
    return ["\\" + name for name in names.split()]


def _spellings(pairs: str) -> dict[str, str]:
    return dict(pair.split("=", 1) for pair in pairs.split())


GREEK = commands("""
    alpha beta gamma delta epsilon varepsilon zeta eta theta vartheta iota kappa varkappa lambda mu
    nu xi pi varpi rho varrho sigma varsigma tau upsilon phi varphi chi psi omega Gamma Delta Theta
    Lambda Xi Pi Sigma Upsilon Phi Psi Omega""")
ORDINARY = commands("""
    partial nabla infty ell hbar imath jmath wp Re Im aleph forall exists nexists neg emptyset
    varnothing top angle triangle square blacksquare sharp flat natural surd backslash diamondsuit
    clubsuit heartsuit spadesuit lozenge complement therefore because checkmark # % & _ $ S
    pounds""")
BINARY = ["+", "-", "*", *commands("""
    pm mp times div cdot circ bullet star dagger ddagger otimes oplus ominus odot oslash wedge vee
    cap cup sqcap sqcup uplus setminus diamond bigtriangledown triangleleft triangleright amalg wr
    boxtimes boxplus ltimes rtimes bigcirc lrcorner""")]  # fmt: skip
RELATIONS = ["=", "<", ">", ":", *commands("""
    leq geq neq equiv sim simeq approx cong propto ll gg in notin ni subset supset subseteq supseteq
    subsetneq sqsubseteq perp parallel mid nmid prec succ preceq succeq leqslant geqslant lesssim
    gtrsim asymp doteq triangleq models vdash dashv smile frown bowtie rightarrow leftarrow
    leftrightarrow Rightarrow Leftarrow Leftrightarrow longrightarrow longleftarrow
    longleftrightarrow Longrightarrow Longleftarrow Longleftrightarrow mapsto longmapsto uparrow
    downarrow Uparrow Downarrow nearrow searrow swarrow nwarrow hookrightarrow twoheadrightarrow
    rightharpoonup rightleftharpoons rightsquigarrow upharpoonright leqq geqq succsim precsim
    lessgtr gtrless supsetneq nsubseteq sqsubset sqsupseteq rightleftarrows rightrightarrows
    updownarrow Vdash""")]  # fmt: skip
INTEGRALS = commands("int iint iiint oint")
BIG_OPERATORS = commands("""
    sum prod coprod bigcup bigcap bigoplus bigotimes bigodot bigwedge bigvee bigsqcup""")
OPENERS = ["(", "[", *commands("{ langle lfloor lceil")]
CLOSERS = [")", "]", *commands("} rangle rfloor rceil")]
DELIMITERS = [*OPENERS, *CLOSERS, "|", r"\|", "/"]
PUNCTUATION = [*",.;!?", *commands("prime ldots cdots vdots ddots colon not bmod")]
# These stand only in words.
TEXT_ONLY = [*"ßç'“”"]
# What the model is to say of a character or a drawing that it was not taught.
UNKNOWN = "<unknown>"
CONTROL_SPACE = "\\"
SPACES = ["~", CONTROL_SPACE, *commands(", : ; ! quad qquad")]
SIZES = [size + side for size in commands("big Big bigg Bigg") for side in ("", "l", "r")]
STYLES = commands("displaystyle textstyle")

ACCENTS = commands("""
    hat bar tilde vec dot ddot check breve acute grave mathring widehat widetilde overline underline
    overrightarrow overleftarrow overbrace underbrace""")
# IM2LATEX writes these two as switches in a group: { \cal A }.
FONT_SWITCHES = commands("cal bf")
FONTS = [*FONT_SWITCHES, *commands("mathrm mathbb mathfrak mathsf mathtt boldsymbol")]
OPERATOR_NAMES = commands("operatorname operatorname*")
FRACTIONS = commands("frac dfrac tfrac")
_COMMANDS = [
    *ACCENTS, *FONTS, *OPERATOR_NAMES, *commands("sqrt xrightarrow xleftarrow pmod boxed tag"),
    *FRACTIONS, *commands("binom stackrel underset"),
]  # fmt: skip
WITH_OPTION = [name for name in _COMMANDS if _native.takes_option(name)]
ONE_ARGUMENT = [
    name for name in _COMMANDS if _native.argument_count(name) == 1 or name in FONT_SWITCHES
]
TWO_ARGUMENTS = [name for name in _COMMANDS if _native.argument_count(name) == 2]
ENVIRONMENTS = ["array", "matrix", "cases", "aligned", "gathered"]

ATOMS = [
    *ascii_letters, *digits, *GREEK, *ORDINARY, *BINARY, *RELATIONS, *INTEGRALS, *BIG_OPERATORS,
    *DELIMITERS, *PUNCTUATION, *SPACES, *TEXT_ONLY,
]  # fmt: skip

START, END = 0, 1
VOCABULARY = [
    "<start>", "<end>", UNKNOWN, "{", "}", "^", "_", "&", r"\\",
    *commands("hline limits substack"), *ATOMS, *SIZES, *STYLES, *_COMMANDS,
    *(side + delimiter for side in commands("left right") for delimiter in [*DELIMITERS, "."]),
    *(rf"\{side}{{{name}}}" for name in ENVIRONMENTS for side in ("begin", "end")),
]  # fmt: skip
TOKEN_IDS = {token: index for index, token in enumerate(VOCABULARY)}

# Spellings that print alike. A picture cannot tell them apart, so one stands for all: the
# commonest in IM2LATEX.
_BY_TEXT = {_native.symbol_text(atom): atom for atom in reversed(ATOMS)}
SYNONYMS = {
    spelling: _BY_TEXT[text]
    for spelling in _native.symbol_spellings()
    if spelling not in ATOMS and (text := _native.symbol_text(spelling)) in _BY_TEXT
}
SYNONYMS |= _spellings(r"""
    \thinspace=\, \>=\: \enspace=~ \enskip=~ \space=~
    \mathcal=\cal \mathscr=\cal \mathbf=\bf \bold=\bf \textbf=\bf \bm=\boldsymbol \pmb=\boldsymbol
    \mathbold=\boldsymbol \boldmath=\boldsymbol \Bbb=\mathbb \mathbbm=\mathbb \mathds=\mathbb
    \frak=\mathfrak \sf=\mathsf \textsf=\mathsf \tt=\mathtt \texttt=\mathtt \textrm=\mathrm
    \textup=\mathrm \textnormal=\mathrm \overset=\stackrel \cfrac=\dfrac \dbinom=\binom
    \Tilde=\tilde \Bar=\bar \Hat=\hat \Vec=\vec \fbox=\boxed \scriptstyle=\textstyle
    \scriptscriptstyle=\textstyle""")

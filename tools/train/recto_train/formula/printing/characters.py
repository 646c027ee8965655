"""The Unicode characters that tokens are printed with."""

import unicodedata
from functools import cache
from string import ascii_letters, digits


def _by_command(pairs: str) -> dict[str, str]:
    return {"\\" + name: character for name, character in (p.split("=") for p in pairs.split())}


GREEK = _by_command("""
    alpha=α beta=β gamma=γ delta=δ epsilon=ϵ varepsilon=ε zeta=ζ eta=η theta=θ vartheta=ϑ iota=ι
    kappa=κ varkappa=ϰ lambda=λ mu=μ nu=ν xi=ξ pi=π varpi=ϖ rho=ρ varrho=ϱ sigma=σ varsigma=ς tau=τ
    upsilon=υ phi=ϕ varphi=φ chi=χ psi=ψ omega=ω Gamma=Γ Delta=Δ Theta=Θ Lambda=Λ Xi=Ξ Pi=Π Sigma=Σ
    Upsilon=Υ Phi=Φ Psi=Ψ Omega=Ω""")
SIGNS = {"-": "−", "*": "∗", "'": "’", r"\backslash": "\\"} | _by_command("""
    partial=∂ nabla=∇ infty=∞ ell=ℓ hbar=ℏ imath=𝚤 jmath=𝚥 wp=℘ Re=ℜ Im=ℑ aleph=ℵ forall=∀ exists=∃
    nexists=∄ neg=¬ emptyset=∅ varnothing=⌀ top=⊤ angle=∠ triangle=△ square=□ blacksquare=■ sharp=♯
    flat=♭ natural=♮ surd=√ diamondsuit=♢ clubsuit=♣ heartsuit=♡ spadesuit=♠ lozenge=◊ complement=∁
    therefore=∴ because=∵ checkmark=✓ #=# %=% &=& _=_ $=$ S=§ pounds=£ prime=′ colon=:
    pm=± mp=∓ times=× div=÷ cdot=⋅ circ=∘ bullet=∙ star=⋆ dagger=† ddagger=‡ otimes=⊗ oplus=⊕
    ominus=⊖ odot=⊙ oslash=⊘ wedge=∧ vee=∨ cap=∩ cup=∪ sqcap=⊓ sqcup=⊔ uplus=⊎ setminus=∖ diamond=⋄
    bigtriangledown=▽ triangleleft=◁ triangleright=▷ amalg=⨿ wr=≀ boxtimes=⊠ boxplus=⊞ ltimes=⋉
    rtimes=⋊ bigcirc=◯ lrcorner=⌟ leq=≤ geq=≥ neq=≠ equiv=≡ sim=∼ simeq=≃ approx=≈ cong=≅ propto=∝
    ll=≪ gg=≫ in=∈ notin=∉ ni=∋ subset=⊂ supset=⊃ subseteq=⊆ supseteq=⊇ subsetneq=⊊ sqsubseteq=⊑
    perp=⊥ parallel=∥ mid=| nmid=∤ prec=≺ succ=≻ preceq=⪯ succeq=⪰ leqslant=⩽ geqslant=⩾ lesssim=≲
    gtrsim=≳ asymp=≍ doteq=≐ triangleq=≜ models=⊨ vdash=⊢ dashv=⊣ smile=⌣ frown=⌢ bowtie=⋈
    rightarrow=→ leftarrow=← leftrightarrow=↔ Rightarrow=⇒ Leftarrow=⇐ Leftrightarrow=⇔
    longrightarrow=⟶ longleftarrow=⟵ longleftrightarrow=⟷ Longrightarrow=⟹ Longleftarrow=⟸
    Longleftrightarrow=⟺ mapsto=↦ longmapsto=⟼ uparrow=↑ downarrow=↓ Uparrow=⇑ Downarrow=⇓
    nearrow=↗ searrow=↘ swarrow=↙ nwarrow=↖ hookrightarrow=↪ twoheadrightarrow=↠ rightharpoonup=⇀
    rightleftharpoons=⇌ rightsquigarrow=⇝ upharpoonright=↾ leqq=≦ geqq=≧ succsim=≿ precsim=≾
    lessgtr=≶ gtrless=≷ supsetneq=⊋ nsubseteq=⊈ sqsubset=⊏ sqsupseteq=⊒ rightleftarrows=⇄
    rightrightarrows=⇉ updownarrow=↕ Vdash=⊩ {={ }=} langle=⟨ rangle=⟩ lfloor=⌊ rfloor=⌋ lceil=⌈
    rceil=⌉ |=‖ int=∫ iint=∬ iiint=∭ oint=∮ sum=∑ prod=∏ coprod=∐ bigcup=⋃ bigcap=⋂ bigoplus=⨁
    bigotimes=⨂ bigodot=⨀ bigwedge=⋀ bigvee=⋁ bigsqcup=⨆""")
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

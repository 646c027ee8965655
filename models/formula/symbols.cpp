#include "recto/models/formula/symbols.h"

#include <algorithm>
#include <array>

#include "recto/models/formula/notation.h"

namespace recto {
namespace {

using Kind = Symbol::Kind;

// Each word is a character, and then the commands that print it.
constexpr auto kSymbols = std::to_array<std::pair<Kind, std::string_view>>({
    {Kind::kItalic,
     R"(α\alpha β\beta γ\gamma δ\delta ϵ\epsilon ε\varepsilon ζ\zeta η\eta θ\theta ϑ\vartheta )"
     R"(ι\iota κ\kappa ϰ\varkappa λ\lambda μ\mu\upmu ν\nu ξ\xi ο\omicron π\pi ϖ\varpi ρ\rho )"
     R"(ϱ\varrho σ\sigma ς\varsigma τ\tau υ\upsilon ϕ\phi φ\varphi χ\chi ψ\psi ω\omega )"
     R"(ϝ\digamma ∂\partial ı\imath\i ȷ\jmath\j)"},
    {Kind::kUpright,
     R"(Γ\Gamma\varGamma Δ\Delta\varDelta Θ\Theta\varTheta Λ\Lambda\varLambda Ξ\Xi\varXi )"
     R"(Π\Pi\varPi Σ\Sigma\varSigma Υ\Upsilon\varUpsilon Φ\Phi\varPhi Ψ\Psi\varPsi )"
     R"(Ω\Omega\varOmega ∇\nabla ∞\infty\infin ℓ\ell ℏ\hbar\hslash ℘\wp ℜ\Re ℑ\Im ℵ\aleph ℶ\beth )"
     R"(ð\eth ℧\mho ∀\forall ∃\exists ∄\nexists ¬\neg\lnot ∅\emptyset\varnothing )"
     R"(⊤\top\intercal ∠\angle ∡\measuredangle △\triangle\bigtriangleup\vartriangle □\square\Box )"
     R"(■\blacksquare ★\bigstar ♯\sharp ♭\flat ♮\natural √\surd ♢\diamondsuit ♣\clubsuit )"
     R"(♡\heartsuit ♠\spadesuit ◊\lozenge\Diamond ∁\complement ✓\checkmark #\# %\% &\& _\_ $\$ )"
     R"(′\prime §\S ¶\P £\pounds °\degree\textdegree Å\AA å\aa ß\ss ø\o Ø\O ł\l Ł\L æ\ae Æ\AE )"
     R"(œ\oe Œ\OE …\ldots\dots\dotsc\dotso\hdots ⋯\cdots\dotsb\dotsm\dotsi ⋮\vdots ⋱\ddots @ ")"},
    {Kind::kBinary,
     R"(+ − ∗\ast ±\pm ∓\mp ×\times ÷\div ⋅\cdot\cdotp\centerdot ∘\circ ∙\bullet ⋆\star )"
     R"(†\dagger\dag ‡\ddagger\ddag ⊗\otimes ⊕\oplus ⊖\ominus ⊙\odot ⊘\oslash ⊛\circledast )"
     R"(∧\wedge\land ∨\vee\lor ∩\cap ∪\cup ⊓\sqcap ⊔\sqcup ⊎\uplus ∖\setminus\smallsetminus )"
     R"(⋄\diamond ▽\bigtriangledown\triangledown ◃\triangleleft\lhd ▹\triangleright\rhd )"
     R"(⊴\unlhd\trianglelefteq ⊵\unrhd\trianglerighteq ⨿\amalg ≀\wr ⊠\boxtimes ⊞\boxplus )"
     R"(⊟\boxminus ⊡\boxdot ⋉\ltimes ⋊\rtimes ◯\bigcirc ⌟\lrcorner ∔\dotplus ⊻\veebar mod\bmod\mod)"},
    {Kind::kRelation,
     R"(= <\lt >\gt : ≔\coloneqq ≤\leq\le ≥\geq\ge ≠\neq\ne ≡\equiv ∼\sim ≃\simeq ≈\approx )"
     R"(≅\cong ∝\propto ≪\ll ≫\gg ⋘\lll ⋙\ggg ∈\in\isin ∉\notin ∋\ni\owns ⊂\subset ⊃\supset )"
     R"(⊆\subseteq ⊇\supseteq ⊊\subsetneq ⊋\supsetneq ⊈\nsubseteq ⊉\nsupseteq ⊏\sqsubset )"
     R"(⊐\sqsupset ⊑\sqsubseteq ⊒\sqsupseteq ⊥\perp\bot ∥\parallel ∦\nparallel ∣\mid ∤\nmid )"
     R"(≺\prec ≻\succ ⪯\preceq ⪰\succeq ≼\preccurlyeq ≽\succcurlyeq ⩽\leqslant ⩾\geqslant )"
     R"(≦\leqq ≧\geqq ≰\nleq ≱\ngeq ≮\nless ≯\ngtr ≁\nsim ≇\ncong ≲\lesssim ≳\gtrsim ≶\lessgtr )"
     R"(≷\gtrless ≿\succsim ≾\precsim )"
     R"(≍\asymp ≐\doteq ≜\triangleq ⊨\models\vDash ⊢\vdash ⊣\dashv ⊩\Vdash ⊬\nvdash )"
     R"(⌣\smile ⌢\frown ⋈\bowtie\Join ∴\therefore ∵\because →\rightarrow\to\rarr )"
     R"(←\leftarrow\gets\larr ↔\leftrightarrow ⇒\Rightarrow\Rarr ⇐\Leftarrow\Larr )"
     R"(⇔\Leftrightarrow ⟶\longrightarrow ⟵\longleftarrow ⟷\longleftrightarrow )"
     R"(⟹\Longrightarrow\implies ⟸\Longleftarrow\impliedby ⟺\Longleftrightarrow\iff ↦\mapsto )"
     R"(⟼\longmapsto ↑\uparrow ↓\downarrow ↕\updownarrow ⇑\Uparrow ⇓\Downarrow ⇕\Updownarrow )"
     R"(↗\nearrow ↘\searrow ↙\swarrow ↖\nwarrow ↪\hookrightarrow ↩\hookleftarrow )"
     R"(↠\twoheadrightarrow ⇀\rightharpoonup ↼\leftharpoonup ⇌\rightleftharpoons )"
     R"(⇋\leftrightharpoons ⇄\rightleftarrows ⇆\leftrightarrows ⇉\rightrightarrows )"
     R"(↛\nrightarrow ⇏\nRightarrow ⇝\rightsquigarrow\leadsto ↾\upharpoonright\restriction)"},
    {Kind::kOpening, R"(( [\lbrack {\{\lbrace ⟨\langle ⌊\lfloor ⌈\lceil ⌜\ulcorner “)"},
    {Kind::kClosing, R"() ]\rbrack }\}\rbrace ⟩\rangle ⌋\rfloor ⌉\rceil ⌝\urcorner ! ? ”)"},
    {Kind::kBar, R"(|\vert\lvert\rvert ‖\|\Vert\lVert\rVert /\slash)"},
    {Kind::kPunctuation, R"(, ; .\ldotp)"},
    {Kind::kIntegral, R"(∫\int\intop\smallint ∬\iint ∭\iiint ∮\oint ∯\oiint)"},
    {Kind::kLargeOperator,
     R"(∑\sum ∏\prod ∐\coprod ⋃\bigcup ⋂\bigcap ⨁\bigoplus ⨂\bigotimes ⨀\bigodot ⋀\bigwedge )"
     R"(⋁\bigvee ⨆\bigsqcup ⨄\biguplus)"},
});

constexpr auto kSpaces = std::to_array<std::pair<int, std::string_view>>({
    {-3, R"(\! \negthinspace)"},
    {3, R"(\, \thinspace)"},
    {4, R"(\: \> \medspace)"},
    {5, R"(\; \thickspace)"},
    {6, R"(~ \ \space \nobreakspace)"},
    {9, R"(\enspace \enskip)"},
    {18, R"(\quad)"},
    {36, R"(\qquad)"},
});

std::map<std::string_view, Symbol> read_symbols() {
  std::map<std::string_view, Symbol> symbols{{"-", {Kind::kBinary, "−"}},
                                             {"*", {Kind::kBinary, "∗"}},
                                             {R"(\colon)", {Kind::kPunctuation, ":"}},
                                             {R"(\backslash)", {Kind::kBar, "\\"}}};
  for (auto [kind, words] : kSymbols) {
    Symbol symbol{kind, {}};
    while (!words.empty()) {
      const std::string_view spelling = words.substr(0, words.find_first_of("\\ ", 1));
      if (!spelling.starts_with('\\')) symbol.text = spelling;
      symbols.emplace(spelling, symbol);
      words.remove_prefix(spelling.size());
      if (words.starts_with(' ')) words.remove_prefix(1);
    }
  }
  return symbols;
}

}  // namespace

const std::map<std::string_view, Symbol>& symbols_by_spelling() {
  static const std::map<std::string_view, Symbol> symbols = read_symbols();
  return symbols;
}

Symbol symbol_of(std::string_view token) {
  const std::map<std::string_view, Symbol>& symbols = symbols_by_spelling();
  if (is_letter(token)) return {Kind::kItalic, token};
  if (is_digit(token)) return {Kind::kDigit, token};
  const auto found = symbols.find(token);
  return found == symbols.end() ? Symbol{Kind::kUnknown, token} : found->second;
}

std::optional<int> space_width(std::string_view token) {
  const auto* found = std::ranges::find_if(
      kSpaces, [&](const auto& space) { return is_among(token, space.second); });
  return found == kSpaces.end() ? std::nullopt : std::optional(found->first);
}

}  // namespace recto

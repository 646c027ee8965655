#include "recto/models/formula/compare.h"

#include "support/test.h"

namespace recto::test {
namespace {

TEST_CASE("Formulas are the same however they are spelt") {
  const auto [first, second] = GENERATE(table<std::string, std::string>({
      {"x^a_b", "x _ { b } ^ { a }"},
      {R"(\[ a \le b \tag{3.2} \])", R"($a\,\leqslant\;b$)"},
      {R"(\frac12 + {a \over b})", R"(\dfrac{1}{2} + \tfrac{a}{b})"},
      {R"(\left( x \right) \Big| \|y\|)", "(x) | ||y||"},
      {R"(f'' + g'^2)", R"(f^{\prime\prime} + g^{\prime 2})"},
      {R"(\sin x \text{ if $y > 0$})", R"(\mathrm{sin}\ x\ if\ y > 0)"},
      {R"(\text{für \AA})", R"(\mbox{f\"ur } \mathring{A})"},
      {R"(\text{``a''--b})", R"(\text{“a”} - b)"},
      {R"(a \ne b \notin C, \dots)", R"(a \not= b \not\in C, ...)"},
      {R"({\bf x} {\cal L} \bar y)", R"(\boldsymbol{x} \mathscr L \overline{y})"},
      {R"(\sum\limits_i \binom nk)", R"(\sum_{i} {n \choose k})"},
      {R"(\xrightarrow[a]{b})", R"(\overset{b}{\underset{a}{\to}})"},
      {R"(\hat{ab} \tilde{c} \vec{d})", R"(\widehat{ab} \widetilde{c} \overrightarrow{d})"},
      {R"(α ≤ ∞)", R"(\alpha \le \infty)"},
      {R"(\begin{pmatrix} a & b \\ c & d \\ \end{pmatrix})",
       R"(\left(\begin{array}{l|r} a & b \\[2pt] \hline c & d \end{array}\right))"},
      {R"(\begin{align*} a &= b \nonumber \\ c &= d \label{e} \end{align*})", R"(a = b \\ c = d)"},
      {R"(\begin{cases} 1 & x \\ 0 & y \end{cases})",
       R"(\left\{\begin{matrix} 1 x \\ 0 y \end{matrix}\right.)"},
  }));
  CHECK(formula_symbols(first) == formula_symbols(second));
}

TEST_CASE("Formulas differ if a symbol or the structure does") {
  const auto [first, second] = GENERATE(table<std::string, std::string>({
      {"x^2", "x_2"},
      {"x^{ab}", "x^ab"},
      {R"(\frac{a}{b})", "a/b"},
      {R"(\frac{a}{b})", R"({a \atop b})"},
      {R"(\sqrt{a}b)", R"(\sqrt{ab})"},
      {R"(\sqrt[3]{a})", R"(3\sqrt{a})"},
      {R"(\mathbf{x})", "x"},
      {R"(\mathbb{R})", R"(\mathcal{R})"},
      {R"(\epsilon)", R"(\varepsilon)"},
      {R"(\hat{x})", R"(\tilde{x})"},
      {R"(\text{für})", R"(\text{fur})"},
      {R"(a \neq b)", "a = b"},
      {R"(\boxed{3})", "3"},
      {R"(\unheard)", R"(\unseen)"},
      {R"(\begin{pmatrix} a & b \end{pmatrix})", R"(\begin{pmatrix} ab \end{pmatrix})"},
      {R"(a \\ b)", "a b"},
  }));
  INFO(first << " against " << second);
  CHECK_FALSE(same_formula(first, second));
}

}  // namespace
}  // namespace recto::test

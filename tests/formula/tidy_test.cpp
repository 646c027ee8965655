#include "recto/models/formula/tidy.h"

#include "recto/models/formula/compare.h"
#include "support/test.h"
#include "words.h"

namespace recto::test {
namespace {

TEST_CASE("Tokens become LaTeX as a person types it") {
  const auto [tokens, latex] = GENERATE(table<std::string, std::string>({
      {"", ""},
      {R"(\frac { a } { b })", R"(\frac{a}{b})"},
      {R"(x _ { i } ^ { 2 } + y _ { i + 1 } = - 1)", R"(x_i^2 + y_{i+1} = -1)"},
      {R"(\alpha x \beta ( - y , z ))", R"(\alpha x\beta(-y, z))"},
      {R"(f ^ { \prime \prime } ( x ) g ^ { \prime 2 })", R"(f''(x)g^{\prime2})"},
      {R"(\operatorname { s i n } x \operatorname* { l i m } _ { n })", R"(\sin x\lim_n)"},
      {R"(\operatorname { T r } A)", R"(\operatorname{Tr}A)"},
      {R"({ \cal L } _ { \bf k } \hat { \bf x })", R"(\mathcal{L}_{\mathbf{k}}\hat{\mathbf{x}})"},
      {R"(a \ b \, c : = \sqrt [ 3 ] { x })", R"(abc := \sqrt[3]{x})"},
      {R"(\sqrt [ n + 1 ] { \bf x })", R"(\sqrt[n+1]{\mathbf{x}})"},
      {R"(\substack { \bf a \\ b })", R"(\substack{\bf a \\ b})"},
      {R"({ \hat { x } ^ { 2 } } ^ { 3 })", R"({\hat{x}^2{}}^3)"},
      {R"({ \hat { x } ^ { 2 } } \sp { 3 })", R"({\hat{x}^2{}}^3)"},
      {R"(\begin{matrix} { a } \\ { } \\ \end{matrix})", R"(\begin{matrix} a \\ {} \end{matrix})"},
      {R"(\begin{aligned} \begin{matrix} { a } \end{matrix} & { = b } \end{aligned})",
       R"(\begin{aligned} \begin{matrix} a \end{matrix} & {= b} \end{aligned})"},
      {R"(T ^ { a } { } _ { b })", R"(T^a{}_b)"},
      {R"(\left( \begin{matrix} { a } & { - b } \\ { } & { d } \\ \end{matrix} \right))",
       R"(\begin{pmatrix} a & -b \\ & d \end{pmatrix})"},
      {R"(\begin{array} { l | c } { a } \\ { [ b ] } \\ \end{array})",
       R"(\begin{array}{l|c} a \\ {[b]} \end{array})"},
      {R"(\begin{aligned} a & = b \\ [ c ] & = d \end{aligned})",
       R"(\begin{aligned} a &= b \\ {}[c] &= d \end{aligned})"},
  }));
  CHECK(tidy_latex(words(tokens)) == latex);
}

void check_tidied(const std::string& tokens, const std::string& latex) {
  CHECK(tidy_latex(words(tokens)) == latex);
  CHECK(formula_symbols(latex) == formula_symbols(tokens));
}

TEST_CASE("Spaces that only copy the printer's gaps go") {
  const auto [tokens, latex] = GENERATE(table<std::string, std::string>({
      {R"(\, a ~ = \; \; b \, c ~ + \ f \, ( \, x , \; y \, ) \, . \quad)", "a = bc + f(x, y)."},
      {R"(\int \! \! \int \, d x \; d y \, f ~ \mathrm { d } t)",
       R"(\int\int dx\,dyf\,\mathrm{d}t)"},
      {R"(9 . 8 ~ \mathrm { m ~ s } ^ { - 2 })", R"(9.8\,\mathrm{m\,s}^{-2})"},
      {R"(5 \mathrm { ~ k e V ~ } + 2 ~ \mu \mathrm { m })",
       R"(5\,\mathrm{keV} + 2\,\mu\mathrm{m})"},
      {R"(1 0 ~ 0 0 0)", R"(10\,000)"},
      {R"(\mathrm { T r } ~ A + \operatorname { s i n } \, x)", R"(\mathrm{Tr}\,A + \sin x)"},
      {R"(a , ~ ~ ~ b ~ ~ ~ ~ ~ ~ c \qquad \qquad d)", R"(a, \quad b \qquad c \qquad d)"},
      {R"(a \quad \Rightarrow \quad b ~ ~ ,)", R"(a \quad \Rightarrow \quad b,)"},
      {R"(x > 0 ~ \forall x)", R"(x > 0\ \forall x)"},
      {R"({ \bf n e t ~ g a i n })", R"(\mathbf{net\ gain})"},
      {R"(\Lambda _ { ~ b } ^ { a } x _ { ~ b })", R"(\Lambda_{\ b}^a x_b)"},
      {R"(x ^ { 2 } \, ^ { 3 })", "x^2{}^3"},
      {R"(\not \! p + k \! \! \! /)", R"(\not\!p + k\!\!\!/)"},
      {R"(7 = \underline { \qquad } + \boxed { ~ })", R"(7 = \underline{\qquad} + \boxed{\quad})"},
      {R"(\begin{aligned} a \quad & b \\ & \quad c \end{aligned})",
       R"(\begin{aligned} a & b \\ & \quad c \end{aligned})"},
  }));
  check_tidied(tokens, latex);
}

TEST_CASE("Words become text, with their spaces") {
  const auto [tokens, latex] = GENERATE(table<std::string, std::string>({
      {R"(\frac { \mathrm { n e t ~ i n c o m e } } { 2 })", R"(\frac{\text{net income}}{2})"},
      {R"(0 ~ \mathrm { f \ddot { u } r } ~ x)", R"(0 \text{ für } x)"},
      {R"(0 \mathrm { ~ i f ~ } x)", R"(0 \text{ if } x)"},
      {R"(\mathrm { f o r } ~ \mathrm { a l l } ~ x)", R"(\text{for all } x)"},
      {R"(\mathrm { d u r \acute { e } e } ~ = ~ \mathrm { m \hat { e } m e })",
       R"(\text{durée} = \text{même})"},
      {R"(\mathrm { M a ß ~ f a ç o n ~ \check { q } })", R"(\text{Maß façon \v{q}})"},
      {R"(x ~ ( \mathrm { b y ~ E u l e r ~ \S ~ 3 . 1 } ))", R"(x\ (\text{by Euler § 3.1}))"},
      {R"(\mathrm { “ n o n - z e r o ” , ~ ( i i ) })", R"(\text{“non-zero”, (ii)})"},
      {R"(\mathrm { o n e - - t w o })", R"(\text{one-{}-two})"},
      {R"(a \quad \mathrm { s . t . } \quad b)", R"(a \quad \text{s.t.} \quad b)"},
      {R"(2 \, \mathring { \mathrm { A } } = 2 \mathrm { ~ \mathring { A } })",
       R"(2\,\text{\AA} = 2\,\text{\AA})"},
      {R"(x _ ß)", R"(x_{\text{ß}})"},
  }));
  check_tidied(tokens, latex);
}

TEST_CASE("Lone letters, differentials, units and chemical symbols are not words") {
  const std::string name = GENERATE("e", "du", "Na", "CaCO3", "NaCl(aq)", "mol/L", "GDP", "max");
  std::string tokens = R"(\mathrm {)";
  for (const char letter : name) tokens += {' ', letter};
  check_tidied(tokens + " }", R"(\mathrm{)" + name + "}");
}

TEST_CASE("Sized delimiters come in pairs") {
  const auto [tokens, latex] = GENERATE(table<std::string, std::string>({
      {R"(\Big ( a ( b ) ) ^ { 2 })", R"(\Bigl(a(b)\Bigr)^2)"},
      {R"(\bigr [ a , b \Bigl ))", R"(\Bigl[a, b\Bigr))"},
      {R"(( | a \rangle \big ) \big | x |)", R"(\bigl(|a\rangle\bigr)\bigl|x\bigr|)"},
      {R"(\left( a \right. ) ^ { 2 })", R"(\left(a\right)^2)"},
      {R"(f \Big | _ { 0 } + a \big / b)", R"(f\Big|_0 + a\big/b)"},
      {R"(\Big ( \left[ a ) \right])", R"(\Big(\left[a)\right])"},
  }));
  check_tidied(tokens, latex);
}

TEST_CASE("An apostrophe is one in a word, and elsewhere a prime that doubles no script") {
  CHECK(tidy_latex(words(R"(\mathrm { O h m ' s })")) == R"(\text{Ohm's})");
  CHECK(tidy_latex(words("f ' ' ^ { 2 }")) == "f''^2");
  CHECK(tidy_latex(words("f ^ { 2 } '")) == "f^2{}'");
  CHECK(tidy_latex(words("f _ { a } ' _ { b }")) == "f_a'{}_b");
}

TEST_CASE("Tidying keeps the symbols of an unfinished formula") {
  CHECK(tidy_latex(words("{ a")) == "{a");
  CHECK(tidy_latex(words(R"(\frac { a })")) == R"(\frac{a}{})");
  CHECK(tidy_latex(words(R"(\left( \begin{matrix} a b)")) == R"(\left(\begin{matrix} ab)");
}

}  // namespace
}  // namespace recto::test

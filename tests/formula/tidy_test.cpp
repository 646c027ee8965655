#include "recto/models/formula/tidy.h"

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
      {R"(a \ b \, c : = \sqrt [ 3 ] { x })", R"(a\ b\,c := \sqrt[3]{x})"},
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

TEST_CASE("Tidying keeps the symbols of an unfinished formula") {
  CHECK(tidy_latex(words("{ a")) == "{a");
  CHECK(tidy_latex(words(R"(\frac { a })")) == R"(\frac{a}{})");
  CHECK(tidy_latex(words(R"(\left( \begin{matrix} a b)")) == R"(\left(\begin{matrix} ab)");
}

}  // namespace
}  // namespace recto::test

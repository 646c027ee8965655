#include "recto/models/formula/mathml.h"

#include "support/test.h"
#include "words.h"

namespace recto::test {
namespace {

constexpr std::string_view kStart =
    R"(<math xmlns="http://www.w3.org/1998/Math/MathML" display="block">)";
constexpr std::string_view kEnd = "</math>";

std::string inside(const std::string& xml) {
  REQUIRE(xml.starts_with(kStart));
  REQUIRE(xml.ends_with(kEnd));
  return xml.substr(kStart.size(), xml.size() - kStart.size() - kEnd.size());
}

TEST_CASE("LaTeX becomes MathML") {
  const auto [latex, xml] = GENERATE(table<std::string, std::string>({
      {"", "<mrow></mrow>"},
      {"10.5^{2}", "<msup><mn>10.5</mn><mn>2</mn></msup>"},
      {"x^23", "<mrow><msup><mi>x</mi><mn>2</mn></msup><mn>3</mn></mrow>"},
      {"x^a_b", "<msubsup><mi>x</mi><mi>b</mi><mi>a</mi></msubsup>"},
      {R"(\frac{a}{\sqrt[3]{b}})", "<mfrac><mi>a</mi><mroot><mi>b</mi><mn>3</mn></mroot></mfrac>"},
      {R"(\sum_i)", "<munder><mo>&#x2211;</mo><mi>i</mi></munder>"},
      {R"(\int_a)", "<msub><mo>&#x222B;</mo><mi>a</mi></msub>"},
      {R"(\sin x)", R"(<mrow><mi>sin</mi><mo rspace="0.17em">&#x2061;</mo><mi>x</mi></mrow>)"},
      {R"(\mathrm{Na}_2)", "<msub><mi>Na</mi><mn>2</mn></msub>"},
      {R"(\Gamma)", R"(<mi mathvariant="normal">&#x393;</mi>)"},
      {R"(\mathbb{R}\mathbb{E})", "<mrow><mi>&#x211D;</mi><mi>&#x1D53C;</mi></mrow>"},
      {R"(\boldsymbol{\alpha\phi})", "<mrow><mi>&#x1D736;</mi><mi>&#x1D753;</mi></mrow>"},
      {R"(\text{ für all })", "<mtext>&#xA0;f&#xFC;r all&#xA0;</mtext>"},
      {R"(\left(a\right.)", R"(<mrow><mo fence="true" stretchy="true">(</mo><mi>a</mi></mrow>)"},
      {R"(\begin{matrix} a & b \\ \end{matrix})",
       "<mrow><mtable><mtr><mtd><mi>a</mi></mtd><mtd><mi>b</mi></mtd></mtr></mtable></mrow>"},
      {R"(\unheard)", R"(<merror><mtext>\unheard</mtext></merror>)"},
  }));
  CHECK(inside(mathml(latex)) == xml);
}

TEST_CASE("Text stays text in MathML") {
  CHECK(inside(mathml(R"(\text{</math><b a="\&">})")) ==
        R"(<mtext>&lt;/math&gt;&lt;b a="&amp;"&gt;</mtext>)");
  CHECK(inside(mathml("\\text{\xff\x7f}")) == "<mtext>&#xFFFD;&#xFFFD;</mtext>");
  CHECK(inside(mathml(R"(\begin{array}{"><b>} x \end{array})")) ==
        inside(mathml(R"(\begin{array}{c} x \end{array})")));
}

TEST_CASE("MathML closes what a formula leaves open") {
  CHECK(mathml(R"(\frac{a}{\left(b)") == mathml(R"(\frac{a}{\left(b\right.})"));
  CHECK(inside(mathml("a } b")) == "<mrow><mi>a</mi><mi>b</mi></mrow>");
  CHECK_THROWS_WITH(mathml(std::string(100'000, '{')), mentions("nested too deeply"));
}

TEST_CASE("MathML can say which token wrote each element") {
  CHECK(inside(mathml_by_token(words(R"(\frac { 1 2 } { x ^ { y } })"))) ==
        R"(<mfrac data-token="0"><mrow><mn data-token="2">1</mn><mn data-token="3">2</mn></mrow>)"
        R"(<msup><mi data-token="6">x</mi><mrow data-token="7"><mi data-token="9">y</mi></mrow>)"
        "</msup></mfrac>");
}

}  // namespace
}  // namespace recto::test

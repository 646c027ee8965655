#include "recto/models/formula/numbers.h"

#include <numeric>

#include "support/test.h"
#include "words.h"

namespace recto::test {
namespace {

TEST_CASE("Equation numbers leave the tokens, with their certainties") {
  Reading reading{words(R"(\tag { 3 . 2 } a \\ b \tag { \mathrm { A } 1 ' })"), {}, 0.5F};
  reading.certainties.resize(reading.tokens.size());
  std::iota(reading.certainties.begin(), reading.certainties.end(), 0);
  CHECK(take_numbers(reading) == "3.2, A1'");
  CHECK(reading.tokens == words(R"(a \\ b)"));
  CHECK(reading.certainties == std::vector<float>{6, 7, 8});
  CHECK(reading.certainty == 0.5F);
  CHECK(take_numbers(reading).empty());
}

}  // namespace
}  // namespace recto::test

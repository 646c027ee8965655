#include "recto/explain/decoding.h"

#include <algorithm>

#include "support/test.h"

namespace recto::test {
namespace {

TEST_CASE("An explanation follows the decoder through an equation number") {
  const std::vector<std::string> vocabulary{"<start>", "<end>", "<unknown>", "x",
                                            R"(\tag)", "{",     "7",         "}"};
  const std::vector<int> written{3, 4, 5, 6, 7, 1};
  explain::Pass pass;
  int previous = 0;
  for (const int token : written) {
    Array logits{{1, 8}, std::vector<float>(8)};
    logits.values[token] = 10;
    pass["logits"].push_back(logits);
    pass["parents"].push_back({{1}, {0}});
    pass["tokens"].push_back({{1}, {static_cast<float>(previous)}});
    pass["attention rows"].push_back({{1}, {0}});
    pass["attention"].push_back({{1, 1}, {1}});
    previous = token;
  }
  const auto steps = explain::steps_towards(std::vector<std::string>{"x"}, pass, vocabulary)
                         .value_or(std::vector<explain::DecodingStep>{});
  CHECK(std::ranges::equal(steps, written, {}, &explain::DecodingStep::written));
  CHECK_FALSE(explain::steps_towards(std::vector<std::string>{"7"}, pass, vocabulary));
}

}  // namespace
}  // namespace recto::test

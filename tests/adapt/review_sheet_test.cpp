#include "recto/sheets/review_sheet.h"

#include "formula/words.h"
#include "recto/models/formula/tidy.h"
#include "support/test.h"

namespace recto::test {
namespace {

TEST_CASE("An equation number follows its formula as a tag") {
  CHECK(with_tag("x", "3.2") == R"(x \tag{3.2})");
  CHECK(with_tag("x", "") == "x");
}

TEST_CASE("A sheet has the least sure formula first, and marks symbols but not spaces") {
  const FormulaResult sure{"a", {"a"}, 0.9F};
  const FormulaResult doubtful{
      "b + c", words(R"(b \, + c)"), 0.3F, "</script>", {1, 0.1F, 1, 0.4F}};
  const std::string page = review_sheet({{"a.png", sure, ""}, {"b.png", doubtful, ""}}, 0.5F);
  const std::size_t first =
      page.find(R"("doubtful":[3],"jpeg":"","latex":"b + c \\tag{\u003c/script>}")");
  const std::size_t second = page.find(R"("doubtful":[],"jpeg":"","latex":"a")");
  REQUIRE(second != std::string::npos);
  CHECK(first < second);
  CHECK(page.find(R"("percent":30,"review":true)") < page.find(R"("percent":90,"review":false)"));
}

}  // namespace
}  // namespace recto::test

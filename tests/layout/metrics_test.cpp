#include "recto/models/layout/metrics.h"

#include "support/test.h"

namespace recto::test {

TEST_CASE("Layout scores match a worked example") {
  const std::vector<LayoutOutcome> outcomes{
      {0, 0, 0.9F}, {0, 0, 0.4F}, {0, 1, 0.8F}, {1, 1, 0.7F}, {1, 2, 0.3F}};
  const LayoutScores scores = score_layouts(outcomes, 4);
  CHECK(scores.pages == 5);
  CHECK(scores.accuracy == Approx(0.6));
  CHECK(scores.confident_half_accuracy == Approx(2.0 / 3));
  CHECK(scores.confusion[0] == std::vector{2, 1, 0, 0});
  CHECK(scores.classes[0].pages == 3);
  CHECK(scores.classes[0].precision == 1);
  CHECK(scores.classes[0].recall == Approx(2.0 / 3));
  // Class 2 was only predicted and counts as 0; class 3 does not occur and does not count.
  CHECK(scores.macro_f1 == Approx((0.8 + 0.5 + 0) / 3));
}

TEST_CASE("No pages score zero rather than NaN") {
  const LayoutScores scores = score_layouts({}, 2);
  CHECK((scores.accuracy == 0 && scores.macro_f1 == 0 && scores.confident_half_accuracy == 0));
}

TEST_CASE("A page that was not read is wrong in every score") {
  const std::vector<LayoutOutcome> outcomes{{0, 0, 0.9F}, {0, LayoutOutcome::kUnread, 0}};
  const LayoutScores scores = score_layouts(outcomes, 2);
  CHECK((scores.pages == 2 && scores.accuracy == 0.5 && scores.classes[0].recall == 0.5));
  CHECK(scores.confusion[0] == std::vector{1, 0});
}

}  // namespace recto::test

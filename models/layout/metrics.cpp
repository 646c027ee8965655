#include "recto/models/layout/metrics.h"

#include <algorithm>
#include <functional>

namespace recto {
namespace {

double ratio(double part, double whole) {
  return whole > 0 ? part / whole : 0;
}

double accuracy_of(std::span<const LayoutOutcome> outcomes) {
  const auto right = std::ranges::count_if(
      outcomes, [](const LayoutOutcome& page) { return page.truth == page.predicted; });
  return ratio(static_cast<double>(right), static_cast<double>(outcomes.size()));
}

double confident_half_accuracy(std::span<const LayoutOutcome> outcomes) {
  std::vector<LayoutOutcome> ranked(outcomes.begin(), outcomes.end());
  std::ranges::stable_sort(ranked, std::greater{}, &LayoutOutcome::confidence);
  return accuracy_of(std::span(ranked).first((ranked.size() + 1) / 2));
}

}  // namespace

LayoutScores score_layouts(std::span<const LayoutOutcome> outcomes, int class_count) {
  LayoutScores scores;
  scores.pages = static_cast<int>(outcomes.size());
  scores.accuracy = accuracy_of(outcomes);
  scores.confident_half_accuracy = confident_half_accuracy(outcomes);
  scores.confusion.assign(class_count, std::vector<int>(class_count));
  for (const LayoutOutcome& page : outcomes) {
    if (page.predicted != LayoutOutcome::kUnread)
      ++scores.confusion.at(page.truth).at(page.predicted);
  }

  double f1_sum = 0;
  int classes_seen = 0;
  for (int label = 0; label < class_count; ++label) {
    const auto pages = static_cast<int>(std::ranges::count(outcomes, label, &LayoutOutcome::truth));
    int called = 0;
    for (const std::vector<int>& row : scores.confusion) called += row[label];
    const double right = scores.confusion[label][label];
    scores.classes.push_back({.pages = pages,
                              .precision = ratio(right, called),
                              .recall = ratio(right, pages),
                              .f1 = ratio(2 * right, pages + called)});
    f1_sum += scores.classes.back().f1;
    if (pages + called > 0) ++classes_seen;
  }
  scores.macro_f1 = ratio(f1_sum, classes_seen);
  return scores;
}

}  // namespace recto

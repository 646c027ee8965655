#pragma once

#include <span>
#include <string>
#include <vector>

namespace recto {

// One page's true class and the model's answer, as indices into the model's labels.
struct LayoutOutcome {
  static constexpr int kUnread = -1;  // as the answer: it is wrong, and in no column of the matrix

  int truth = 0;
  int predicted = 0;
  float confidence = 0;
};

struct ClassScores {
  int pages = 0;  // whose true class this is
  double precision = 0;
  double recall = 0;
  double f1 = 0;
};

struct LayoutScores {
  int pages = 0;
  double accuracy = 0;
  // The mean F1 of the classes that occur among the true or the predicted labels.
  double macro_f1 = 0;
  // Accuracy on the more confident half of the pages (rounded up).
  double confident_half_accuracy = 0;
  std::vector<ClassScores> classes;
  std::vector<std::vector<int>> confusion;  // [truth][predicted]
};

// A ratio with nothing to count is zero.
LayoutScores score_layouts(std::span<const LayoutOutcome> outcomes, int class_count);

}  // namespace recto

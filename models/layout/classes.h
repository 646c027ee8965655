#pragma once

#include <optional>
#include <string>
#include <vector>

#include "recto/models/field.h"

namespace recto {

// Those of the shipped model, in its order.
std::vector<std::string> layout_classes();

// What a reflection of a page makes of its class, by index into a model's labels. An entry is empty
// where that is not certain: for Y turned over, and for all classes of a user's own.
struct Reflections {
  std::vector<std::optional<int>> mirrored;  // left to right
  std::vector<std::optional<int>> flipped;   // top to bottom

  static Reflections none(std::size_t classes);
};

Reflections reflections_of(const std::vector<std::string>& labels);

// Where a model's header has this as true, its answers are averaged as below.
inline constexpr const char* kMirrorAverageKey = "average_with_mirror";

// What a layout model's header says of its classes.
struct ModelClasses {
  std::vector<std::string> labels;
  bool averages_with_mirror = false;

  static ModelClasses read(const Field& header);
};

// Each class's mean over a page and its mirror image. Every class must have a mirrored one.
std::vector<float> average_with_mirror(const std::vector<float>& upright,
                                       const std::vector<float>& mirrored,
                                       const Reflections& reflections);

// The index of the first of the greatest values.
int likeliest(const std::vector<float>& probabilities);

}  // namespace recto

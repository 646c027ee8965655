#include "recto/models/layout/classes.h"

#include <algorithm>
#include <array>
#include <limits>
#include <stdexcept>
#include <string_view>

namespace recto {
namespace {

struct LayoutClass {
  std::string_view name;
  std::string_view mirrored;
  std::optional<std::string_view> flipped;
};

constexpr std::array<LayoutClass, 9> kLayoutClasses{{
    {"C", "C-mirror", "C"},
    {"C-mirror", "C", "C-mirror"},
    {"L", "L-mirror", "Y"},
    {"L-mirror", "L", "Y"},
    {"U", "U", "U-inverted"},
    {"U-inverted", "U-inverted", "U"},
    {"O", "O", "O"},
    {"Y", "Y", std::nullopt},  // an inset in a bottom corner becomes an L, and other Ys stay
    {"simple", "simple", "simple"},
}};

}  // namespace

std::vector<std::string> layout_classes() {
  std::vector<std::string> names(kLayoutClasses.size());
  std::ranges::transform(kLayoutClasses, names.begin(), &LayoutClass::name);
  return names;
}

Reflections Reflections::none(std::size_t classes) {
  const std::vector<std::optional<int>> unknown(classes);
  return {unknown, unknown};
}

Reflections reflections_of(const std::vector<std::string>& labels) {
  const auto index_of = [&](std::optional<std::string_view> name) -> std::optional<int> {
    const auto found = std::ranges::find(labels, name);
    if (found == labels.end()) return std::nullopt;
    return static_cast<int>(found - labels.begin());
  };
  Reflections reflections;
  for (const std::string& label : labels) {
    const auto* known = std::ranges::find(kLayoutClasses, label, &LayoutClass::name);
    // Among other names, "C" or "L" may mean anything.
    if (known == kLayoutClasses.end()) return Reflections::none(labels.size());
    reflections.mirrored.push_back(index_of(known->mirrored));
    reflections.flipped.push_back(index_of(known->flipped));
  }
  return reflections;
}

ModelClasses ModelClasses::read(const Field& header) {
  ModelClasses classes{header["labels"].strings(1, std::numeric_limits<int>::max()),
                       header.flag(kMirrorAverageKey)};
  if (classes.averages_with_mirror &&
      std::ranges::count(reflections_of(classes.labels).mirrored, std::optional<int>{}) > 0) {
    throw std::runtime_error(
        "the model asks for \"average_with_mirror\", but its classes have no mirror images");
  }
  return classes;
}

std::vector<float> average_with_mirror(const std::vector<float>& upright,
                                       const std::vector<float>& mirrored,
                                       const Reflections& reflections) {
  std::vector<float> mean(upright.size());
  for (std::size_t label = 0; label < mean.size(); ++label) {
    mean[label] = (upright[label] + mirrored[reflections.mirrored[label].value()]) / 2;
  }
  return mean;
}

int likeliest(const std::vector<float>& probabilities) {
  return static_cast<int>(std::ranges::max_element(probabilities) - probabilities.begin());
}

}  // namespace recto

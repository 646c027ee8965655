#pragma once

#include <optional>

#include "recto/io/image.h"
#include "recto/models/field.h"

namespace recto {

inline constexpr int kPaddingStep = 32;
inline constexpr int kLargestPaddedSide = 1 << 14;
inline constexpr int kMostDownsampling = 64;

// How doc2tex makes a network's input: a formula model's "preparation" whose method is "pad".
// The steps are in the order of the members.
struct PadPreparation {
  double downsample = 1;             // unless that would leave less than `smallest`
  bool crops = false;                // to the ink, which becomes black on white
  int multiple = 1;                  // of the sides, by padding with white
  std::optional<Extent> largest{};   // a larger image is reduced
  std::optional<Extent> smallest{};  // a smaller one is padded

  static PadPreparation read(const Field& settings);

  Image operator()(const Image& image) const;
};

}  // namespace recto

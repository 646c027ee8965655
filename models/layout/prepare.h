#pragma once

#include <array>
#include <string>

#include "recto/io/array.h"
#include "recto/io/decode.h"
#include "recto/io/image.h"
#include "recto/models/field.h"

namespace recto {

// A scan is first reduced to this longer side, so a decoder need not hand over more.
inline constexpr int kPageWorkingSide = 1024;

// How a page becomes a network's input: the "preparation" of a layout model's header.
struct PagePreparation {
  enum class Method {
    // The paper's: the whole scan, scaled and binarised.
    kOtsu,
    // The written area alone, on even paper. The channels are the ink, the ink smeared down the
    // page and the ink smeared across it. The smears keep separators thinner than a pixel white.
    kInk,
    // The whole scan in its own colours, and only scaled.
    kColour,
    // timm's: the middle of the image, in its own colours and proportions.
    kPhoto,
  };

  Method method = Method::kOtsu;
  int width = 224;
  int height = 224;
  std::array<float, 3> mean{};
  std::array<float, 3> deviation{1, 1, 1};
  // These two are for photographs.
  double crop = 1;        // the share of the shorter side that is kept
  bool squashes = false;  // that share of both sides is kept, whatever the proportions

  static PagePreparation read(const Field& settings);

  std::string method_name() const;
  // The least that a decoder must hand over.
  DecodeOptions decode_options() const;
};

struct PreparedPage {
  Image image;  // three channels, dark on white
  // What it shows of the scan, as shares of its width and height: left, top, right, bottom.
  std::array<float, 4> area{0, 0, 1, 1};
};

PreparedPage prepare_page(const Image& scan, const PagePreparation& preparation);

// A three-channel image as [height, width, 3] of (value / 255 - mean) / deviation.
Array normalise_page(const Image& rgb, const PagePreparation& preparation);

}  // namespace recto

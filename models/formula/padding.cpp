#include "recto/models/formula/padding.h"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>

#include "recto/io/resample.h"
#include "recto/models/formula/prepare.h"
#include "recto/tensor/math.h"

namespace recto {
namespace {

// The weight of a source pixel whose centre is `distance` from that of an output pixel. Both that
// and the source pixel's `width` are in output pixels.
using Kernel = double (*)(double distance, double width);
constexpr int kKernelRadius = 3;

// OpenCV's INTER_AREA.
double area(double distance, double width) {
  return std::max(0.0, std::min(distance + width / 2, 0.5) - std::max(distance - width / 2, -0.5));
}

double lanczos(double distance, double /*width*/) {
  const auto sinc = [](double x) {
    const double angle = std::numbers::pi * x;
    return angle == 0 ? 1 : math::sin(static_cast<float>(angle)) / angle;
  };
  return std::abs(distance) < kKernelRadius ? sinc(distance) * sinc(distance / kKernelRadius) : 0;
}

// Scales a grey image's rows to `size`, and makes them columns. The network saw the results of
// these filters in training, and resample()'s is sharper than one and softer than the other.
Image scale_and_transpose(const Image& grey, int size, Kernel kernel) {
  const double step = static_cast<double>(grey.width) / size;
  const double spread = std::max(step, 1.0);
  Image result = Image::filled(grey.height, size, 0);
  for (int i = 0; i < size; ++i) {
    const double centre = (i + 0.5) * step;
    const int first = std::max(0, static_cast<int>(centre - kKernelRadius * spread));
    const int end = std::min(grey.width, static_cast<int>(centre + kKernelRadius * spread) + 1);
    std::vector<double> weights;
    for (int x = first; x < end; ++x)
      weights.push_back(kernel((x + 0.5 - centre) / spread, 1 / spread));
    const double total = std::accumulate(weights.begin(), weights.end(), 0.0);
    for (int y = 0; y < grey.height; ++y) {
      const double sum =
          std::inner_product(weights.begin(), weights.end(), grey.row(y) + first, 0.0);
      result.row(i)[y] = static_cast<std::uint8_t>(std::clamp(std::lround(sum / total), 0L, 255L));
    }
  }
  return result;
}

Image scaled(const Image& grey, int width, int height, Kernel kernel) {
  return scale_and_transpose(scale_and_transpose(grey, width, kernel), height, kernel);
}

// The darkest grey becomes black. Ink is what lies on the other side of mid-grey from the mean.
Image cropped_to_ink(Image grey) {
  const int darkest = std::ranges::min(grey.pixels);
  if (darkest == 255) return grey;
  const auto stretched = [&](double value) { return (value - darkest) / (255 - darkest) * 255; };
  const double sum = std::accumulate(grey.pixels.begin(), grey.pixels.end(), 0.0);
  const bool is_light = stretched(sum / static_cast<double>(grey.pixels.size())) > 128;
  Box ink;
  for (int y = 0; y < grey.height; ++y) {
    for (int x = 0; x < grey.width; ++x) {
      const double value = stretched(grey.row(y)[x]);
      const Box pixel{x, y, x + 1, y + 1};
      if (is_light ? value < 128 : value > 128) ink = ink.empty() ? pixel : enclosing(ink, pixel);
      grey.row(y)[x] = static_cast<std::uint8_t>(is_light ? value : 255 - value);
    }
  }
  return ink.empty() ? grey : crop(grey, ink);
}

// Rounds up to a whole step, or down if that would pass `limit`.
int whole_steps(double length, int limit) {
  const double up = std::ceil(length / kPaddingStep) * kPaddingStep;
  return static_cast<int>(up <= limit ? up : std::floor(length / kPaddingStep) * kPaddingStep);
}

Image on_white(const Image& grey, int width, int height) {
  Image result = Image::filled(std::max(width, grey.width), std::max(height, grey.height), 255);
  for (int y = 0; y < grey.height; ++y) std::copy_n(grey.row(y), grey.width, result.row(y));
  return result;
}

double ratio(int length, int limit) {
  return static_cast<double>(length) / limit;
}

}  // namespace

PadPreparation PadPreparation::read(const Field& settings) {
  const auto size = [&](const std::string& name) -> std::optional<Extent> {
    if (!settings.has(name)) return std::nullopt;
    return settings[name].extent(kPaddingStep, kLargestPaddedSide);
  };
  return {.downsample =
              settings.has("downsample") ? settings["downsample"].real(1, kMostDownsampling) : 1,
          .crops = settings.flag("crop"),
          .multiple = settings["multiple"].number(1, 256),
          .largest = size("largest"),
          .smallest = size("smallest")};
}

Image PadPreparation::operator()(const Image& image) const {
  Image grey = to_grey(image);
  const Extent least = smallest.value_or(Extent{1, 1});
  const Extent most = largest.value_or(Extent{kLargestPaddedSide, kLargestPaddedSide});
  if (downsample > 1 && grey.height / downsample >= least.height &&
      grey.width / downsample >= least.width) {
    grey = scaled(grey, static_cast<int>(grey.width / downsample),
                  static_cast<int>(grey.height / downsample), area);
  }
  if (crops) grey = cropped_to_ink(std::move(grey));
  grey = on_white(grey, round_up(grey.width, multiple), round_up(grey.height, multiple));

  const double excess = std::max(ratio(grey.height, most.height), ratio(grey.width, most.width));
  if (largest && excess > 1) {
    grey = scaled(grey, whole_steps(grey.width / excess, most.width),
                  whole_steps(grey.height / excess, most.height), lanczos);
  }
  // The paper around a small formula keeps its proportions.
  const double share = std::min(ratio(grey.height, least.height), ratio(grey.width, least.width));
  if (share < 1) {
    grey = on_white(grey, whole_steps(std::min<double>(grey.width / share, most.width), most.width),
                    whole_steps(std::min<double>(grey.height / share, most.height), most.height));
  }
  return pad_formula(grey, 1);  // which refuses an image that is too large
}

}  // namespace recto

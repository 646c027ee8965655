#include "recto/io/resample.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <span>
#include <utility>

#include "recto/io/cloned.h"
#include "recto/tensor/tensor.h"

namespace recto {
namespace {

constexpr int kWeightBits = 20;

// The source pixels that one output pixel is made of.
struct Taps {
  int first = 0;
  std::vector<std::int32_t> weights;
};

double catmull_rom(double distance) {
  const double x = std::abs(distance);
  if (x < 1) return (1.5 * x - 2.5) * x * x + 1;
  return x < 2 ? ((-0.5 * x + 2.5) * x - 4) * x + 2 : 0;
}

std::vector<Taps> plan_taps(int source_size, int target_size) {
  const double step = static_cast<double>(source_size) / target_size;
  const double spread = std::max(step, 1.0);
  std::vector<Taps> plan(target_size);
  for (int i = 0; i < target_size; ++i) {
    const double centre = (i + 0.5) * step - 0.5;
    const int first = std::max(0, static_cast<int>(std::ceil(centre - 2 * spread)));
    const int last = std::min(source_size - 1, static_cast<int>(centre + 2 * spread));
    double total = 0;
    for (int j = first; j <= last; ++j) total += catmull_rom((j - centre) / spread);
    plan[i].first = first;
    plan[i].weights.reserve(last - first + 1);
    for (int j = first; j <= last; ++j) {
      const double weight = catmull_rom((j - centre) / spread) / total;
      plan[i].weights.push_back(
          static_cast<std::int32_t>(std::lround(weight * (1 << kWeightBits))));
    }
  }
  return plan;
}

// A square of this many values a side is scaled at a time, with a row's sums in registers.
constexpr int kSide = 32;
using Square = std::array<std::uint8_t, std::size_t{kSide} * kSide>;

// Weighs `count` neighbouring values in each of the lines that the taps name.
void blend(const std::uint8_t* lines, std::ptrdiff_t stride, const Taps& taps, int count,
           std::uint8_t* target) {
  std::array<std::int32_t, kSide> sums;
  sums.fill(1 << (kWeightBits - 1));
  const std::uint8_t* line = lines + taps.first * stride;
  for (const std::int32_t weight : taps.weights) {
    for (int i = 0; i < count; ++i) sums[i] += weight * line[i];
    line += stride;
  }
  for (int i = 0; i < count; ++i) {
    target[i] = static_cast<std::uint8_t>(std::clamp(sums[i] >> kWeightBits, 0, 255));
  }
}

// Five perfect shuffles are a transposition, and one that compilers vectorise.
Square transposed(Square square) {
  constexpr std::size_t kHalf = sizeof(Square) / 2;
  for (int side = 1; side < kSide; side *= 2) {
    const Square before = square;
    for (std::size_t i = 0; i < kHalf; ++i) {
      square[2 * i] = before[i];
      square[2 * i + 1] = before[kHalf + i];
    }
  }
  return square;
}

// Makes a band of rows, and turns it on its side, so that scaling the width is the same loop.
RECTO_CLONED void scale_height(const Image& image, Box region, std::span<const Taps> rows,
                               std::uint8_t* band) {
  const std::uint8_t* corner = image.row(region.top) + region.left * image.channels;
  const auto stride = static_cast<std::ptrdiff_t>(image.row_size());
  const int size = region.width() * image.channels;
  Square square{};
  for (int left = 0; left < size; left += kSide) {
    for (std::size_t y = 0; y < rows.size(); ++y) {
      // The constant count is what gets vectorised.
      left + kSide <= size ? blend(corner + left, stride, rows[y], kSide, &square[y * kSide])
                           : blend(corner + left, stride, rows[y], size - left, &square[y * kSide]);
    }
    band = std::ranges::copy(transposed(square), band).out;
  }
}

RECTO_CLONED void scale_width(const std::uint8_t* band, std::span<const Taps> columns, int top,
                              Image& result) {
  const int channels = result.channels;
  const int size = result.width * channels;
  Square square{};
  for (int left = 0; left < size; left += kSide) {
    const int count = std::min(kSide, size - left);
    for (int i = 0; i < count; ++i) {
      const auto [x, channel] = std::pair((left + i) / channels, (left + i) % channels);
      blend(band + channel * kSide, channels * kSide, columns[x], kSide, &square[i * kSide]);
    }
    const Square upright = transposed(square);
    for (int y = 0; y < std::min(kSide, result.height - top); ++y) {
      std::copy_n(&upright[y * kSide], count, result.row(top + y) + left);
    }
  }
}

}  // namespace

Image resample(const Image& image, Box region, int width, int height) {
  const std::vector<Taps> rows = plan_taps(region.height(), height);
  const std::vector<Taps> columns = plan_taps(region.width(), width);
  Image result = Image::filled(width, height, 0, image.channels);
  std::vector<std::uint8_t> band(sizeof(Square) *
                                 divide_up(region.width() * image.channels, kSide));
  for (int top = 0; top < height; top += kSide) {
    const auto some_rows = std::span(rows).subspan(top, std::min(kSide, height - top));
    scale_height(image, region, some_rows, band.data());
    scale_width(band.data(), columns, top, result);
  }
  return result;
}

Image crop(const Image& image, Box region) {
  Image part = Image::filled(region.width(), region.height(), 0, image.channels);
  for (int y = 0; y < part.height; ++y) {
    std::copy_n(image.row(region.top + y) + region.left * image.channels, part.row_size(),
                part.row(y));
  }
  return part;
}

Image reduce_to_side(Image image, int side) {
  const std::int64_t longer = std::max(image.width, image.height);
  if (longer <= side) return image;
  const auto reduced = [&](std::int64_t length) {
    return std::max(1, static_cast<int>((length * side + longer / 2) / longer));
  };
  return resample(image, image.box(), reduced(image.width), reduced(image.height));
}

}  // namespace recto

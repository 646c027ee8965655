#include "recto/io/resample.h"

#include <algorithm>
#include <cmath>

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

std::uint8_t to_pixel(std::int32_t sum) {
  return static_cast<std::uint8_t>(
      std::clamp((sum + (1 << (kWeightBits - 1))) >> kWeightBits, 0, 255));
}

}  // namespace

Image resample(const Image& image, Box region, int width, int height) {
  const std::ptrdiff_t channels = image.channels;
  const std::vector<Taps> rows = plan_taps(region.height(), height);
  const std::vector<Taps> columns = plan_taps(region.width(), width);
  Image result = Image::filled(width, height, 0, image.channels);
  std::vector<std::int32_t> sums(region.width() * channels);
  std::vector<std::uint8_t> line(sums.size());
  for (int y = 0; y < height; ++y) {
    std::ranges::fill(sums, 0);
    int source_y = region.top + rows[y].first;
    for (const std::int32_t weight : rows[y].weights) {
      const std::uint8_t* source = image.row(source_y++) + region.left * channels;
      for (std::size_t i = 0; i < sums.size(); ++i) sums[i] += weight * source[i];
    }
    std::ranges::transform(sums, line.begin(), to_pixel);

    std::uint8_t* target = result.row(y);
    for (const Taps& taps : columns) {
      for (int channel = 0; channel < channels; ++channel) {
        const std::uint8_t* source = &line[taps.first * channels + channel];
        std::int32_t sum = 0;
        for (std::size_t i = 0; i < taps.weights.size(); ++i) {
          sum += taps.weights[i] * source[i * channels];
        }
        *target++ = to_pixel(sum);
      }
    }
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

#include "recto/explain/pictures.h"

#include <algorithm>
#include <cmath>

#include "recto/explain/ranking.h"
#include "recto/io/resample.h"

namespace recto::explain {
namespace {

std::vector<float> channel_of(const Array& map, int channel) {
  std::vector<float> values(map.values.size() / map.shape[2]);
  for (std::size_t i = 0; i < values.size(); ++i)
    values[i] = map.values[i * map.shape[2] + channel];
  return values;
}

float variance_of(const std::vector<float>& values) {
  double sum = 0;
  double squares = 0;
  for (const double value : values) {
    sum += value;
    squares += value * value;
  }
  return static_cast<float>((squares - sum * sum / values.size()) / values.size());
}

}  // namespace

Image channel_picture(const Array& map, int channel, int most_pixels,
                      std::optional<std::ranges::minmax_result<float>> range) {
  const std::vector<float> values = channel_of(map, channel);
  if (!range) range = std::ranges::minmax(values);
  const float step = range->max > range->min ? (range->max - range->min) / 255 : 1;
  Image picture = Image::filled(map.shape[1], map.shape[0], 0);
  std::ranges::transform(values, picture.pixels.begin(), [&](float value) {
    return static_cast<std::uint8_t>(std::lround((value - range->min) / step));
  });
  const double scale = std::sqrt(static_cast<double>(most_pixels) / values.size());
  const int side = static_cast<int>(std::max(picture.width, picture.height) * std::min(scale, 1.0));
  return reduce_to_side(std::move(picture), side);
}

std::vector<int> liveliest_channels(const Array& map, int count) {
  std::vector<float> variances(map.shape[2]);
  for (int c = 0; c < map.shape[2]; ++c) variances[c] = variance_of(channel_of(map, c));
  return greatest(variances, count);
}

}  // namespace recto::explain

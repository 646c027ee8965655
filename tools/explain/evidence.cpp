#include "recto/explain/evidence.h"

#include <cmath>
#include <numeric>
#include <span>

#include "recto/models/layout/convnext.h"

namespace recto::explain {
namespace {

float mean_of(std::span<const float> values) {
  return std::accumulate(values.begin(), values.end(), 0.0F) / static_cast<float>(values.size());
}

std::vector<float> mean_row(std::span<const float> matrix, std::size_t width) {
  const std::size_t rows = matrix.size() / width;
  std::vector<float> mean(width);
  for (std::size_t i = 0; i < matrix.size(); ++i) mean[i % width] += matrix[i] / rows;
  return mean;
}

// What LayerNorm divides by.
float deviation_of(std::span<const float> values) {
  const float mean = mean_of(values);
  float variance = 0;
  for (const float value : values) variance += (value - mean) * (value - mean) / values.size();
  return std::sqrt(variance + kLayerNormEpsilon);
}

}  // namespace

// The head is a mean over places, LayerNorm and a linear layer. Once the norm's divisor is known
// all three are linear, so a logit is exactly a sum over places.
Evidence evidence_for(int label, const Array& map, const ModelFile& file) {
  const int channels = map.shape[2];
  const int places = map.shape[0] * map.shape[1];
  const std::string linear = kHeadLinear;
  const std::string norm = kHeadNorm;
  const int classes = file.shape(linear + ".bias")[0];
  const std::vector<float> weights = file.floats(linear + ".weight", {classes, channels});
  const std::vector<float> biases = file.floats(linear + ".bias", {classes});
  const std::vector<float> scale = file.floats(norm + ".weight", {channels});
  const std::vector<float> shift = file.floats(norm + ".bias", {channels});

  // What is added to every class alike changes no probability.
  std::vector<float> direction = mean_row(weights, channels);
  for (int c = 0; c < channels; ++c) direction[c] = weights[label * channels + c] - direction[c];

  const float divisor = deviation_of(mean_row(map.values, channels)) * places;
  Evidence evidence{std::vector<float>(places),
                    std::inner_product(direction.begin(), direction.end(), shift.begin(),
                                       biases[label] - mean_of(biases))};
  for (int place = 0; place < places; ++place) {
    const auto features = std::span(map.values).subspan(place * channels, channels);
    const float mean = mean_of(features);
    for (int c = 0; c < channels; ++c) {
      evidence.by_place[place] += direction[c] * scale[c] * (features[c] - mean) / divisor;
    }
  }
  return evidence;
}

}  // namespace recto::explain

#include "recto/tensor/reference.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <limits>
#include <numbers>
#include <numeric>
#include <vector>

#include "recto/tensor/host_backend.h"
#include "recto/tensor/workspace.h"

namespace recto {
namespace {

double dot(const float* a, const float* b, int count) {
  return std::transform_reduce(a, a + count, b, 0.0, std::plus(), std::multiplies<double>());
}

double sigmoid(double x) {
  return 1 / (1 + std::exp(-x));
}

double activate(Activation activation, double x) {
  if (activation == Activation::kRelu) return std::max(x, 0.0);
  if (activation == Activation::kGelu) return x * (1 + std::erf(x / std::numbers::sqrt2)) / 2;
  return x;
}

std::vector<double> log_softmax(std::vector<double> values) {
  const double largest = *std::max_element(values.begin(), values.end());
  double sum = 0;
  for (const double value : values) sum += std::exp(value - largest);
  for (double& value : values) value -= largest + std::log(sum);
  return values;
}

std::vector<double> softmax_of(const std::vector<double>& scores) {
  std::vector<double> values = log_softmax(scores);
  for (double& value : values) value = std::exp(value);
  return values;
}

std::vector<double> row_of(const Tensor& tensor, int row) {
  return {tensor.row(row), tensor.row(row + 1)};
}

// The sum of a matrix's column, with a weight for each row.
double weighted_sum(const std::vector<double>& weights, const Tensor& matrix, int column) {
  double sum = 0;
  for (int row = 0; row < matrix.rows(); ++row) sum += weights[row] * matrix.row(row)[column];
  return sum;
}

// Calls visit(tap, pixel) for each of the input's pixels in the window of one output pixel.
template <class Visit>
void for_each_tap(const Tensor& input, const Window& window, const Tensor& output, int row,
                  Visit visit) {
  const int top = row / output.width * window.stride.height - window.padding.height;
  const int left = row % output.width * window.stride.width - window.padding.width;
  for (int tap = 0; tap < window.kernel.area(); ++tap) {
    const int y = top + tap / window.kernel.width;
    const int x = left + tap % window.kernel.width;
    if (y >= 0 && y < input.height && x >= 0 && x < input.width) visit(tap, input.pixel(y, x));
  }
}

std::vector<double> coverage_scores(const AttentionMemory& memory, const Tensor& keys,
                                    const float* query, const float* coverage) {
  const int taps = memory.location.rows();
  std::vector<double> scores(keys.rows());
  for (int n = 0; n < keys.rows(); ++n) {
    for (int a = 0; a < keys.channels; ++a) {
      double sum = double{keys.row(n)[a]} + query[a];
      for (int tap = 0; tap < taps; ++tap) {
        const int neighbour = n + tap - taps / 2;
        if (neighbour < 0 || neighbour >= keys.rows()) continue;
        sum += double{coverage[neighbour]} * memory.location.row(tap)[a];
      }
      scores[n] += memory.score.data[a] * std::tanh(sum);
    }
  }
  return scores;
}

class PlainFilter : public Filter {
 public:
  PlainFilter(const FilterShape& shape, std::span<const float> weights, std::span<const float> bias)
      : Filter(shape), bias_(bias.begin(), bias.end()) {
    weights_.reserve(weights.size());
    const std::size_t taps = shape.window.kernel.area();
    for (std::size_t output = 0; output < bias.size(); ++output) {
      for (std::size_t tap = 0; tap < taps; ++tap) {
        for (int input = 0; input < shape.inputs; ++input) {
          weights_.push_back(weights[(output * shape.inputs + input) * taps + tap]);
        }
      }
    }
  }

  // A weight for each input channel.
  const float* weights(std::size_t output, int tap) const {
    return &weights_[output * shape().depth() + tap * shape().inputs];
  }
  float bias(int output) const { return bias_[output]; }

 private:
  std::vector<float> weights_;
  std::vector<float> bias_;
};

class ReferenceBackend final : public HostBackend {
 public:
  std::unique_ptr<Filter> pack(const FilterShape& shape, std::span<const float> weights,
                               std::span<const float> bias) const override {
    return std::make_unique<PlainFilter>(shape, weights, bias);
  }

  void convolve(Workspace& workspace, Images inputs, const Filter& filter, const Epilogue& epilogue,
                Images outputs) const override {
    const auto& plain = dynamic_cast<const PlainFilter&>(filter);
    for_each_image(inputs, outputs, [&](const Tensor& input, const Tensor& output) {
      workspace.team().for_each(output.rows(), [&](int row, int /*thread*/) {
        for (int c = 0; c < output.channels; ++c) {
          double sum = plain.bias(c);
          for_each_tap(input, filter.shape().window, output, row, [&](int tap, const float* pixel) {
            sum += dot(pixel, plain.weights(c, tap), input.channels);
          });
          float* result = output.row(row) + c;
          if (epilogue.shortcut != nullptr) sum += epilogue.shortcut[result - outputs.front().data];
          *result = activate(epilogue.activation, sum);
        }
      });
    });
  }

  void depthwise(Workspace& /*workspace*/, Images inputs, const Tensor& weights, const Tensor& bias,
                 Images outputs) const override {
    const Window window{.kernel = {kDepthwiseSize, kDepthwiseSize},
                        .stride = {1, 1},
                        .padding = {kDepthwiseSize / 2, kDepthwiseSize / 2}};
    for_each_image(inputs, outputs, [&](const Tensor& input, const Tensor& output) {
      for (int row = 0; row < output.rows(); ++row) {
        for (int c = 0; c < output.channels; ++c) {
          double sum = bias.data[c];
          for_each_tap(input, window, output, row, [&](int tap, const float* pixel) {
            sum += double{pixel[c]} * weights.row(tap)[c];
          });
          output.row(row)[c] = sum;
        }
      }
    });
  }

  void max_pool(Workspace& /*workspace*/, Images inputs, const Window& window,
                Images outputs) const override {
    for_each_image(inputs, outputs, [&](const Tensor& input, const Tensor& output) {
      for (int row = 0; row < output.rows(); ++row) {
        for (int c = 0; c < output.channels; ++c) {
          float largest = -std::numeric_limits<float>::infinity();
          for_each_tap(input, window, output, row, [&](int /*tap*/, const float* pixel) {
            largest = std::max(largest, pixel[c]);
          });
          output.row(row)[c] = largest;
        }
      }
    });
  }

  void mean_pool(Workspace& /*workspace*/, Images inputs, Images outputs) const override {
    for_each_image(inputs, outputs, [&](const Tensor& input, const Tensor& output) {
      const std::vector<double> shares(input.rows(), 1.0 / input.rows());
      for (int c = 0; c < input.channels; ++c) output.data[c] = weighted_sum(shares, input, c);
    });
  }

  void layer_norm(Workspace& /*workspace*/, const Tensor& input, const Tensor& scale,
                  const Tensor& shift, const Tensor& output) const override {
    for (int row = 0; row < input.rows(); ++row) {
      const std::vector<double> x = row_of(input, row);
      const double mean = std::accumulate(x.begin(), x.end(), 0.0) / input.channels;
      double variance = 0;
      for (const double value : x) variance += (value - mean) * (value - mean) / input.channels;
      for (int c = 0; c < input.channels; ++c) {
        const double normal = (x[c] - mean) / std::sqrt(variance + kLayerNormEpsilon);
        output.row(row)[c] = normal * scale.data[c] + shift.data[c];
      }
    }
  }

  void softmax(Workspace& /*workspace*/, const Tensor& input, const Tensor& output) const override {
    for (int row = 0; row < input.rows(); ++row) {
      const std::vector<double> values = softmax_of(row_of(input, row));
      std::copy(values.begin(), values.end(), output.row(row));
    }
  }

  void self_attention(Workspace& /*workspace*/, Images qkvs, int heads,
                      Images outputs) const override {
    for_each_image(qkvs, outputs, [&](const Tensor& qkv, const Tensor& output) {
      const int width = output.channels;
      const int size = width / heads;
      for (int first = 0; first < width; first += size) {
        for (int query = 0; query < qkv.rows(); ++query) {
          std::vector<double> scores(qkv.rows());
          for (int key = 0; key < qkv.rows(); ++key) {
            scores[key] =
                dot(qkv.row(query) + first, qkv.row(key) + width + first, size) / std::sqrt(size);
          }
          const std::vector<double> weights = softmax_of(scores);
          for (int c = first; c < first + size; ++c) {
            output.row(query)[c] = weighted_sum(weights, qkv, 2 * width + c);
          }
        }
      }
    });
  }

  void coverage_attention(Workspace& /*workspace*/, const AttentionMemory& memory, Images queries,
                          Images coverage, Images weights, Images glimpses) const override {
    for (std::size_t i = 0; i < queries.size(); ++i) {
      const Tensor covered = coverage[i].lines();
      for (int row = 0; row < queries[i].rows(); ++row) {
        const std::vector<double> attention = softmax_of(
            coverage_scores(memory, memory.keys[i], queries[i].row(row), covered.row(row)));
        for (int c = 0; c < glimpses[i].channels; ++c) {
          glimpses[i].row(row)[c] = weighted_sum(attention, memory.values[i], c);
        }
        for (int n = 0; n < covered.channels; ++n) {
          weights[i].lines().row(row)[n] = attention[n];
          covered.row(row)[n] += attention[n];
        }
      }
    }
  }

  void lstm_cell(Workspace& /*workspace*/, const Tensor& gates, const Tensor& more_gates,
                 const Tensor& cell, const Tensor& hidden) const override {
    for (int row = 0; row < cell.rows(); ++row) {
      for (int c = 0; c < cell.channels; ++c) {
        const auto gate = [&](int index) {
          const int column = index * cell.channels + c;
          return double{gates.row(row)[column]} + more_gates.row(row)[column];
        };
        const double updated =
            sigmoid(gate(1)) * cell.row(row)[c] + sigmoid(gate(0)) * std::tanh(gate(2));
        cell.row(row)[c] = updated;
        hidden.row(row)[c] = sigmoid(gate(3)) * std::tanh(updated);
      }
    }
  }

  void top_k(Workspace& /*workspace*/, const Tensor& logits, std::span<const std::uint8_t> allowed,
             std::span<Choice> choices) const override {
    const std::size_t k = choices.size() / logits.rows();
    for (int row = 0; row < logits.rows(); ++row) {
      const std::vector<double> log_probabilities = log_softmax(row_of(logits, row));
      std::vector<Choice> all;
      for (int c = 0; c < logits.channels; ++c) {
        if (allowed[row * logits.channels + c] == 0) continue;
        all.push_back({c, static_cast<float>(log_probabilities[c])});
      }
      std::stable_sort(all.begin(), all.end(), [&](const Choice& a, const Choice& b) {
        return logits.row(row)[a.column] > logits.row(row)[b.column];
      });
      all.resize(k);
      std::copy(all.begin(), all.end(), &choices[row * k]);
    }
  }
};

}  // namespace

std::unique_ptr<Backend> make_reference_backend() {
  return std::make_unique<ReferenceBackend>();
}

}  // namespace recto

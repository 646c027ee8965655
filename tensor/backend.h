#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <string_view>

#include "recto/tensor/tensor.h"

namespace recto {

class Workspace;

// Floats in a backend's memory.
using Buffer = std::unique_ptr<float, std::function<void(float*)>>;

// A linear layer is a convolution with a 1x1 window.
struct FilterShape {
  int inputs = 0;
  int outputs = 0;
  Window window{};

  // The number of products in one output.
  int depth() const { return window.kernel.area() * inputs; }
};

// The weights and bias of a convolution, in whatever form the backend that packed them runs best.
class Filter {
 public:
  explicit Filter(const FilterShape& shape) : shape_(shape) {}
  virtual ~Filter() = default;

  const FilterShape& shape() const { return shape_; }
  // In a profile.
  std::string_view operation() const { return shape_.window == Window{} ? "linear" : "convolve"; }

 private:
  FilterShape shape_;
};

enum class Activation { kNone, kRelu, kGelu };

// What happens to a convolution's sums on their way out: activation(sum + bias + shortcut).
struct Epilogue {
  Activation activation = Activation::kNone;
  const float* shortcut = nullptr;  // lies in memory as the outputs do, and may be the outputs

  // For one of the outputs alone.
  Epilogue of(Images outputs, std::size_t index) const {
    if (shortcut == nullptr) return *this;
    return {activation, shortcut + (outputs[index].data - outputs.front().data)};
  }
};

// In one convolution of a batch.
double multiply_adds(const Filter& filter, Images outputs);

inline constexpr int kDepthwiseSize = 7;
inline constexpr float kLayerNormEpsilon = 1e-6F;

// What coverage attention looks at, for an attention width of A. Each image has its own number of
// positions, N.
struct AttentionMemory {
  Images values;    // [N, width]
  Images keys;      // [N, A]
  Tensor location;  // [taps, A]: a filter along the coverage, centred on each position
  Tensor score;     // [1, A]
};

double multiply_adds(const AttentionMemory& memory, Images queries);

// Some lines of a table, in any order.
struct Selection {
  Tensor table;
  std::span<const int> indices;
};

struct Choice {
  int column = -1;  // -1 where a row has too few columns to choose from
  float log_probability = 0;
};

// Every operation that the networks need, on one kind of device. A backend is immutable: all that
// changes during a forward pass is in the caller's Workspace. Outputs come last and must not
// overlap inputs, except where a comment says so. reference.cpp spells each operation out.
//
// An operation on rows takes a whole batch as one matrix, and the others take its images. Either
// way, what an image gives does not depend on the rest of its batch.
class Backend {
 public:
  virtual ~Backend() = default;

  virtual Buffer allocate(std::size_t count) const = 0;
  // The values are not needed again, so the system may have their memory until it is next written.
  virtual void discard(std::span<float> /*memory*/) const {}
  virtual void upload(std::span<const float> values, const Tensor& target) const = 0;
  virtual void download(const Tensor& source, std::span<float> values) const = 0;

  // `weights` are [outputs, inputs, height, width], as PyTorch keeps them.
  virtual std::unique_ptr<Filter> pack(const FilterShape& shape, std::span<const float> weights,
                                       std::span<const float> bias) const = 0;

  // An output's shape says how far the window moves; beyond the input it reads zeros.
  virtual void convolve(Workspace& workspace, Images inputs, const Filter& filter,
                        const Epilogue& epilogue, Images outputs) const = 0;
  void linear(Workspace& workspace, const Tensor& input, const Filter& filter,
              const Epilogue& epilogue, const Tensor& output) const {
    convolve(workspace, batch_of_one(input), filter, epilogue, batch_of_one(output));
  }

  // sum += contract(gelu(expand(input))), for two linear filters.
  virtual void feed_forward(Workspace& workspace, const Tensor& input, const Filter& expand,
                            const Filter& contract, const Tensor& sum) const;

  // A 7x7 convolution of each channel alone that keeps the size. weights: [7, 7, channels].
  virtual void depthwise(Workspace& workspace, Images inputs, const Tensor& weights,
                         const Tensor& bias, Images outputs) const = 0;

  // Padding never wins, and must be narrower than the kernel.
  virtual void max_pool(Workspace& workspace, Images inputs, const Window& window,
                        Images outputs) const = 0;

  // The mean of each image's pixels. An output is [1, channels].
  virtual void mean_pool(Workspace& workspace, Images inputs, Images outputs) const = 0;

  // These two work on each row.
  virtual void layer_norm(Workspace& workspace, const Tensor& input, const Tensor& scale,
                          const Tensor& shift, const Tensor& output) const = 0;
  virtual void softmax(Workspace& workspace, const Tensor& input, const Tensor& output) const = 0;

  // softmax(q k' / sqrt(width / heads)) v for each head. A row of `qkv` is a token's q, k and v.
  virtual void self_attention(Workspace& workspace, Images qkvs, int heads,
                              Images outputs) const = 0;

  // For each row of an image's queries, with a line of N values in its coverage and weights:
  //   weights   = softmax(score . tanh(keys + query + location * coverage))
  //   glimpse   = weights . values
  //   coverage += weights
  virtual void coverage_attention(Workspace& workspace, const AttentionMemory& memory,
                                  Images queries, Images coverage, Images weights,
                                  Images glimpses) const = 0;

  // Updates `cell`. A row of gates + more_gates is the input, forget, candidate and output gates.
  virtual void lstm_cell(Workspace& workspace, const Tensor& gates, const Tensor& more_gates,
                         const Tensor& cell, const Tensor& hidden) const = 0;

  // Each output gets the lines of its selection. A matrix's lines are its rows.
  virtual void gather_rows(Workspace& workspace, std::span<const Selection> selections,
                           Images outputs) const = 0;

  // The k largest allowed logits of each row, largest first and the leftmost of equals first, with
  // their log-softmax over the whole row. Both spans are the host's: `allowed` has a flag for each
  // logit, and `choices` has k places for each row.
  virtual void top_k(Workspace& workspace, const Tensor& logits,
                     std::span<const std::uint8_t> allowed, std::span<Choice> choices) const = 0;
};

}  // namespace recto

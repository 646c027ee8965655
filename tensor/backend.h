#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <span>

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

 private:
  FilterShape shape_;
};

enum class Activation { kNone, kRelu, kGelu };

// What happens to a convolution's sums on their way out: activation(sum + bias + shortcut).
struct Epilogue {
  Activation activation = Activation::kNone;
  Tensor shortcut{};  // optional, and may be the output itself
};

inline constexpr int kDepthwiseSize = 7;
inline constexpr float kLayerNormEpsilon = 1e-6F;

// What coverage attention looks at, for N positions and an attention width of A.
struct AttentionMemory {
  Tensor values;    // [N, width]
  Tensor keys;      // [N, A]
  Tensor location;  // [taps, A]: a filter along the coverage, centred on each position
  Tensor score;     // [1, A]
};

struct Choice {
  int column = -1;  // -1 where a row has too few columns to choose from
  float log_probability = 0;
};

// Every operation that the networks need, on one kind of device. A backend is immutable: all that
// changes during a forward pass is in the caller's Workspace. Outputs come last and must not
// overlap inputs, except where a comment says so. reference.cpp spells each operation out.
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

  // The output's shape says how far the window moves; beyond the input it reads zeros.
  virtual void convolve(Workspace& workspace, const Tensor& input, const Filter& filter,
                        const Epilogue& epilogue, const Tensor& output) const = 0;

  // sum += contract(gelu(expand(input))), for two linear filters.
  virtual void feed_forward(Workspace& workspace, const Tensor& input, const Filter& expand,
                            const Filter& contract, const Tensor& sum) const = 0;

  // A 7x7 convolution of each channel alone that keeps the size. weights: [7, 7, channels].
  virtual void depthwise(Workspace& workspace, const Tensor& input, const Tensor& weights,
                         const Tensor& bias, const Tensor& output) const = 0;

  // Padding never wins, and must be narrower than the kernel.
  virtual void max_pool(Workspace& workspace, const Tensor& input, const Window& window,
                        const Tensor& output) const = 0;

  // The mean of all rows. output: [1, channels].
  virtual void mean_pool(Workspace& workspace, const Tensor& input, const Tensor& output) const = 0;

  // These two work on each row.
  virtual void layer_norm(Workspace& workspace, const Tensor& input, const Tensor& scale,
                          const Tensor& shift, const Tensor& output) const = 0;
  virtual void softmax(Workspace& workspace, const Tensor& input, const Tensor& output) const = 0;

  // softmax(q k' / sqrt(width / heads)) v for each head. A row of `qkv` is a token's q, k and v.
  virtual void self_attention(Workspace& workspace, const Tensor& qkv, int heads,
                              const Tensor& output) const = 0;

  // For each row of `queries`:
  //   weights   = softmax(score . tanh(keys + query + location * coverage))
  //   glimpse   = weights . values
  //   coverage += weights
  virtual void coverage_attention(Workspace& workspace, const AttentionMemory& memory,
                                  const Tensor& queries, const Tensor& coverage,
                                  const Tensor& weights, const Tensor& glimpses) const = 0;

  // Updates `cell`. A row of gates + more_gates is the input, forget, candidate and output gates.
  virtual void lstm_cell(Workspace& workspace, const Tensor& gates, const Tensor& more_gates,
                         const Tensor& cell, const Tensor& hidden) const = 0;

  // Row i of the output is row indices[i] of the table.
  virtual void gather_rows(Workspace& workspace, const Tensor& table, std::span<const int> indices,
                           const Tensor& output) const = 0;

  // The k largest allowed logits of each row, largest first and the leftmost of equals first, with
  // their log-softmax over the whole row. Both spans are the host's: `allowed` has a flag for each
  // logit, and `choices` has k places for each row.
  virtual void top_k(Workspace& workspace, const Tensor& logits,
                     std::span<const std::uint8_t> allowed, std::span<Choice> choices) const = 0;
};

}  // namespace recto

#include <algorithm>
#include <cstdint>
#include <vector>

#include "recto/cuda/cuda.h"
#include "recto/cuda/kernels/attention.h"
#include "recto/cuda/kernels/grouped.h"
#include "recto/cuda/kernels/multiply.h"
#include "recto/cuda/kernels/rowwise.h"
#include "recto/cuda/kernels/spatial.h"
#include "recto/cuda/runtime.h"
#include "recto/tensor/workspace.h"

namespace recto::cuda {
namespace {

// A row of outputs for each input of each tap, and then the bias.
class DeviceFilter : public Filter {
 public:
  DeviceFilter(const FilterShape& shape, std::span<const float> weights,
               std::span<const float> bias)
      : Filter(shape), stride_(round_up(shape.outputs, kQuad)) {
    std::vector<float> packed(stride_ * (shape.depth() + 1));
    auto weight = weights.begin();
    for (int output = 0; output < shape.outputs; ++output) {
      for (int input = 0; input < shape.inputs; ++input) {
        for (int tap = 0; tap < shape.window.kernel.area(); ++tap) {
          packed[(tap * shape.inputs + input) * stride_ + output] = *weight++;
        }
      }
      packed[shape.depth() * stride_ + output] = bias[output];
    }
    memory_ = allocate_floats(packed.size());
    copy_floats(packed.data(), memory_.get(), packed.size(), cudaMemcpyHostToDevice);
  }

  const Quad* weights() const { return reinterpret_cast<const Quad*>(memory_.get()); }
  const float* bias() const { return memory_.get() + shape().depth() * stride_; }

 private:
  std::size_t stride_;
  Buffer memory_;
};

class CudaBackend final : public Backend {
 public:
  explicit CudaBackend(Pace pace) : pace_(pace) {}

  Buffer allocate(std::size_t count) const override { return allocate_floats(count); }

  void upload(std::span<const float> values, const Tensor& target) const override {
    copy_floats(values.data(), target.data, values.size(), cudaMemcpyHostToDevice);
  }

  void download(const Tensor& source, std::span<float> values) const override {
    copy_floats(source.data, values.data(), values.size(), cudaMemcpyDeviceToHost);
  }

  std::unique_ptr<Filter> pack(const FilterShape& shape, std::span<const float> weights,
                               std::span<const float> bias) const override {
    return std::make_unique<DeviceFilter>(shape, weights, bias);
  }

  void convolve(Workspace& workspace, Images inputs, const Filter& filter, const Epilogue& epilogue,
                Images outputs) const override {
    const auto& packed = dynamic_cast<const DeviceFilter&>(filter);
    const Stopwatch stopwatch = workspace.time(filter.operation(), multiply_adds(filter, outputs));
    std::vector<Product> products;
    for (std::size_t i = 0; i < inputs.size(); ++i) {
      const bool is_aligned = reinterpret_cast<std::uintptr_t>(inputs[i].data) % sizeof(Quad) == 0;
      products.push_back({.input = inputs[i],
                          .window = filter.shape().window,
                          .depth = filter.shape().depth(),
                          .reads_quads = is_aligned && inputs[i].channels % kQuad == 0,
                          .weights = packed.weights(),
                          .bias = packed.bias(),
                          .shortcut = epilogue.of(outputs, i).shortcut,
                          .activation = epilogue.activation,
                          .output = outputs[i]});
    }
    multiply_in_tiles<64>(products);
    multiply_in_tiles<32>(products);
    multiply_in_tiles<16>(products);
  }

  void depthwise(Workspace& workspace, Images inputs, const Tensor& weights, const Tensor& bias,
                 Images outputs) const override {
    const Stopwatch stopwatch =
        workspace.time("depthwise", 1.0 * matrix_of(outputs).rows() * weights.size());
    launch_each(inputs.size(), [&](std::size_t i) {
      return Depthwise{inputs[i], weights, bias.data, outputs[i]};
    });
  }

  void max_pool(Workspace& workspace, Images inputs, const Window& window,
                Images outputs) const override {
    const Stopwatch stopwatch = workspace.time("max_pool");
    launch_each(inputs.size(), [&](std::size_t i) {
      return MaxPool{inputs[i], window, outputs[i]};
    });
  }

  void mean_pool(Workspace& workspace, Images inputs, Images outputs) const override {
    const Stopwatch stopwatch = workspace.time("mean_pool");
    launch_each(inputs.size(), [&](std::size_t i) { return MeanPool{inputs[i], outputs[i].data}; });
  }

  void layer_norm(Workspace& workspace, const Tensor& input, const Tensor& scale,
                  const Tensor& shift, const Tensor& output) const override {
    const Stopwatch stopwatch = workspace.time("layer_norm");
    launch(LayerNorm{input, scale.data, shift.data, output});
  }

  void softmax(Workspace& workspace, const Tensor& input, const Tensor& output) const override {
    const Stopwatch stopwatch = workspace.time("softmax");
    launch(Softmax{input, output});
  }

  void self_attention(Workspace& workspace, Images qkvs, int heads, Images outputs) const override {
    double pairs = 0;
    for (const Tensor& qkv : qkvs) pairs += 1.0 * qkv.rows() * qkv.rows();
    const int width = outputs.front().channels;
    const Stopwatch stopwatch = workspace.time("self_attention", 2 * pairs * width);
    launch_each(qkvs.size(), [&](std::size_t i) {
      return SelfAttention{qkvs[i], heads, width / heads, outputs[i]};
    });
  }

  // The arena may lend `scores` out again at once: the stream runs its kernels in order.
  void coverage_attention(Workspace& workspace, const AttentionMemory& memory, Images queries,
                          Images coverage, Images weights, Images glimpses) const override {
    const Stopwatch stopwatch =
        workspace.time("coverage_attention", multiply_adds(memory, queries));
    const Batch scores = workspace.take_like(weights, weights.front().channels);
    launch_each(queries.size(), [&](std::size_t i) {
      return CoverageScores{memory.keys[i], memory.location,     memory.score.data,
                            queries[i],     coverage[i].lines(), scores[i].lines()};
    });
    launch_each(queries.size(), [&](std::size_t i) {
      return CoverageGlimpses{scores[i].lines(), memory.values[i], coverage[i].lines(),
                              weights[i].lines(), glimpses[i]};
    });
  }

  void lstm_cell(Workspace& workspace, const Tensor& gates, const Tensor& more_gates,
                 const Tensor& cell, const Tensor& hidden) const override {
    const Stopwatch stopwatch = workspace.time("lstm_cell");
    launch(LstmCell{gates, more_gates, cell, hidden});
  }

  void gather_rows(Workspace& workspace, std::span<const Selection> selections,
                   Images outputs) const override {
    const Stopwatch stopwatch = workspace.time("gather_rows");
    std::vector<GatherRows> parts;
    for (std::size_t i = 0; i < outputs.size(); ++i) {
      for (int first = 0; first < outputs[i].height; first += GatherRows::kMostRows) {
        const int count = std::min(outputs[i].height - first, +GatherRows::kMostRows);
        parts.push_back({selections[i].table.lines(), outputs[i].lines().slice(first, count)});
        std::copy_n(&selections[i].indices[first], count, parts.back().indices);
      }
    }
    launch_each(parts.size(), [&](std::size_t i) { return parts[i]; });
  }

  void top_k(Workspace& workspace, const Tensor& logits, std::span<const std::uint8_t> allowed,
             std::span<Choice> choices) const override {
    const Stopwatch stopwatch = workspace.time("top_k");
    thread_local Mailbox<std::uint8_t> outgoing;
    thread_local Mailbox<Choice> incoming;
    std::uint8_t* flags = outgoing.with_room_for(allowed.size());
    Choice* chosen = incoming.with_room_for(choices.size());
    std::copy(allowed.begin(), allowed.end(), flags);
    const Temporary candidates = workspace.take(logits);
    const int k = static_cast<int>(choices.size()) / logits.rows();
    launch(TopK{logits, flags, candidates, k, chosen});
    wait_for_stream();
    std::copy_n(chosen, choices.size(), choices.begin());
  }

 private:
  // The tile decides the order of the sums, so it must not depend on the batch. A linear layer has
  // all its rows, and goes by its depth. A convolution takes the largest tile that gives each
  // processor two blocks of the image.
  int tile_side(const Product& product) const {
    if (product.window == Window{})
      return product.depth <= 128 ? 64 : product.depth <= 512 ? 32 : 16;
    for (const int side : {64, 32}) {
      const int blocks =
          divide_up(product.output.rows, side) * divide_up(product.output.channels, side);
      if (blocks >= 2 * device_.processors()) return side;
    }
    return 16;
  }

  // Those of the products that take this size of tile.
  template <int kSide>
  void multiply_in_tiles(std::vector<Product> products) const {
    std::erase_if(products, [&](const Product& product) { return tile_side(product) != kSide; });
    launch_each(products.size(), [&](std::size_t i) { return Multiply<kSide>{products[i]}; });
  }

  template <class KernelOf>
  void launch_each(std::size_t images, const KernelOf& kernel_of) const {
    using Group = Grouped<decltype(kernel_of(0))>;
    static_assert(sizeof(Group) <= 4096);
    for (std::size_t next = 0; next < images;) {
      Group group{};
      while (next < images && group.count < Group::kMostImages) group.add(kernel_of(next++));
      launch(group);
    }
  }

  template <class Kernel>
  void launch(const Kernel& kernel) const {
    device_.launch(kernel);
    if (pace_ == Pace::kWait) wait_for_stream();
  }

  Pace pace_;
  Device device_ = Device::open<Softmax>();
};

}  // namespace
}  // namespace recto::cuda

std::unique_ptr<recto::Backend> recto::make_cuda_backend(Pace pace) {
  return std::make_unique<cuda::CudaBackend>(pace);
}

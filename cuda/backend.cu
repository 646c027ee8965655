#include <algorithm>
#include <cstdint>
#include <utility>
#include <vector>

#include "recto/cuda/batch.h"
#include "recto/cuda/cuda.h"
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
  explicit CudaBackend(std::function<void(const Launches&)> run) : run_later_(std::move(run)) {}

  Buffer allocate(std::size_t count) const override { return allocate_floats(count); }

  void upload(std::span<const float> values, const Tensor& target) const override {
    run_deferred();
    copy_floats(values.data(), target.data, values.size(), cudaMemcpyHostToDevice);
  }

  void download(const Tensor& source, std::span<float> values) const override {
    run_deferred();
    copy_floats(source.data, values.data(), values.size(), cudaMemcpyDeviceToHost);
  }

  std::unique_ptr<Filter> pack(const FilterShape& shape, std::span<const float> weights,
                               std::span<const float> bias) const override {
    return std::make_unique<DeviceFilter>(shape, weights, bias);
  }

  void convolve(Workspace& workspace, const Tensor& input, const Filter& filter,
                const Epilogue& epilogue, const Tensor& output) const override {
    const FilterShape& shape = filter.shape();
    const auto& packed = dynamic_cast<const DeviceFilter&>(filter);
    const Stopwatch stopwatch = workspace.time(shape.window == Window{} ? "linear" : "convolve",
                                               1.0 * output.size() * shape.depth());
    const bool is_aligned = reinterpret_cast<std::uintptr_t>(input.data) % sizeof(Quad) == 0;
    const Product product{.input = input,
                          .window = shape.window,
                          .depth = shape.depth(),
                          .reads_quads = is_aligned && input.channels % kQuad == 0,
                          .weights = packed.weights(),
                          .bias = packed.bias(),
                          .shortcut = epilogue.shortcut.data,
                          .activation = epilogue.activation,
                          .output = output};
    if (fills_device(Multiply<64>{product})) return launch(Multiply<64>{product});
    if (fills_device(Multiply<32>{product})) return launch(Multiply<32>{product});
    launch(Multiply<16>{product});
  }

  // The arena may lend `hidden` out again at once: the stream runs its kernels in order.
  void feed_forward(Workspace& workspace, const Tensor& input, const Filter& expand,
                    const Filter& contract, const Tensor& sum) const override {
    const Temporary hidden = workspace.take({input.height, input.width, expand.shape().outputs});
    convolve(workspace, input, expand, {.activation = Activation::kGelu}, hidden);
    convolve(workspace, hidden, contract, {.shortcut = sum}, sum);
  }

  void depthwise(Workspace& workspace, const Tensor& input, const Tensor& weights,
                 const Tensor& bias, const Tensor& output) const override {
    const Stopwatch stopwatch = workspace.time("depthwise", 1.0 * output.rows() * weights.size());
    launch(Depthwise{input, weights, bias.data, output});
  }

  void max_pool(Workspace& workspace, const Tensor& input, const Window& window,
                const Tensor& output) const override {
    const Stopwatch stopwatch = workspace.time("max_pool");
    launch(MaxPool{input, window, output});
  }

  void mean_pool(Workspace& workspace, const Tensor& input, const Tensor& output) const override {
    const Stopwatch stopwatch = workspace.time("mean_pool");
    launch(MeanPool{input, output.data});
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

  void self_attention(Workspace& workspace, const Tensor& qkv, int heads,
                      const Tensor& output) const override {
    const Stopwatch stopwatch = workspace.time("self_attention", 2.0 * qkv.rows() * output.size());
    launch(SelfAttention{qkv, heads, output.channels / heads, output});
  }

  void coverage_attention(Workspace& workspace, const AttentionMemory& memory,
                          const Tensor& queries, const Tensor& coverage, const Tensor& weights,
                          const Tensor& glimpses) const override {
    const double per_position = memory.location.size() + memory.score.size() + glimpses.channels;
    const Stopwatch stopwatch = workspace.time("coverage_attention", per_position * weights.size());
    const Temporary scores = workspace.take(weights);
    launch(
        CoverageScores{memory.keys, memory.location, memory.score.data, queries, coverage, scores});
    launch(CoverageGlimpses{scores, memory.values, coverage, weights, glimpses});
  }

  void lstm_cell(Workspace& workspace, const Tensor& gates, const Tensor& more_gates,
                 const Tensor& cell, const Tensor& hidden) const override {
    const Stopwatch stopwatch = workspace.time("lstm_cell");
    launch(LstmCell{gates, more_gates, cell, hidden});
  }

  void gather_rows(Workspace& workspace, const Tensor& table, std::span<const int> indices,
                   const Tensor& output) const override {
    const Stopwatch stopwatch = workspace.time("gather_rows");
    for (int first = 0; first < output.rows(); first += GatherRows::kMostRows) {
      const int count = std::min(output.rows() - first, +GatherRows::kMostRows);
      GatherRows kernel{table, output.slice(first, count)};
      std::copy_n(&indices[first], count, kernel.indices);
      launch(kernel);
    }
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
    run_later_ ? run_deferred() : wait_for_stream();
    std::copy_n(chosen, choices.size(), choices.begin());
  }

 private:
  // With fewer than two blocks for each processor, a smaller tile is faster.
  template <class Kernel>
  bool fills_device(const Kernel& kernel) const {
    const dim3 grid = kernel.grid();
    return static_cast<int>(grid.x * grid.y) >= 2 * device_.processors();
  }

  template <class Kernel>
  void launch(const Kernel& kernel) const {
    if (run_later_) return deferred_.push_back(kernel);
    device_.launch(kernel);
    if (pace_ == Pace::kWait) wait_for_stream();
  }

  void run_deferred() const {
    if (!deferred_.empty()) run_later_(std::exchange(deferred_, {}));
  }

  Pace pace_ = Pace::kQueue;
  Device device_ = Device::open<Softmax>();
  // Only in a backend that is one thread's own.
  std::function<void(const Launches&)> run_later_;
  mutable Launches deferred_;
};

}  // namespace

std::unique_ptr<Backend> make_deferring_backend(std::function<void(const Launches&)> run) {
  return std::make_unique<CudaBackend>(std::move(run));
}

}  // namespace recto::cuda

std::unique_ptr<recto::Backend> recto::make_cuda_backend(Pace pace) {
  return std::make_unique<cuda::CudaBackend>(pace);
}

std::function<std::unique_ptr<recto::Backend>()> recto::batch_on_gpu(int size) {
  const auto batcher = std::make_shared<cuda::Batcher>(size);
  return [batcher] {
    return cuda::make_deferring_backend(
        [batcher](const cuda::Launches& own) { batcher->run(own); });
  };
}

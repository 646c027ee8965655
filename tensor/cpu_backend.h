#pragma once

#include "recto/tensor/host_backend.h"
#include "recto/tensor/kernels/kernels.h"

namespace recto {

// Cuts each operation into pieces for the cache and the threads, and gives them to the kernels.
class CpuBackend final : public HostBackend {
 public:
  // Without integer kernels, everything runs in fp32.
  CpuBackend(const Kernels& kernels, const IntegerKernels* integer_kernels)
      : kernels_(kernels), integer_kernels_(integer_kernels) {}

  std::unique_ptr<Filter> pack(const FilterShape& shape, std::span<const float> weights,
                               std::span<const float> bias) const override;
  void convolve(Workspace& workspace, Images inputs, const Filter& filter, const Epilogue& epilogue,
                Images outputs) const override;
  void feed_forward(Workspace& workspace, const Tensor& input, const Filter& expand,
                    const Filter& contract, const Tensor& sum) const override;
  void depthwise(Workspace& workspace, Images inputs, const Tensor& weights, const Tensor& bias,
                 Images outputs) const override;
  void max_pool(Workspace& workspace, Images inputs, const Window& window,
                Images outputs) const override;
  void mean_pool(Workspace& workspace, Images inputs, Images outputs) const override;
  void layer_norm(Workspace& workspace, const Tensor& input, const Tensor& scale,
                  const Tensor& shift, const Tensor& output) const override;
  void softmax(Workspace& workspace, const Tensor& input, const Tensor& output) const override;
  void self_attention(Workspace& workspace, Images qkvs, int heads, Images outputs) const override;
  void coverage_attention(Workspace& workspace, const AttentionMemory& memory, Images queries,
                          Images coverage, Images weights, Images glimpses) const override;
  void lstm_cell(Workspace& workspace, const Tensor& gates, const Tensor& more_gates,
                 const Tensor& cell, const Tensor& hidden) const override;
  void top_k(Workspace& workspace, const Tensor& logits, std::span<const std::uint8_t> allowed,
             std::span<Choice> choices) const override;

 private:
  const Kernels& kernels_;
  const IntegerKernels* integer_kernels_;
};

}  // namespace recto

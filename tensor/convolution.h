#pragma once

#include <span>
#include <vector>

#include "recto/tensor/backend.h"
#include "recto/tensor/memory.h"
#include "recto/tensor/multiply.h"

namespace recto {

// A filter that is packed for one algorithm, and runs it.
class CpuFilter : public Filter {
 public:
  using Filter::Filter;

  virtual void convolve(Workspace& workspace, Images inputs, const Epilogue& epilogue,
                        Images outputs) const = 0;
};

// A convolution as one matrix multiply, whose left side is the image's windows where they lie.
class DirectFilter : public CpuFilter {
 public:
  // A linear layer's convolve() that takes no memory, and so can run inside a task. `scratch` has
  // scratch_per_row() floats for each row of the input.
  virtual void apply_to_rows(Team& team, const Tensor& input, const Epilogue& epilogue,
                             const Tensor& output, float* scratch) const = 0;
  virtual int scratch_per_row() const = 0;

 protected:
  // `depth` is in 32-bit words.
  DirectFilter(const MicroKernel& kernel, const FilterShape& shape, int depth,
               std::span<const float> bias);

  const Panels& weights() const { return weights_; }
  const float* bias() const { return bias_.data(); }

  // Multiplies the windows of `image`, which reads as `padding` beyond its edges, by the weights.
  void multiply_windows(Workspace& workspace, const Tensor& image, float padding,
                        const Scales& scales, const Epilogue& epilogue, const Tensor& output,
                        std::span<const RowGroup> groups = {}) const;
  void multiply_rows(Team& team, const Rows& rows, const Scales& scales, const Epilogue& epilogue,
                     const Tensor& output, std::span<const RowGroup> groups = {}) const;

 private:
  Buffer memory_;
  Panels weights_;
  std::vector<float> bias_;
};

class FloatFilter final : public DirectFilter {
 public:
  FloatFilter(const Kernels& kernels, const FilterShape& shape, std::span<const float> values,
              std::span<const float> bias);

  void convolve(Workspace& workspace, Images inputs, const Epilogue& epilogue,
                Images outputs) const override;
  void apply_to_rows(Team& team, const Tensor& input, const Epilogue& epilogue,
                     const Tensor& output, float* scratch) const override;
  int scratch_per_row() const override { return 0; }
};

// Backend::feed_forward(), a block of rows at a time, so that the hidden layer stays in the cache.
void feed_forward_in_blocks(Workspace& workspace, const Tensor& input, const DirectFilter& expand,
                            const DirectFilter& contract, const Tensor& sum);

}  // namespace recto

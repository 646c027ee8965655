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

  virtual void convolve(Workspace& workspace, const Tensor& input, const Epilogue& epilogue,
                        const Tensor& output) const = 0;
};

// A convolution as one matrix multiply, whose left side is the image's windows where they lie.
class DirectFilter : public CpuFilter {
 public:
  DirectFilter(const Kernels& kernels, WeightPool& pool, const FilterShape& shape,
               std::span<const float> weights, std::span<const float> bias);

  void convolve(Workspace& workspace, const Tensor& input, const Epilogue& epilogue,
                const Tensor& output) const override;

  // The product that applies this filter to the output's number of rows.
  Product product(const Rows& input, const Epilogue& epilogue, const Tensor& output) const;

 private:
  Buffer memory_;
  Panels weights_;
  std::vector<float> bias_;
};

// Backend::feed_forward(), a block of rows at a time, so that the hidden layer stays in the cache.
void feed_forward_in_blocks(Workspace& workspace, const Tensor& input, const DirectFilter& expand,
                            const DirectFilter& contract, const Tensor& sum);

}  // namespace recto

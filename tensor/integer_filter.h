#pragma once

#include <array>
#include <atomic>
#include <memory>
#include <mutex>
#include <span>
#include <vector>

#include "recto/tensor/convolution.h"
#include "recto/tensor/winograd.h"

namespace recto {

// A convolution in int8. Weights have a scale for each output. The input is quantised as it
// arrives, so no calibration is needed: each row on its own for a linear layer, which keeps one
// hypothesis from bearing on another, and the whole image at once for any other window. Biases,
// shortcuts and outputs stay in fp32.
class IntegerFilter final : public DirectFilter {
 public:
  static bool suits(const FilterShape& shape);

  IntegerFilter(const IntegerKernels& kernels, const FilterShape& shape,
                std::span<const float> values, std::span<const float> bias);

  void convolve(Workspace& workspace, Images inputs, const Epilogue& epilogue,
                Images outputs) const override;
  void apply_to_rows(Team& team, const Tensor& input, const Epilogue& epilogue,
                     const Tensor& output, float* scratch) const override;
  int scratch_per_row() const override;

 private:
  int words_per_pixel() const;
  Scales scales(const Quantisation* rows, int row_step) const;
  Quantisation fit_image(Team& team, const Tensor& input) const;

  // In a low image, much of a 3x3 convolution would be the padding above it and below it.
  std::array<RowGroup, 3> row_groups_of(const Shape& output) const;

  // Winograd's method gives the very same sums, so this choice may depend on anything.
  bool is_winograd_faster(Images images) const;
  const WinogradPlanes& planes(Team& team) const;
  void convolve_by_winograd(Workspace& workspace, Images inputs, const Epilogue& epilogue,
                            Images outputs) const;
  void convolve_directly(Workspace& workspace, const Tensor& input, const Epilogue& epilogue,
                         const Tensor& output) const;

  const IntegerKernels& kernels_;
  std::vector<float> column_scales_;
  std::vector<int> column_sums_;
  std::vector<int> sums_without_top_;  // of the kernel's lines
  std::vector<int> sums_without_bottom_;
  // The planes are eight times the size of the weights, and take longer to make than they save on
  // one image. So they wait for the second batch that they would speed up.
  mutable std::atomic<bool> planes_wanted_ = false;
  mutable std::once_flag planes_made_;
  mutable std::unique_ptr<WinogradPlanes> planes_;
};

}  // namespace recto

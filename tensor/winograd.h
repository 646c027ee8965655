#pragma once

#include <span>
#include <vector>

#include "recto/tensor/convolution.h"

namespace recto {

// A 3x3 convolution by Winograd's F(4x4, 3x3). In a transformed space, a 4x4 tile of the output
// takes 36 multiplications for each pair of channels instead of 144. Those are 36 independent
// matrix multiplies, [tiles, inputs] by [inputs, outputs], one for each "plane" of that space.
class WinogradFilter : public CpuFilter {
 public:
  // Depends on the layer alone, since the two algorithms round differently.
  static bool suits(const FilterShape& shape);

  WinogradFilter(const Kernels& kernels, const FilterShape& shape, std::span<const float> weights,
                 std::span<const float> bias);

  void convolve(Workspace& workspace, const Tensor& input, const Epilogue& epilogue,
                const Tensor& output) const override;

 private:
  // A row for each tile of a block, 36 times over.
  struct Planes {
    float* data;
    std::ptrdiff_t stride;
  };

  void transform_input(const Tensor& input, int tile, int tiles_across, Planes row) const;
  void multiply_plane(int plane, int tiles, Planes inputs, Planes products) const;
  void transform_output(Planes row, int tile, const Epilogue& epilogue, const Tensor& output) const;

  const Kernels& kernels_;
  std::ptrdiff_t plane_size_;
  Buffer weights_;
  std::vector<float> bias_;
  std::vector<float> zero_pixel_;
};

}  // namespace recto

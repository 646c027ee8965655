#pragma once

#include <span>
#include <vector>

#include "recto/tensor/convolution.h"

namespace recto {

inline constexpr std::string_view kWinogradOperation = "convolve (Winograd)";

// A 3x3 convolution by Winograd's F(4x4, 3x3). In a transformed space, a 4x4 tile of the output
// takes 36 multiplications for each pair of channels instead of 144. Those are 36 independent
// matrix multiplies, [tiles, inputs] by [inputs, outputs], one for each "plane" of that space.
class WinogradPlanes {
 public:
  // The planes are for the caller to fill. `depth` is the inputs in 32-bit words.
  WinogradPlanes(const WinogradKernels& kernels, const FilterShape& shape, int depth);

  float* data() const { return weights_.get(); }
  std::ptrdiff_t stride() const { return stride_; }
  Panels plane(int index) const;

  static int tiles_of(Images images);
  // The tiles of all images share each pass over the planes. Integers have scales for each image.
  void convolve(Workspace& workspace, Images images, std::span<const Scales> scales,
                const float* bias, const Epilogue& epilogue, Images outputs) const;

 private:
  // A row for each tile of a block, 36 times over.
  struct PlaneRows {
    float* data;
    std::ptrdiff_t stride;
  };

  void transform_input(const Tensor& input, int tile, const Scales& scales, PlaneRows row) const;
  void multiply_plane(int index, int tiles, PlaneRows inputs, PlaneRows products) const;
  void transform_output(PlaneRows row, int tile, const Tensor& output, TileOutput finish) const;

  const WinogradKernels& kernels_;
  int depth_;
  int outputs_;
  std::ptrdiff_t stride_;
  Buffer weights_;
  std::vector<float> zero_pixel_;
};

class WinogradFilter : public CpuFilter {
 public:
  // Depends on the layer alone, since in fp32 the two algorithms round differently.
  static bool suits(const FilterShape& shape);

  WinogradFilter(const Kernels& kernels, const FilterShape& shape, std::span<const float> weights,
                 std::span<const float> bias);

  void convolve(Workspace& workspace, Images inputs, const Epilogue& epilogue,
                Images outputs) const override;

 private:
  WinogradPlanes planes_;
  std::vector<float> bias_;
};

}  // namespace recto

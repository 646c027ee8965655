#include "recto/tensor/winograd.h"

#include <algorithm>
#include <array>

namespace recto {
namespace {

constexpr int kTaps = 9;

// An odd number of cache lines, so that the 36 planes fall in different sets of the cache.
int plane_stride(int floats) {
  return (divide_up(floats, kCacheLine) | 1) * kCacheLine;
}

// While the weights are small, a block is sized to stay in the second-level cache. Once they come
// from memory, it must be large enough to hide that.
Blocking tile_blocking(const FilterShape& shape, int tiles) {
  constexpr int kBlockFloats = 112 * 1024;
  constexpr int kSmallWeights = 1024 * 1024 / kWinogradPlanes;
  if (shape.inputs * shape.outputs > kSmallWeights) {
    return {.rows = tiles, .fewest = kRowsWorthWeights, .most = 2 * kRowsWorthWeights};
  }
  const int fitting = kBlockFloats / (kWinogradPlanes * (shape.inputs + shape.outputs));
  return {.rows = tiles, .fewest = 2 * kTileRows, .most = std::max(fitting, 4 * kTileRows)};
}

}  // namespace

bool WinogradFilter::suits(const FilterShape& shape) {
  // With fewer channels the transforms cost more than they save.
  constexpr int kFewestChannels = 16;
  return shape.window == kSameSize3x3 && std::min(shape.inputs, shape.outputs) >= kFewestChannels;
}

WinogradFilter::WinogradFilter(const Kernels& kernels, const FilterShape& shape,
                               std::span<const float> weights, std::span<const float> bias)
    : CpuFilter(shape),
      kernels_(kernels),
      plane_size_(plane_stride(Panels::packed_size(kernels.multiply, shape.inputs, shape.outputs))),
      weights_(allocate_on_host(kWinogradPlanes * plane_size_)),
      bias_(bias.begin(), bias.end()),
      zero_pixel_(shape.inputs) {
  // Each tap is packed into one of the first nine planes, and transformed where it lies.
  for (int tap = 0; tap < kTaps; ++tap) {
    Panels::packed(kernels.multiply, weights_.get() + tap * plane_size_, shape.inputs,
                   shape.outputs)
        .fill({0, shape.inputs}, &weights[tap], kTaps, shape.depth());
  }
  const auto count =
      static_cast<int>(Panels::packed_size(kernels.multiply, shape.inputs, shape.outputs));
  kernels.winograd_filter(weights_.get(), plane_size_, count, weights_.get(), plane_size_);
}

void WinogradFilter::transform_input(const Tensor& input, int tile, int tiles_across,
                                     Planes row) const {
  const int top = tile / tiles_across * kWinogradTile - 1;
  const int left = tile % tiles_across * kWinogradTile - 1;
  std::array<const float*, kWinogradPlanes> pixels;
  auto pixel = pixels.begin();
  for (int y = top; y < top + kWinogradPatch; ++y) {
    for (int x = left; x < left + kWinogradPatch; ++x) {
      const bool inside = y >= 0 && y < input.height && x >= 0 && x < input.width;
      *pixel++ = inside ? input.pixel(y, x) : zero_pixel_.data();
    }
  }
  kernels_.winograd_input(pixels.data(), input.channels, row.data, row.stride);
}

void WinogradFilter::multiply_plane(int plane, int tiles, Planes inputs, Planes products) const {
  float* weights = weights_.get() + plane * plane_size_;
  multiply({.left = rows_of(inputs.data + plane * inputs.stride, shape().inputs, shape().inputs),
            .rows = {0, tiles},
            .right = Panels::packed(kernels_.multiply, weights, shape().inputs, shape().outputs),
            .output = products.data + plane * products.stride,
            .output_stride = shape().outputs,
            .upcoming = plane + 1 < kWinogradPlanes ? weights + plane_size_ : nullptr});
}

void WinogradFilter::transform_output(Planes row, int tile, const Epilogue& epilogue,
                                      const Tensor& output) const {
  const int tiles_across = divide_up(output.width, kWinogradTile);
  const int top = tile / tiles_across * kWinogradTile;
  const int left = tile % tiles_across * kWinogradTile;
  const Region region{.height = std::min(kWinogradTile, output.height - top),
                      .width = std::min(kWinogradTile, output.width - left),
                      .channels = output.channels,
                      .line_stride = output.pixel(1, 0) - output.data};
  const float* shortcut = epilogue.shortcut.data ? epilogue.shortcut.pixel(top, left) : nullptr;
  kernels_.winograd_output(row.data, row.stride, bias_.data(), shortcut, epilogue.activation,
                           region, output.pixel(top, left));
}

void WinogradFilter::convolve(Workspace& workspace, const Tensor& input, const Epilogue& epilogue,
                              const Tensor& output) const {
  const int tiles_across = divide_up(output.width, kWinogradTile);
  const int tiles = tiles_across * divide_up(output.height, kWinogradTile);
  const Blocking blocking = tile_blocking(shape(), tiles);
  const Split blocks = blocking.split(workspace.team());
  const int input_stride = plane_stride(blocks.largest() * input.channels);
  const int product_stride = plane_stride(blocks.largest() * output.channels);

  const auto work = [&](Team& team, Range block, float* scratch) {
    const Planes inputs{scratch, input_stride};
    const Planes products{scratch + kWinogradPlanes * inputs.stride, product_stride};
    for_each_range(team, block.size(), kWinogradPlanes * inputs.stride, [&](Range rows) {
      for (int row = rows.begin; row < rows.end; ++row) {
        transform_input(input, block.begin + row, tiles_across,
                        {inputs.data + row * input.channels, inputs.stride});
      }
    });
    const Split planes(kWinogradPlanes, task_count(team, 1.0 * kWinogradPlanes * block.size() *
                                                             input.channels * output.channels));
    team.for_each(planes.parts(), [&](int part, int /*thread*/) {
      for (int plane = planes[part].begin; plane < planes[part].end; ++plane) {
        multiply_plane(plane, block.size(), inputs, products);
      }
    });
    for_each_range(team, block.size(), kWinogradPlanes * products.stride, [&](Range rows) {
      for (int row = rows.begin; row < rows.end; ++row) {
        transform_output({products.data + row * output.channels, products.stride},
                         block.begin + row, epilogue, output);
      }
    });
  };
  for_each_block(workspace, blocking, kWinogradPlanes * (input_stride + product_stride), work);
}

}  // namespace recto

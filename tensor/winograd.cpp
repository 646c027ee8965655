#include "recto/tensor/winograd.h"

#include <algorithm>
#include <array>
#include <functional>
#include <numeric>

namespace recto {
namespace {

constexpr int kTaps = 9;

// An odd number of cache lines, so that the 36 planes fall in different sets of the cache.
int plane_stride(int floats) {
  return (divide_up(floats, kCacheLine) | 1) * kCacheLine;
}

// While the weights are small, a block is sized to stay in the second-level cache. Once they come
// from memory, it must be large enough to hide that.
Blocking tile_blocking(int depth, int outputs, int tiles) {
  constexpr int kBlockFloats = 112 * 1024;
  constexpr int kSmallWeights = 1024 * 1024 / kWinogradPlanes;
  if (depth * outputs > kSmallWeights) {
    return {.rows = tiles, .fewest = kRowsWorthWeights, .most = 2 * kRowsWorthWeights};
  }
  const int fitting = kBlockFloats / (kWinogradPlanes * (depth + outputs));
  return {.rows = tiles, .fewest = 2 * kTileRows, .most = std::max(fitting, 4 * kTileRows)};
}

int tiles_in(const Shape& image) {
  return divide_up(image.width, kWinogradTile) * divide_up(image.height, kWinogradTile);
}

struct TilePlace {
  std::size_t image;
  int tile;
};

TilePlace find_tile(Images images, int tile) {
  std::size_t image = 0;
  for (; tile >= tiles_in(images[image]); ++image) tile -= tiles_in(images[image]);
  return {image, tile};
}

}  // namespace

WinogradPlanes::WinogradPlanes(const WinogradKernels& kernels, const FilterShape& shape, int depth)
    : kernels_(kernels),
      depth_(depth),
      outputs_(shape.outputs),
      stride_(plane_stride(Panels::packed_size(kernels.multiply, depth, outputs_))),
      weights_(allocate_on_host(kWinogradPlanes * stride_)),
      zero_pixel_(shape.inputs) {}

Panels WinogradPlanes::plane(int index) const {
  return Panels::packed(kernels_.multiply, data() + index * stride_, depth_, outputs_);
}

int WinogradPlanes::tiles_of(Images images) {
  return std::transform_reduce(images.begin(), images.end(), 0, std::plus(), tiles_in);
}

void WinogradPlanes::transform_input(const Tensor& input, int tile, const Scales& scales,
                                     PlaneRows row) const {
  const int tiles_across = divide_up(input.width, kWinogradTile);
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
  kernels_.input(pixels.data(), input.channels, scales, row.data, row.stride);
}

void WinogradPlanes::multiply_plane(int index, int tiles, PlaneRows inputs,
                                    PlaneRows products) const {
  multiply({.left = rows_of(inputs.data + index * inputs.stride, depth_, depth_),
            .rows = {0, tiles},
            .right = plane(index),
            .output = products.data + index * products.stride,
            .output_stride = outputs_,
            .upcoming = index + 1 < kWinogradPlanes ? data() + (index + 1) * stride_ : nullptr});
}

void WinogradPlanes::transform_output(PlaneRows row, int tile, const Tensor& output,
                                      TileOutput finish) const {
  const int tiles_across = divide_up(output.width, kWinogradTile);
  const int top = tile / tiles_across * kWinogradTile;
  const int left = tile % tiles_across * kWinogradTile;
  finish.region = {std::min(kWinogradTile, output.height - top),
                   std::min(kWinogradTile, output.width - left), outputs_,
                   output.pixel(1, 0) - output.data};
  finish.output = output.pixel(top, left);
  if (finish.shortcut != nullptr) finish.shortcut += finish.output - output.data;
  kernels_.output(row.data, row.stride, finish);
}

void WinogradPlanes::convolve(Workspace& workspace, Images images, std::span<const Scales> scales,
                              const float* bias, const Epilogue& epilogue, Images outputs) const {
  const Blocking blocking = tile_blocking(depth_, outputs_, tiles_of(outputs));
  const Split blocks = blocking.split(workspace.team());
  const int input_stride = plane_stride(blocks.largest() * depth_);
  const int product_stride = plane_stride(blocks.largest() * outputs_);
  const auto scales_of = [&](std::size_t image) {
    return scales.empty() ? Scales{} : scales[image];
  };

  const auto work = [&](Team& team, Range block, float* scratch) {
    const PlaneRows inputs{scratch, input_stride};
    const PlaneRows products{scratch + kWinogradPlanes * inputs.stride, product_stride};
    for_each_range(team, block.size(), kWinogradPlanes * inputs.stride, [&](Range rows) {
      for (int row = rows.begin; row < rows.end; ++row) {
        const auto [image, tile] = find_tile(images, block.begin + row);
        transform_input(images[image], tile, scales_of(image),
                        {inputs.data + row * depth_, inputs.stride});
      }
    });
    const Split planes(kWinogradPlanes,
                       task_count(team, 1.0 * kWinogradPlanes * block.size() * depth_ * outputs_));
    team.for_each(planes.parts(), [&](int part, int /*thread*/) {
      for (int index = planes[part].begin; index < planes[part].end; ++index) {
        multiply_plane(index, block.size(), inputs, products);
      }
    });
    for_each_range(team, block.size(), kWinogradPlanes * products.stride, [&](Range rows) {
      for (int row = rows.begin; row < rows.end; ++row) {
        const auto [image, tile] = find_tile(images, block.begin + row);
        transform_output({products.data + row * outputs_, products.stride}, tile, outputs[image],
                         {{},
                          scales_of(image),
                          bias,
                          epilogue.of(outputs, image).shortcut,
                          epilogue.activation,
                          nullptr});
      }
    });
  };
  for_each_block(workspace, blocking, kWinogradPlanes * (input_stride + product_stride), work);
}

bool WinogradFilter::suits(const FilterShape& shape) {
  // With fewer channels the transforms cost more than they save.
  constexpr int kFewestChannels = 16;
  return shape.window == kSameSize3x3 && std::min(shape.inputs, shape.outputs) >= kFewestChannels;
}

WinogradFilter::WinogradFilter(const Kernels& kernels, const FilterShape& shape,
                               std::span<const float> weights, std::span<const float> bias)
    : CpuFilter(shape),
      planes_(kernels.winograd, shape, shape.inputs),
      bias_(bias.begin(), bias.end()) {
  // Each tap is packed into one of the first nine planes, and transformed where it lies.
  for (int tap = 0; tap < kTaps; ++tap) {
    planes_.plane(tap).fill({0, shape.inputs}, &weights[tap], kTaps, shape.depth());
  }
  const auto count =
      static_cast<int>(Panels::packed_size(kernels.multiply, shape.inputs, shape.outputs));
  kernels.winograd_filter(planes_.data(), planes_.stride(), count, planes_.data(),
                          planes_.stride());
}

void WinogradFilter::convolve(Workspace& workspace, Images inputs, const Epilogue& epilogue,
                              Images outputs) const {
  const Stopwatch stopwatch = workspace.time(kWinogradOperation, multiply_adds(*this, outputs));
  planes_.convolve(workspace, inputs, {}, bias_.data(), epilogue, outputs);
}

}  // namespace recto

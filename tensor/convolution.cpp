#include "recto/tensor/convolution.h"

#include <algorithm>

namespace recto {
namespace {

// The input with `before` zeros above it and to its left, cut or filled out to `size`.
Temporary pad(Workspace& workspace, const Tensor& input, Extent before, Extent size) {
  Temporary padded = workspace.take({size.height, size.width, input.channels});
  const int left = std::min(before.width, size.width);
  const int width = std::min(input.width, size.width - left);
  for_each_range(workspace.team(), size.height, padded.size(), [&](Range lines) {
    for (int y = lines.begin; y < lines.end; ++y) {
      float* written = padded.pixel(y, 0);
      if (const int source = y - before.height; source >= 0 && source < input.height) {
        std::fill(written, padded.pixel(y, left), 0.0F);
        written =
            std::copy(input.pixel(source, 0), input.pixel(source, width), padded.pixel(y, left));
      }
      std::fill(written, padded.pixel(y + 1, 0), 0.0F);
    }
  });
  return padded;
}

// With channels last, each line of a window is one run of floats.
Rows windows_of(const Tensor& image, const Window& window, int per_line) {
  const std::ptrdiff_t pixel = image.channels;
  const std::ptrdiff_t line = pixel * image.width;
  return {.data = image.data,
          .per_line = per_line,
          .row_stride = pixel * window.stride.width,
          .line_stride = line * window.stride.height,
          .runs = window.kernel.height,
          .run_length = window.kernel.width * image.channels,
          .run_stride = line};
}

Rows rows_of(const Tensor& matrix) {
  return recto::rows_of(matrix.data, matrix.channels, matrix.channels);
}

}  // namespace

DirectFilter::DirectFilter(const Kernels& kernels, WeightPool& pool, const FilterShape& shape,
                           std::span<const float> weights, std::span<const float> bias)
    : CpuFilter(shape),
      memory_(pool.allocate(Panels::packed_size(kernels, shape.depth(), shape.outputs))),
      weights_(Panels::packed(kernels, memory_.get(), shape.depth(), shape.outputs)),
      bias_(bias.begin(), bias.end()) {
  const int taps = shape.window.kernel.area();
  for (int tap = 0; tap < taps; ++tap) {
    weights_.fill({tap * shape.inputs, (tap + 1) * shape.inputs}, &weights[tap], taps,
                  shape.depth());
  }
}

Product DirectFilter::product(const Rows& input, const Epilogue& epilogue,
                              const Tensor& output) const {
  return {.left = input,
          .rows = {0, output.rows()},
          .right = weights_,
          .output = output.data,
          .output_stride = output.channels,
          .bias = bias_.data(),
          .shortcut = epilogue.shortcut.data,
          .activation = epilogue.activation};
}

void DirectFilter::convolve(Workspace& workspace, const Tensor& input, const Epilogue& epilogue,
                            const Tensor& output) const {
  const Window& window = shape().window;
  const Extent reach{(output.height - 1) * window.stride.height + window.kernel.height,
                     (output.width - 1) * window.stride.width + window.kernel.width};
  const bool stays_inside =
      window.padding == Extent{0, 0} && reach.height <= input.height && reach.width <= input.width;
  const Temporary padded =
      stays_inside ? Temporary() : pad(workspace, input, window.padding, reach);
  const Tensor& image = stays_inside ? input : padded;
  multiply(workspace.team(), product(windows_of(image, window, output.width), epilogue, output));
}

void feed_forward_in_blocks(Workspace& workspace, const Tensor& input, const DirectFilter& expand,
                            const DirectFilter& contract, const Tensor& sum) {
  // Every block reads all the weights, so it must have rows enough to make that worth while.
  constexpr int kHiddenFloats = 48 * 1024;
  constexpr int kFewestRows = 204;
  const int width = expand.shape().outputs;
  const Split blocks =
      Split::into_blocks(input.rows(), std::max(kHiddenFloats / width, kFewestRows), kTileRows);

  const auto work = [&](Team& team, Range block, float* scratch) {
    const Tensor hidden{Shape::matrix(block.size(), width), scratch};
    const Tensor rows = input.slice(block.begin, block.size());
    const Tensor sums = sum.slice(block.begin, block.size());
    multiply(team, expand.product(rows_of(rows), {.activation = Activation::kGelu}, hidden));
    multiply(team, contract.product(rows_of(hidden), {.shortcut = sums}, sums));
  };
  for_each_block(workspace, blocks, blocks.largest() * width, work);
}

}  // namespace recto

#include "recto/tensor/convolution.h"

#include <algorithm>

namespace recto {
namespace {

// The input with `before` pixels of padding above it and to its left, cut or filled out to `size`.
Temporary pad(Workspace& workspace, const Tensor& input, Extent before, Extent size,
              float padding) {
  Temporary padded = workspace.take({size.height, size.width, input.channels});
  const int left = std::min(before.width, size.width);
  const int width = std::min(input.width, size.width - left);
  for_each_range(workspace.team(), size.height, padded.size(), [&](Range lines) {
    for (int y = lines.begin; y < lines.end; ++y) {
      float* written = padded.pixel(y, 0);
      if (const int source = y - before.height; source >= 0 && source < input.height) {
        std::fill(written, padded.pixel(y, left), padding);
        written =
            std::copy(input.pixel(source, 0), input.pixel(source, width), padded.pixel(y, left));
      }
      std::fill(written, padded.pixel(y + 1, 0), padding);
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

}  // namespace

DirectFilter::DirectFilter(const MicroKernel& kernel, const FilterShape& shape, int depth,
                           std::span<const float> bias)
    : CpuFilter(shape),
      memory_(allocate_on_host(Panels::packed_size(kernel, depth, shape.outputs))),
      weights_(Panels::packed(kernel, memory_.get(), depth, shape.outputs)),
      bias_(round_up(shape.outputs, kernel.lanes)) {
  std::copy(bias.begin(), bias.end(), bias_.begin());
}

void DirectFilter::multiply_rows(Team& team, const Rows& rows, const Scales& scales,
                                 const Epilogue& epilogue, const Tensor& output,
                                 std::span<const RowGroup> groups) const {
  multiply(team, {.left = rows,
                  .rows = {0, output.rows()},
                  .right = weights_,
                  .output = output.data,
                  .output_stride = output.channels,
                  .scales = scales,
                  .groups = groups,
                  .bias = bias_.data(),
                  .shortcut = epilogue.shortcut,
                  .activation = epilogue.activation});
}

void DirectFilter::multiply_windows(Workspace& workspace, const Tensor& image, float padding,
                                    const Scales& scales, const Epilogue& epilogue,
                                    const Tensor& output, std::span<const RowGroup> groups) const {
  const Window& window = shape().window;
  const Extent reach{(output.height - 1) * window.stride.height + window.kernel.height,
                     (output.width - 1) * window.stride.width + window.kernel.width};
  const bool stays_inside =
      window.padding == Extent{0, 0} && reach.height <= image.height && reach.width <= image.width;
  const Temporary padded =
      stays_inside ? Temporary() : pad(workspace, image, window.padding, reach, padding);
  const Rows windows = windows_of(stays_inside ? image : padded, window, output.width);
  multiply_rows(workspace.team(), windows, scales, epilogue, output, groups);
}

FloatFilter::FloatFilter(const Kernels& kernels, const FilterShape& shape,
                         std::span<const float> values, std::span<const float> bias)
    : DirectFilter(kernels.multiply, shape, shape.depth(), bias) {
  const int taps = shape.window.kernel.area();
  for (int tap = 0; tap < taps; ++tap) {
    weights().fill({tap * shape.inputs, (tap + 1) * shape.inputs}, &values[tap], taps,
                   shape.depth());
  }
}

void FloatFilter::convolve(Workspace& workspace, Images inputs, const Epilogue& epilogue,
                           Images outputs) const {
  const Stopwatch stopwatch = workspace.time(operation(), multiply_adds(*this, outputs));
  for (std::size_t i = 0; i < inputs.size(); ++i) {
    multiply_windows(workspace, inputs[i], 0, {}, epilogue.of(outputs, i), outputs[i]);
  }
}

void FloatFilter::apply_to_rows(Team& team, const Tensor& input, const Epilogue& epilogue,
                                const Tensor& output, float* /*scratch*/) const {
  multiply_rows(team, rows_of(input.data, input.channels, input.channels), {}, epilogue, output);
}

void feed_forward_in_blocks(Workspace& workspace, const Tensor& input, const DirectFilter& expand,
                            const DirectFilter& contract, const Tensor& sum) {
  constexpr int kHiddenFloats = 48 * 1024;
  const int width = expand.shape().outputs;
  const Blocking blocking{
      .rows = input.rows(),
      .fewest = kRowsWorthWeights,
      .most = std::max(kHiddenFloats / width, 2 * kRowsWorthWeights + kTileRows)};

  const auto work = [&](Team& team, Range block, float* scratch) {
    const Tensor hidden{Shape::matrix(block.size(), width), scratch};
    const Tensor sums = sum.slice(block.begin, block.size());
    float* spare = hidden.row(block.size());
    expand.apply_to_rows(team, input.slice(block.begin, block.size()), {Activation::kGelu}, hidden,
                         spare);
    contract.apply_to_rows(team, hidden, {.shortcut = sums.data}, sums, spare);
  };
  const int per_row = width + std::max(expand.scratch_per_row(), contract.scratch_per_row());
  for_each_block(workspace, blocking, blocking.split(workspace.team()).largest() * per_row, work);
}

}  // namespace recto

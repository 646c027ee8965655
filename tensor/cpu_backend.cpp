#include "recto/tensor/cpu_backend.h"

#include <algorithm>
#include <array>
#include <limits>

#include "recto/tensor/convolution.h"
#include "recto/tensor/integer_filter.h"
#include "recto/tensor/math.h"
#include "recto/tensor/split.h"
#include "recto/tensor/winograd.h"

// Both kinds of attention are in attention.cpp.
namespace recto {
namespace {

// Keeps `best` sorted while the row goes by. Few logits get as far as the insertion.
void choose_largest(const float* logits, std::span<const std::uint8_t> allowed,
                    std::span<Choice> best) {
  std::fill(best.begin(), best.end(), Choice{});
  const auto beats = [&](int column, const Choice& choice) {
    return choice.column < 0 || logits[column] > logits[choice.column];
  };
  // Nothing compares as less than this until there is a last choice to beat.
  float to_beat = std::numeric_limits<float>::quiet_NaN();
  for (int column = 0; column < std::ssize(allowed); ++column) {
    if (logits[column] <= to_beat) [[likely]]
      continue;
    if (allowed[column] == 0 || !beats(column, best.back())) continue;
    std::size_t place = best.size() - 1;
    for (; place > 0 && beats(column, best[place - 1]); --place) best[place] = best[place - 1];
    best[place].column = column;
    if (best.back().column >= 0) to_beat = logits[best.back().column];
  }
}

}  // namespace

std::unique_ptr<Filter> CpuBackend::pack(const FilterShape& shape, std::span<const float> weights,
                                         std::span<const float> bias) const {
  if (integer_kernels_ != nullptr && IntegerFilter::suits(shape)) {
    return std::make_unique<IntegerFilter>(*integer_kernels_, shape, weights, bias);
  }
  if (WinogradFilter::suits(shape)) {
    return std::make_unique<WinogradFilter>(kernels_, shape, weights, bias);
  }
  return std::make_unique<FloatFilter>(kernels_, shape, weights, bias);
}

void CpuBackend::convolve(Workspace& workspace, Images inputs, const Filter& filter,
                          const Epilogue& epilogue, Images outputs) const {
  dynamic_cast<const CpuFilter&>(filter).convolve(workspace, inputs, epilogue, outputs);
}

void CpuBackend::feed_forward(Workspace& workspace, const Tensor& input, const Filter& expand,
                              const Filter& contract, const Tensor& sum) const {
  const Stopwatch stopwatch =
      workspace.time("feed_forward", 2 * multiply_adds(expand, batch_of_one(sum)));
  feed_forward_in_blocks(workspace, input, dynamic_cast<const DirectFilter&>(expand),
                         dynamic_cast<const DirectFilter&>(contract), sum);
}

void CpuBackend::depthwise(Workspace& workspace, Images inputs, const Tensor& weights,
                           const Tensor& bias, Images outputs) const {
  const Stopwatch stopwatch =
      workspace.time("depthwise", 1.0 * matrix_of(outputs).rows() * weights.size());
  for_each_image(inputs, outputs, [&](const Tensor& input, const Tensor& output) {
    for_each_range(workspace.team(), input.height, input.size() * 4, [&](Range range) {
      for (int y = range.begin; y < range.end; ++y) {
        std::array<const float*, kDepthwiseSize> lines{};
        for (int i = 0; i < kDepthwiseSize; ++i) {
          const int line = y + i - kDepthwiseSize / 2;
          if (line >= 0 && line < input.height) lines[i] = input.pixel(line, 0);
        }
        kernels_.depthwise_line(lines.data(), input.width, input.channels, weights.data, bias.data,
                                output.pixel(y, 0));
      }
    });
  });
}

void CpuBackend::max_pool(Workspace& workspace, Images inputs, const Window& window,
                          Images outputs) const {
  const Stopwatch stopwatch = workspace.time("max_pool");
  const auto inside = [](int first, int size, int limit) {
    return Range{std::max(first, 0), std::min(first + size, limit)};
  };
  for_each_image(inputs, outputs, [&](const Tensor& input, const Tensor& output) {
    for_each_range(workspace.team(), output.rows(), input.size(), [&](Range pixels) {
      for (int pixel = pixels.begin; pixel < pixels.end; ++pixel) {
        const Range ys = inside(pixel / output.width * window.stride.height - window.padding.height,
                                window.kernel.height, input.height);
        const Range xs = inside(pixel % output.width * window.stride.width - window.padding.width,
                                window.kernel.width, input.width);
        const Region region{ys.size(), xs.size(), input.channels, input.pixel(1, 0) - input.data};
        kernels_.max_of_region(input.pixel(ys.begin, xs.begin), region, output.row(pixel));
      }
    });
  });
}

void CpuBackend::mean_pool(Workspace& workspace, Images inputs, Images outputs) const {
  const Stopwatch stopwatch = workspace.time("mean_pool");
  for_each_image(inputs, outputs, [&](const Tensor& input, const Tensor& output) {
    kernels_.mean_of_rows(input.data, input.rows(), input.channels, output.data);
  });
}

void CpuBackend::layer_norm(Workspace& workspace, const Tensor& input, const Tensor& scale,
                            const Tensor& shift, const Tensor& output) const {
  const Stopwatch stopwatch = workspace.time("layer_norm");
  for_each_range(workspace.team(), input.rows(), input.size(), [&](Range rows) {
    kernels_.layer_norm(input.row(rows.begin), rows.size(), input.channels, scale.data, shift.data,
                        output.row(rows.begin));
  });
}

void CpuBackend::softmax(Workspace& workspace, const Tensor& input, const Tensor& output) const {
  const Stopwatch stopwatch = workspace.time("softmax");
  for_each_range(workspace.team(), input.rows(), input.size(), [&](Range rows) {
    for (int row = rows.begin; row < rows.end; ++row) {
      kernels_.softmax(input.row(row), input.channels, 1, output.row(row));
    }
  });
}

void CpuBackend::lstm_cell(Workspace& workspace, const Tensor& gates, const Tensor& more_gates,
                           const Tensor& cell, const Tensor& hidden) const {
  const Stopwatch stopwatch = workspace.time("lstm_cell");
  for_each_range(workspace.team(), gates.rows(), gates.size(), [&](Range rows) {
    for (int row = rows.begin; row < rows.end; ++row) {
      kernels_.lstm_cell(gates.row(row), more_gates.row(row), cell.channels, cell.row(row),
                         hidden.row(row));
    }
  });
}

void CpuBackend::top_k(Workspace& workspace, const Tensor& logits,
                       std::span<const std::uint8_t> allowed, std::span<Choice> choices) const {
  const Stopwatch stopwatch = workspace.time("top_k");
  const std::size_t columns = logits.channels;
  const std::size_t k = choices.size() / logits.rows();
  for (int row = 0; row < logits.rows(); ++row) {
    const float* values = logits.row(row);
    const std::span<Choice> best = choices.subspan(row * k, k);
    choose_largest(values, allowed.subspan(row * columns, columns), best);

    const auto [largest, sum] = kernels_.sum_of_exponentials(values, logits.channels);
    const float log_sum = math::log(sum);
    for (Choice& choice : best) {
      if (choice.column >= 0) choice.log_probability = values[choice.column] - largest - log_sum;
    }
  }
}

}  // namespace recto

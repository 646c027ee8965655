#include "recto/tensor/integer_filter.h"

#include <algorithm>
#include <array>
#include <limits>
#include <new>
#include <numeric>

namespace recto {

bool IntegerFilter::suits(const FilterShape& shape) {
  // A first layer has little work to save, and the most accuracy to lose.
  constexpr int kFewestInputs = 16;
  constexpr int kDeepest = std::numeric_limits<int>::max() / (255 * 127);
  return shape.inputs >= kFewestInputs && shape.depth() <= kDeepest;
}

IntegerFilter::IntegerFilter(const IntegerKernels& kernels, const FilterShape& shape,
                             std::span<const float> values, std::span<const float> bias)
    : DirectFilter(kernels.multiply, shape,
                   shape.window.kernel.area() * divide_up(shape.inputs, kernels.values_per_word),
                   bias),
      kernels_(kernels),
      column_scales_(round_up(shape.outputs, kernels.multiply.lanes)),
      column_sums_(column_scales_.size()),
      sums_without_top_(column_sums_),
      sums_without_bottom_(column_sums_) {
  const Extent& kernel = shape.window.kernel;
  const int taps = kernel.area();
  const int depth = weights().depth();
  const int per_tap = words_per_pixel() * kernels.values_per_word;
  std::vector<float> column(taps * per_tap);  // one output's weights, in the order of a window
  std::vector<float> words(static_cast<std::size_t>(shape.outputs) * depth);
  std::vector<int> line_sums(kernel.height);
  for (std::size_t output = 0; output < bias.size(); ++output) {
    const float* source = &values[output * shape.depth()];
    if (taps * per_tap != shape.inputs) {
      for (int tap = 0; tap < taps; ++tap) {
        for (int input = 0; input < shape.inputs; ++input) {
          column[tap * per_tap + input] = source[input * taps + tap];
        }
      }
      source = column.data();
    }
    kernels.quantise_weights(source, kernel.height, kernel.width * per_tap, &words[output * depth],
                             &column_scales_[output], line_sums.data());
    column_sums_[output] = std::reduce(line_sums.begin(), line_sums.end());
    sums_without_top_[output] = column_sums_[output] - line_sums.front();
    sums_without_bottom_[output] = column_sums_[output] - line_sums.back();
  }
  weights().fill({0, depth}, words.data(), 1, depth);
}

int IntegerFilter::words_per_pixel() const {
  return divide_up(shape().inputs, kernels_.values_per_word);
}

int IntegerFilter::scratch_per_row() const {
  return words_per_pixel() + static_cast<int>(sizeof(Quantisation)) / 4;
}

Scales IntegerFilter::scales(const Quantisation* rows, int row_step) const {
  return {rows, row_step, column_scales_.data(), column_sums_.data()};
}

void IntegerFilter::apply_to_rows(Team& team, const Tensor& input, const Epilogue& epilogue,
                                  const Tensor& output, float* scratch) const {
  const Tensor words{Shape::matrix(input.rows(), words_per_pixel()), scratch};
  auto* quantisations = new (words.row(words.rows())) Quantisation[input.rows()];
  for_each_range(team, input.rows(), input.size(), [&](Range rows) {
    kernels_.fit_rows(input.row(rows.begin), rows.size(), input.channels,
                      quantisations + rows.begin);
    kernels_.quantise_rows(input.row(rows.begin), rows.size(), input.channels,
                           quantisations + rows.begin, 1, words.row(rows.begin));
  });
  multiply_rows(team, rows_of(words.data, words.channels, words.channels), scales(quantisations, 1),
                epilogue, output);
}

Quantisation IntegerFilter::fit_image(Team& team, const Tensor& input) const {
  constexpr int kMostParts = 64;
  std::array<float, 2 * kMostParts> ends{};
  const int tasks = task_count(team, kCostOfFloat * static_cast<double>(input.size()));
  const Split parts(input.rows(), std::min(tasks, kMostParts));
  team.for_each(parts.parts(), [&](int part, int /*thread*/) {
    kernels_.bounds(input.row(parts[part].begin), parts[part].size() * input.channels,
                    &ends[2 * part]);
  });
  Quantisation whole{};
  kernels_.fit_rows(ends.data(), 1, 2 * parts.parts(), &whole);
  return whole;
}

std::array<RowGroup, 3> IntegerFilter::row_groups_of(const Shape& output) const {
  const int last_line = output.rows() - output.width;
  return {{{{0, output.width}, {1, 3}, sums_without_top_.data()},
           {{output.width, last_line}, {0, 3}, column_sums_.data()},
           {{last_line, output.rows()}, {0, 2}, sums_without_bottom_.data()}}};
}

bool IntegerFilter::is_winograd_faster(Images images) const {
  const int inputs = shape().inputs;
  constexpr int kMostInputs = 1536;  // keeps the sums below 2^29, and a plane's product unsliced
  if (kernels_.winograd_filter == nullptr || shape().window != kSameSize3x3 ||
      inputs % (2 * kernels_.multiply.lanes) != 0 || inputs > kMostInputs) {
    return false;
  }
  // Both costs are in words of depth, for each output. With few tiles, a plane waits for memory.
  constexpr int kFewestTiles = 16;
  constexpr int kCostOfTransforms = 24;
  const double tiles = std::max(WinogradPlanes::tiles_of(images), kFewestTiles);
  return tiles * kWinogradPlanes * (0.5 * inputs + kCostOfTransforms) <
         1.0 * matrix_of(images).rows() * weights().depth();
}

const WinogradPlanes& IntegerFilter::planes(Team& team) const {
  std::call_once(planes_made_, [&] {
    const int depth = shape().inputs / 2;
    planes_ = std::make_unique<WinogradPlanes>(kernels_.winograd, shape(), depth);
    team.for_each(weights().count(), [&](int panel, int /*thread*/) {
      kernels_.winograd_filter(weights().panel(panel), shape().inputs,
                               planes_->data() + weights().first_column(panel) * depth,
                               planes_->stride());
    });
  });
  return *planes_;
}

void IntegerFilter::convolve(Workspace& workspace, Images inputs, const Epilogue& epilogue,
                             Images outputs) const {
  if (is_winograd_faster(inputs) && (planes_wanted_ || planes_wanted_.exchange(true))) {
    return convolve_by_winograd(workspace, inputs, epilogue, outputs);
  }
  const Stopwatch stopwatch = workspace.time(operation(), multiply_adds(*this, outputs));
  for (std::size_t i = 0; i < inputs.size(); ++i) {
    convolve_directly(workspace, inputs[i], epilogue.of(outputs, i), outputs[i]);
  }
}

void IntegerFilter::convolve_by_winograd(Workspace& workspace, Images inputs,
                                         const Epilogue& epilogue, Images outputs) const {
  const Stopwatch stopwatch = workspace.time(kWinogradOperation, multiply_adds(*this, outputs));
  std::vector<Quantisation> fits(inputs.size());
  std::vector<Scales> each(inputs.size());
  for (std::size_t i = 0; i < inputs.size(); ++i) {
    fits[i] = fit_image(workspace.team(), inputs[i]);
    each[i] = scales(&fits[i], 0);
  }
  planes(workspace.team()).convolve(workspace, inputs, each, bias(), epilogue, outputs);
}

void IntegerFilter::convolve_directly(Workspace& workspace, const Tensor& input,
                                      const Epilogue& epilogue, const Tensor& output) const {
  if (shape().window == Window{}) {
    const Temporary scratch = workspace.take(Shape::matrix(input.rows(), scratch_per_row()));
    return apply_to_rows(workspace.team(), input, epilogue, output, scratch.data);
  }

  const Quantisation whole = fit_image(workspace.team(), input);
  const Temporary words = workspace.take({input.height, input.width, words_per_pixel()});
  for_each_range(workspace.team(), input.rows(), input.size(), [&](Range rows) {
    kernels_.quantise_rows(input.row(rows.begin), rows.size(), input.channels, &whole, 0,
                           words.row(rows.begin));
  });
  constexpr std::array<float, 4> kZeros{};
  float padding = 0;
  kernels_.quantise_rows(kZeros.data(), 1, kernels_.values_per_word, &whole, 0, &padding);
  const std::array groups = row_groups_of(output);
  const bool has_groups = shape().window == kSameSize3x3 && output.height > 1;
  multiply_windows(workspace, words, padding, scales(&whole, 0), epilogue, output,
                   std::span(groups).first(has_groups ? groups.size() : 0));
}

}  // namespace recto

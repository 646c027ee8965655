// Sets up a call of each of the backend's operations, for any sizes.
#include <array>
#include <cmath>
#include <stdexcept>

#include "recto/bench/cases.h"

namespace recto::bench {
namespace {

// The window that halves the paper's maps in height and makes them a pixel wider.
constexpr Window kWide{{2, 2}, {2, 1}, {0, 1}};

// Padded, if the kernel is odd, so that a stride of one keeps the size.
Window square(int kernel, int stride) {
  const int padding = kernel % 2 == 1 ? kernel / 2 : 0;
  return {{kernel, kernel}, {stride, stride}, {padding, padding}};
}

using Shapes = std::vector<Tensor>;

Shapes images_of(const Sizes& sizes) {
  return sizes.shapes([](const auto& s) { return Shape{s[0], s[1], s[2]}; });
}

Shapes windows_of(const Sizes& sizes, const Window& window, int channels) {
  return sizes.shapes([&](const auto& s) {
    return window.output_shape({s[0], s[1], s[2]}, channels);
  });
}

// The rows are each image's own size at this index.
Shapes matrices_of(const Sizes& sizes, int rows, int columns) {
  return sizes.shapes([&](const auto& s) { return Shape::matrix(s[rows], columns); });
}

Step convolve(Trial& trial, const Shapes& from, const Shapes& to, const Window& window,
              Activation activation, bool add) {
  const Shapes inputs = trial.input(from);
  const Filter& filter = trial.filter({from[0].channels, to[0].channels, window});
  const Shapes outputs = trial.output(to);
  const Epilogue epilogue{activation, add ? outputs[0].data : nullptr};
  return [=, &trial, &filter] {
    trial.backend().convolve(trial.context(), inputs, filter, epilogue, outputs);
  };
}

template <Activation kActivation, bool kAdd>
Step matmul(Trial& trial, const Sizes& s) {
  return convolve(trial, matrices_of(s, 0, s[1]), matrices_of(s, 0, s[2]), {}, kActivation, kAdd);
}

Step conv_relu(Trial& trial, const Sizes& s, const Window& window, bool add) {
  return convolve(trial, images_of(s), windows_of(s, window, s[3]), window, Activation::kRelu, add);
}

template <bool kAdd>
Step conv(Trial& trial, const Sizes& s) {
  return conv_relu(trial, s, square(s[4], s[5]), kAdd);
}

Step conv_wide(Trial& trial, const Sizes& s) {
  return conv_relu(trial, s, kWide, false);
}

Step patches(Trial& trial, const Sizes& sizes) {
  const Extent patch{sizes[4], sizes[4]};
  const Shapes grids = sizes.shapes([](const auto& s) {
    return Shape{divide_up(s[0], s[4]), divide_up(s[1], s[4]), s[3]};
  });
  return convolve(trial, images_of(sizes), grids, {patch, patch}, Activation::kNone, true);
}

Step feed_forward(Trial& trial, const Sizes& s) {
  const Tensor input = trial.input(Shape::matrix(s[0], s[1]), 3);
  const Filter& expand = trial.filter({s[1], s[2]});
  const Filter& contract = trial.filter({s[2], s[1]});
  const Tensor sum = trial.output(input);
  return [=, &trial, &expand, &contract] {
    trial.backend().feed_forward(trial.context(), input, expand, contract, sum);
  };
}

Step depthwise(Trial& trial, const Sizes& s) {
  const Shapes input = trial.input(images_of(s));
  const Tensor weights = trial.input({kDepthwiseSize, kDepthwiseSize, s[2]});
  const Tensor bias = trial.input(Shape::matrix(1, s[2]));
  const Shapes output = trial.output(input);
  return [=, &trial] { trial.backend().depthwise(trial.context(), input, weights, bias, output); };
}

Step pool(Trial& trial, const Sizes& s, const Window& window) {
  const Shapes input = trial.input(images_of(s));
  const Shapes output = trial.output(windows_of(s, window, s[2]));
  return [=, &trial] { trial.backend().max_pool(trial.context(), input, window, output); };
}

Step max_pool(Trial& trial, const Sizes& s) {
  return pool(trial, s, square(s[3], s[4]));
}

Step max_pool_wide(Trial& trial, const Sizes& s) {
  return pool(trial, s, kWide);
}

Step mean_pool(Trial& trial, const Sizes& s) {
  const Shapes input = trial.input(matrices_of(s, 0, s[1]));
  const Shapes output = trial.output(Shapes(input.size(), {Shape::matrix(1, s[1])}));
  return [=, &trial] { trial.backend().mean_pool(trial.context(), input, output); };
}

Step layer_norm(Trial& trial, const Sizes& s) {
  const Tensor input = trial.input(Shape::matrix(s[0], s[1]));
  const Tensor scale = trial.input(Shape::matrix(1, s[1]));
  const Tensor shift = trial.input(Shape::matrix(1, s[1]));
  const Tensor output = trial.output(input);
  return [=, &trial] { trial.backend().layer_norm(trial.context(), input, scale, shift, output); };
}

Step softmax(Trial& trial, const Sizes& s) {
  const Tensor input = trial.input(Shape::matrix(s[0], s[1]), 10);
  const Tensor output = trial.output(input);
  return [=, &trial] { trial.backend().softmax(trial.context(), input, output); };
}

Step self_attention(Trial& trial, const Sizes& s) {
  if (1.0 * s[1] * s[2] > 1 << 16) throw std::runtime_error("the shape is too large");
  const int heads = s[1];
  const Shapes qkv = trial.input(matrices_of(s, 0, 3 * heads * s[2]), 2);
  const Shapes output = trial.output(matrices_of(s, 0, heads * s[2]));
  return [=, &trial] { trial.backend().self_attention(trial.context(), qkv, heads, output); };
}

Step coverage_attention(Trial& trial, const Sizes& s) {
  if (s[4] % 2 == 0) throw std::runtime_error("the number of taps must be odd");
  const Shapes values = trial.input(matrices_of(s, 1, s[2]));
  const Shapes keys = trial.input(matrices_of(s, 1, s[3]), 3);
  const Tensor location = trial.input(Shape::matrix(s[4], s[3]));
  const Tensor score = trial.input(Shape::matrix(1, s[3]), weight_scale(s[3]));
  const Shapes queries = trial.input(matrices_of(s, 0, s[3]));
  const Shapes coverage = trial.output(s.shapes([](const auto& own) {
    return Shape{own[0], own[1], 1};
  }));
  const Shapes weights = trial.output(coverage);
  const Shapes glimpses = trial.output(matrices_of(s, 0, s[2]));
  return [=, &trial] {
    trial.backend().coverage_attention(trial.context(), {values, keys, location, score}, queries,
                                       coverage, weights, glimpses);
  };
}

Step lstm_cell(Trial& trial, const Sizes& s) {
  const Tensor gates = trial.input(Shape::matrix(s[0], 4 * s[1]), 4);
  const Tensor more_gates = trial.input(gates);
  const Tensor cell = trial.output(Shape::matrix(s[0], s[1]));
  const Tensor hidden = trial.output(cell);
  return
      [=, &trial] { trial.backend().lstm_cell(trial.context(), gates, more_gates, cell, hidden); };
}

Step gather_rows(Trial& trial, const Sizes& s) {
  const Shapes tables = trial.input(matrices_of(s, 0, s[1]));
  const Shapes outputs = trial.output(matrices_of(s, 2, s[1]));
  const auto rows = std::make_shared<std::vector<std::vector<int>>>(tables.size());
  std::vector<Selection> selections;
  for (const Tensor& table : tables) {
    std::vector<int>& own = (*rows)[selections.size()];
    for (int i = 0; i < s[2]; ++i) own.push_back((3 * i + 1) % table.rows());
    selections.push_back({table, own});
  }
  return [selections, outputs, rows, &trial] {
    trial.backend().gather_rows(trial.context(), selections, outputs);
  };
}

Step top_k(Trial& trial, const Sizes& s) {
  const Tensor logits = trial.input(Shape::matrix(s[0], s[1]));
  // Whole numbers, so that there are ties.
  std::vector<float> values = trial.random().values(logits.size(), 100);
  for (float& value : values) value = std::round(value);
  trial.backend().upload(values, logits);
  std::vector<std::uint8_t> allowed(logits.size());
  for (std::uint8_t& flag : allowed) flag = trial.random().next(1) > -0.5F ? 1 : 0;

  std::vector<float>& columns = trial.host_output();
  std::vector<float>& log_probabilities = trial.host_output();
  std::vector<Choice> choices(trial.input(Shape::matrix(s[0], s[2])).size());
  return [=, &trial, &columns, &log_probabilities]() mutable {
    trial.backend().top_k(trial.context(), logits, allowed, choices);
    columns.clear();
    log_probabilities.clear();
    for (const Choice& choice : choices) {
      columns.push_back(static_cast<float>(choice.column));
      log_probabilities.push_back(choice.log_probability);
    }
  };
}

constexpr std::string_view kConvForm = "HEIGHTxWIDTHxINPUTSxOUTPUTSxKERNELxSTRIDE";

constexpr std::array kOperations = std::to_array<Operation>({
    {"matmul", "ROWSxDEPTHxCOLUMNS", matmul<Activation::kNone, false>},
    {"matmul_add", "ROWSxDEPTHxCOLUMNS", matmul<Activation::kNone, true>},
    {"matmul_gelu", "ROWSxDEPTHxCOLUMNS", matmul<Activation::kGelu, false>},
    {"conv", kConvForm, conv<false>, 2},
    {"conv_add", kConvForm, conv<true>, 2},
    {"conv_wide", "HEIGHTxWIDTHxINPUTSxOUTPUTS", conv_wide, 2},
    {"patches", "HEIGHTxWIDTHxINPUTSxOUTPUTSxKERNEL", patches, 2},
    {"feed_forward", "ROWSxWIDTHxHIDDEN", feed_forward},
    {"depthwise", "HEIGHTxWIDTHxCHANNELS", depthwise, 2},
    {"max_pool", "HEIGHTxWIDTHxCHANNELSxKERNELxSTRIDE", max_pool, 2},
    {"max_pool_wide", "HEIGHTxWIDTHxCHANNELS", max_pool_wide, 2},
    {"mean_pool", "ROWSxCHANNELS", mean_pool, 1},
    {"layer_norm", "ROWSxCHANNELS", layer_norm},
    {"softmax", "ROWSxCOLUMNS", softmax},
    {"self_attention", "TOKENSxHEADSxHEAD_WIDTH", self_attention, 1},
    {"coverage_attention", "BEAMSxPOSITIONSxWIDTHxATTENTIONxTAPS", coverage_attention, 2},
    {"lstm_cell", "BEAMSxHIDDEN", lstm_cell},
    {"gather_rows", "ROWSxCOLUMNSxPICKS", gather_rows, 1},
    {"top_k", "BEAMSxVOCABULARYxK", top_k},
});

}  // namespace

std::span<const Operation> backend_operations() {
  return kOperations;
}

}  // namespace recto::bench

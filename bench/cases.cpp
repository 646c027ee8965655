#include "recto/bench/cases.h"

#include <algorithm>
#include <charconv>
#include <stdexcept>

namespace recto::bench {
namespace {

constexpr int kSizeLimit = 1 << 16;

const Operation& find_operation(const std::string& name) {
  std::string names;
  for (const auto& operations : {backend_operations(), network_operations()}) {
    for (const Operation& operation : operations) {
      if (operation.name == name) return operation;
      names.append(" ").append(operation.name);
    }
  }
  throw std::runtime_error("there is no operation '" + name + "'; choose from" + names);
}

// "64x3x3" or "64,3,3". Empty if it is neither.
std::vector<int> parse_sizes(std::string_view text) {
  std::vector<int> sizes;
  for (const char *next = text.data(), *end = next + text.size();; ++next) {
    int size = 0;
    const auto result = std::from_chars(next, end, size);
    if (result.ec != std::errc() || size < 1 || size > kSizeLimit) return {};
    sizes.push_back(size);
    next = result.ptr;
    if (next == end) return sizes;
    if (*next != 'x' && *next != ',') return {};
  }
}

template <class... Numbers>
std::string shape_of(int first, Numbers... rest) {
  std::string text = std::to_string(first);
  (text.append("x").append(std::to_string(rest)), ...);
  return text;
}

}  // namespace

std::string Case::name() const {
  return op + " " + shape + (use.empty() ? "" : " (" + use + ")");
}

Step prepare(Trial& trial, const Case& which) {
  const Operation& operation = find_operation(which.op);
  const auto count = std::ranges::count(operation.form, 'x') + 1;
  Sizes sizes{{}, which.hvt_file};
  for (std::size_t begin = 0, end = 0; end != std::string::npos; begin = end + 1) {
    end = which.shape.find('+', begin);
    std::vector<int> image = parse_sizes(std::string_view(which.shape).substr(begin, end - begin));
    if (image.empty() || std::ssize(image) != (begin == 0 ? count : operation.image_sizes)) {
      throw std::runtime_error("the shape of " + which.op + " is " + std::string(operation.form) +
                               ", each from 1 to " + std::to_string(kSizeLimit) +
                               "; a further image has " + std::to_string(operation.image_sizes));
    }
    while (std::ssize(image) < count) image.push_back(sizes[image.size()]);
    sizes.images.push_back(image);
  }
  return operation.prepare(trial, sizes);
}

Outputs run_once(const Case& which, const Backend& backend, int threads) {
  Trial trial(backend, threads);
  trial.context().team().stand_by(prepare(trial, which));
  return trial.outputs();
}

std::vector<Case> model_cases() {
  return {
      {"matmul", "3136x96x384", "Tiny stage 1"},
      {"matmul", "3136x384x96", "Tiny stage 1"},
      {"matmul", "784x192x768", "Tiny stage 2"},
      {"matmul", "196x384x1536", "Tiny stage 3"},
      {"matmul", "196x1536x384", "Tiny stage 3"},
      {"matmul", "49x768x3072", "Tiny stage 4"},
      {"matmul", "49x3072x768", "Tiny stage 4"},
      {"matmul", "648x4608x512", "paper 3x3, unfolded"},
      {"matmul", "506x256x1024", "paper MLP"},
      {"matmul", "5x320x1280", "compact LSTM"},
      {"conv", "32x160x128x128x3x1", "paper stage 1"},
      {"conv", "8x81x512x512x3x1", "paper stage 3"},
      {"conv", "24x144x32x64x3x2", "compact stem"},
      {"conv", "6x36x160x160x3x1", "compact stage 2"},
      {"conv", "224x224x3x96x4x4", "Tiny stem"},
      {"feed_forward", "3136x96x384", "Tiny stage 1"},
      {"feed_forward", "4032x40x160", "Atto stage 1"},
      {"depthwise", "56x56x96", "Tiny stage 1"},
      {"depthwise", "14x14x384", "Tiny stage 3"},
      {"max_pool", "64x320x64x2x2", "paper stem"},
      {"mean_pool", "49x768", "Tiny head"},
      {"layer_norm", "3136x96", "Tiny stage 1"},
      {"softmax", "506x506", "paper attention"},
      {"self_attention", "506x8x32", "paper"},
      {"coverage_attention", "5x108x192x96x5", "compact"},
      {"lstm_cell", "5x320", "compact"},
      {"top_k", "5x436x5", "compact"},
      {"compact_encoder", "48x288"},
      {"compact_decoder", "108x60x5"},
      {"convnext_atto", "288x224"},
      {"paper_encoder", "64x320"},
      {"paper_decoder", "82x60x5"},
      {"convnext_tiny", "224x224"},
  };
}

std::vector<Case> batch_cases() {
  std::string many = "2x3x4x5x3x1";  // more than one launch of a GPU holds
  for (int image = 0; image < 17; ++image)
    many.append("+").append(shape_of(1 + image % 3, 1 + image % 5));
  return {
      {"conv", many},
      {"conv", "9x11x1x32x3x2+40x31+1x1"},
      {"conv_add", "6x7x17x35x3x1+1x1+13x22"},
      {"conv_add", "3x5x20x9x1x1+7x2"},
      {"conv_wide", "5x7x6x18+2x1"},
      {"patches", "3x9x20x35x2+6x4"},
      {"depthwise", "3x5x9+11x9+1x1"},
      {"max_pool", "7x9x19x3x2+12x4"},
      {"max_pool_wide", "5x6x21+2x9"},
      {"mean_pool", "3x70+21+1"},
      {"self_attention", "9x2x40+131+1"},
      {"coverage_attention", "3x2x19x17x7+1x40+5x9"},
      {"gather_rows", "5x300x2+1+9"},
  };
}

std::vector<Case> edge_cases() {
  std::vector<Case> cases = {
      // Slices of the depth, blocks of rows, and work for several threads.
      {"matmul", "13x1601x70"},
      {"matmul_add", "250x800x19"},
      {"matmul_gelu", "7x769x130"},
      {"feed_forward", "1x1x1"},
      {"feed_forward", "50x33x130"},
      {"feed_forward", "2700x3x241"},
      // Direct: strides, even kernels, a kernel wider than the image, slices of a window's lines.
      {"conv", "1x1x1x1x3x1"},
      {"conv", "9x11x1x32x3x2"},
      {"conv", "10x7x15x17x3x1"},
      {"conv", "3x2x5x9x7x1"},
      {"conv", "13x18x3x40x4x4"},
      {"conv", "5x6x270x21x3x2"},
      {"conv", "70x130x6x5x5x3"},
      {"conv_add", "6x5x7x33x1x1"},
      {"conv_wide", "5x7x6x18"},
      {"patches", "3x9x20x35x2"},
      {"patches", "1x1x4x8x3"},
      {"patches", "5x5x18x7x2"},
      {"matmul_add", "5x17x147"},
      {"matmul_gelu", "4x19x3"},
      {"matmul", "2x3100x33"},
      // Winograd: every part of a tile, part vectors, one block of tiles and many.
      {"conv", "1x1x16x16x3x1"},
      {"conv", "6x7x17x35x3x1"},
      {"conv_add", "4x8x32x16x3x1"},
      {"conv_add", "9x21x70x81x3x1"},
      {"conv", "130x143x16x16x3x1"},
      {"max_pool", "2x2x1x2x2"},
      {"max_pool", "7x9x19x3x2"},
      {"max_pool", "41x50x33x2x2"},
      {"max_pool_wide", "5x6x21"},
      {"self_attention", "1x1x1"},
      {"self_attention", "7x3x5"},
      {"self_attention", "65x2x32"},
      {"self_attention", "790x1x3"},
      {"coverage_attention", "1x1x1x1x1"},
      {"coverage_attention", "3x2x19x17x7"},
      {"coverage_attention", "5x83x70x96x5"},
      {"coverage_attention", "2x800x5x33x3"},
      {"top_k", "1x1x1"},
      {"top_k", "4x3x5"},
      {"top_k", "5x601x5"},
      {"gather_rows", "5x19x7"},
      {"depthwise", "40x30x24"},
      {"layer_norm", "700x81"},
      {"softmax", "700x81"},
      {"lstm_cell", "70x200"},
  };
  // Every height of a tile, against every number of vectors and lanes that a panel can end in.
  for (int rows = 1; rows <= 7; ++rows) {
    for (const int columns : {1, 4, 7, 8, 12, 15, 16, 17, 32, 41, 48, 63, 64, 80, 147}) {
      cases.push_back(
          {rows % 2 == 0 ? "matmul" : "matmul_add", shape_of(rows, 1 + columns % 9 * 5, columns)});
    }
  }
  for (const int count : {1, 3, 4, 7, 8, 9, 15, 16, 17, 24, 31, 40, 100}) {
    for (const char* op : {"layer_norm", "softmax", "mean_pool", "lstm_cell"}) {
      cases.push_back({op, shape_of(3, count)});
    }
    cases.push_back({"matmul_gelu", shape_of(8, 5, count)});
    cases.push_back({"depthwise", shape_of(1 + count % 9, 1 + count % 16, count)});
  }
  return cases;
}

}  // namespace recto::bench

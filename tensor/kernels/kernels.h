#pragma once

#include <cstddef>

#include "recto/tensor/backend.h"

// The boundary between code for any CPU, which plans, blocks and threads the work, and the inner
// loops, which are compiled for each instruction set. Only plain data crosses it: an inline
// function used on both sides would exist once, perhaps in instructions that this CPU lacks.
namespace recto {

// The left side of a product. Its rows need not be stored as rows: a convolution's row is one
// window of the image, which is a run of floats from each of several lines of pixels.
struct Rows {
  const float* data;
  int per_line;                // rows until the next line of windows starts
  std::ptrdiff_t row_stride;   // from one row to the next in a line
  std::ptrdiff_t line_stride;  // from one line of windows to the next
  int runs;
  int run_length;
  std::ptrdiff_t run_stride;
};

// A few vectors' width of the right side of a product. Each row is read in whole vectors.
struct Panel {
  const float* data;
  int columns;
  int stride;
};

// Eight-bit values stand for (value - zero) * scale.
struct Quantisation {
  float scale;
  int zero;
};

// What turns a product of integers back into floats.
struct Scales {
  const Quantisation* rows = nullptr;
  int row_step = 0;  // 0 if all rows share the first quantisation
  const float* columns = nullptr;
  const int* column_sums = nullptr;
};

// output = activation(bias + start + left * right), for some rows of the left side.
struct PanelProduct {
  Rows left;
  int first_row;
  int rows;
  Panel right;
  Scales scales;       // for integers only; starts at the first row and the panel's first column
  const float* bias;   // read in whole vectors
  const float* start;  // may be null, or the output; has the output's stride
  float* output;
  std::ptrdiff_t output_stride;
  Activation activation;
  // The weights that are needed next, to be fetched into the cache meanwhile.
  const float* upcoming;
  std::ptrdiff_t upcoming_size;
};

inline constexpr int kTileRows = 6;

// Winograd's F(4x4, 3x3) turns a 6x6 patch into a 4x4 tile, by way of 36 planes.
inline constexpr int kWinogradTile = 4;
inline constexpr int kWinogradPatch = 6;
inline constexpr int kWinogradPlanes = kWinogradPatch * kWinogradPatch;

// A rectangle of an image's pixels.
struct Region {
  int height;
  int width;
  int channels;
  std::ptrdiff_t line_stride;
};

// One hypothesis's view of an AttentionMemory.
struct CoverageQuery {
  const float* keys;
  int positions;
  int width;
  const float* location;
  int taps;
  const float* score;
  const float* query;
  const float* coverage;
};

// The log of a sum of exponentials is largest + log(sum).
struct SumOfExponentials {
  float largest;
  float sum;
};

struct MicroKernel {
  int lanes;          // floats in a vector
  int panel_vectors;  // the widest panel that the registers hold
  void (*multiply_panel)(const PanelProduct& product);
  // Runs nothing but multiply-adds, and returns how many.
  double (*peak_loop)(int repeats);
};

// Where a tile of a Winograd convolution goes, and what is done to it on the way.
struct TileOutput {
  Region region;
  Scales scales;  // for integers only
  const float* bias;
  const float* shortcut;  // may be null, or the output
  Activation activation;
  float* output;
};

// A patch of pixels becomes a row in each plane, the planes are multiplied by those of the weights,
// and a row from each product becomes a tile.
struct WinogradKernels {
  void (*input)(const float* const* pixels, int channels, const Scales& scales, float* planes,
                std::ptrdiff_t plane_stride);
  MicroKernel multiply;
  void (*output)(const float* planes, std::ptrdiff_t plane_stride, const TileOutput& tile);
};

struct Kernels {
  MicroKernel multiply;

  void (*winograd_filter)(const float* taps, std::ptrdiff_t tap_stride, int count, float* planes,
                          std::ptrdiff_t plane_stride);
  WinogradKernels winograd;

  // `lines` are the seven input lines around the output's, null beyond the image.
  void (*depthwise_line)(const float* const* lines, int width, int channels, const float* weights,
                         const float* bias, float* output);
  void (*max_of_region)(const float* input, const Region& region, float* output);
  void (*mean_of_rows)(const float* input, int rows, int channels, float* output);

  void (*layer_norm)(const float* input, int rows, int count, const float* scale,
                     const float* shift, float* output);
  // softmax(factor * input), for a positive factor.
  void (*softmax)(const float* input, int count, float factor, float* output);
  SumOfExponentials (*sum_of_exponentials)(const float* input, int count);
  void (*coverage_scores)(const CoverageQuery& query, float* scores);
  void (*lstm_cell)(const float* gates, const float* more_gates, int count, float* cell,
                    float* hidden);
};

// Integers travel in 32-bit words, each of which holds a few neighbours in depth. To the code that
// packs, pads and blocks a product, a word is just another float.
struct IntegerKernels {
  MicroKernel multiply;
  int values_per_word;

  // Gives the least and the greatest of the values and zero.
  void (*bounds)(const float* values, int count, float* least_and_greatest);
  // Fits the range of each row, and zero, into 0 to 255.
  void (*fit_rows)(const float* values, int rows, int count, Quantisation* quantisations);
  // Each row becomes whole words. `step` is as Scales::row_step.
  void (*quantise_rows)(const float* values, int rows, int count, const Quantisation* quantisations,
                        int step, float* words);
  // Fits one output's weights into -127 to 127, and gives their scale and each run's sum.
  void (*quantise_weights)(const float* weights, int runs, int run_length, float* words,
                           float* scale, int* sums);

  // Winograd's method on the same integers, with two 16-bit values in a word. These are null where
  // such products are too slow to gain from it. The first transforms one panel of a 3x3 filter.
  void (*winograd_filter)(const Panel& direct, int inputs, float* planes,
                          std::ptrdiff_t plane_stride);
  WinogradKernels winograd;
};

// Each exists only in builds for its kind of CPU.
namespace scalar {
extern const Kernels kKernels;
extern const IntegerKernels kIntegerKernels;
}  // namespace scalar
namespace avx2 {
extern const Kernels kKernels;
extern const IntegerKernels kIntegerKernels;
}  // namespace avx2
namespace avx512 {
extern const Kernels kKernels;
extern const IntegerKernels kIntegerKernels;
}  // namespace avx512
namespace neon {
extern const Kernels kKernels;
extern const IntegerKernels kIntegerKernels;
}  // namespace neon

}  // namespace recto

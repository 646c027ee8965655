#pragma once

#include <functional>
#include <string_view>
#include <vector>

// See docs/ladder.md.
namespace recto::ladder {

using Floats = std::vector<float>;

// output [rows, columns] = left [rows, depth] times right [depth, columns]. So that the rungs need
// no code for edges, `rows` is a multiple of 6 and `columns` of 64.
struct Matrices {
  int rows;
  int depth;
  int columns;
  const float* left;
  const float* right;
  float* output;
};

// output [height, width, outputs] = a 3x3 convolution. `height` is even, `width` a multiple of 12,
// `inputs` of 16 and `outputs` of 64.
struct Maps {
  int height;
  int width;
  int inputs;
  int outputs;
  const float* input;    // [height + 2, width + 2, inputs], with a rim of zeros
  const float* weights;  // [3, 3, inputs, outputs]
  float* output;

  const float* input_at(int y, int x) const { return input + (y * (width + 2) + x) * inputs; }
  float* output_at(int y, int x) const { return output + (y * width + x) * outputs; }
};

// Finds its output filled with zeros.
using Kernel = std::function<void()>;

template <class Problem>
struct Rung {
  std::string_view name;
  // May rearrange the weights, as loading a model does. Only the kernel that it gives is timed.
  Kernel (*prepare)(const Problem&);
};

std::vector<Rung<Matrices>> multiply_rungs();
std::vector<Rung<Maps>> convolution_rungs();

}  // namespace recto::ladder

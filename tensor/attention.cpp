// The CPU backend's two kinds of attention.
#include <algorithm>
#include <cmath>

#include "recto/tensor/cpu_backend.h"
#include "recto/tensor/multiply.h"
#include "recto/tensor/split.h"

namespace recto {
namespace {

// Scores exist only for a block of queries at a time, so memory grows with the number of tokens
// and not with its square.
void attend_within(const Kernels& kernels, Workspace& workspace, const Tensor& qkv, int heads,
                   const Tensor& output) {
  constexpr int kScoreFloats = 48 * 1024;
  const int tokens = qkv.rows();
  const int width = output.channels;
  const int size = width / heads;
  Team& team = workspace.team();

  const auto room_for = [&](int depth, int columns) {
    const auto floats = static_cast<int>(Panels::packed_size(kernels.multiply, depth, columns));
    return workspace.take(Shape::matrix(heads, floats));
  };
  const Temporary key_memory = room_for(size, tokens);
  const Temporary value_memory = room_for(tokens, size);
  const auto keys = [&](int head) {
    return Panels::packed(kernels.multiply, key_memory.row(head), size, tokens);
  };
  const auto values = [&](int head) {
    return Panels::packed(kernels.multiply, value_memory.row(head), tokens, size);
  };
  team.for_each(heads, [&](int head, int /*thread*/) {
    keys(head).fill({0, size}, qkv.data + width + head * size, 1, qkv.channels);
    values(head).fill({0, tokens}, qkv.data + 2 * width + head * size, qkv.channels, 1);
  });

  const Split blocks =
      Blocking{.rows = tokens, .fewest = 24, .most = kScoreFloats / tokens}.split(team);
  const int stride = round_up(tokens, kCacheLine);
  const Temporary scratch = workspace.take(Shape::matrix(team.size(), blocks.largest() * stride));
  const float factor = 1 / std::sqrt(static_cast<float>(size));
  team.for_each(heads * blocks.parts(), [&](int task, int thread) {
    const int head = task / blocks.parts();
    const Range queries = blocks[task % blocks.parts()];
    const Tensor scores{Shape::matrix(queries.size(), stride), scratch.row(thread)};
    multiply({.left = rows_of(qkv.data + head * size, size, qkv.channels),
              .rows = queries,
              .right = keys(head),
              .output = scores.data,
              .output_stride = stride});
    for (int row = 0; row < scores.rows(); ++row) {
      kernels.softmax(scores.row(row), tokens, factor, scores.row(row));
    }
    multiply({.left = rows_of(scores.data, tokens, stride),
              .rows = {0, scores.rows()},
              .right = values(head),
              .output = output.row(queries.begin) + head * size,
              .output_stride = width});
  });
}

}  // namespace

void CpuBackend::self_attention(Workspace& workspace, Images qkvs, int heads,
                                Images outputs) const {
  for_each_image(qkvs, outputs, [&](const Tensor& qkv, const Tensor& output) {
    const Stopwatch stopwatch = workspace.time("self_attention", 2.0 * qkv.rows() * output.size());
    attend_within(kernels_, workspace, qkv, heads, output);
  });
}

void CpuBackend::coverage_attention(Workspace& workspace, const AttentionMemory& memory,
                                    Images queries, Images coverage, Images weights,
                                    Images glimpses) const {
  const Stopwatch stopwatch = workspace.time("coverage_attention", multiply_adds(memory, queries));
  for (std::size_t i = 0; i < queries.size(); ++i) {
    const Tensor& keys = memory.keys[i];
    const int positions = keys.rows();
    const int hypotheses = queries[i].rows();
    for_each_range(workspace.team(), hypotheses, hypotheses * keys.size() * 2, [&](Range rows) {
      for (int row = rows.begin; row < rows.end; ++row) {
        float* weight = weights[i].lines().row(row);
        float* covered = coverage[i].lines().row(row);
        kernels_.coverage_scores({.keys = keys.data,
                                  .positions = positions,
                                  .width = keys.channels,
                                  .location = memory.location.data,
                                  .taps = memory.location.rows(),
                                  .score = memory.score.data,
                                  .query = queries[i].row(row),
                                  .coverage = covered},
                                 weight);
        kernels_.softmax(weight, positions, 1, weight);
        for (int n = 0; n < positions; ++n) covered[n] += weight[n];
      }
    });
    multiply(workspace.team(), {.left = rows_of(weights[i].data, positions, positions),
                                .rows = {0, hypotheses},
                                .right = Panels::in_place(kernels_.multiply, memory.values[i]),
                                .output = glimpses[i].data,
                                .output_stride = glimpses[i].channels});
  }
}

}  // namespace recto

#pragma once

#include "recto/cuda/kernels/block.h"

namespace recto::cuda {

// A warp takes one query of one head, and a lane one channel of its result. Keys and values pass
// through shared memory a tile at a time, under a running softmax, so no score reaches the
// device's memory. A head of more than kLanes channels takes several places along the grid's y.
struct SelfAttention {
  static constexpr int kKeysPerLane = 4;
  static constexpr int kKeys = kKeysPerLane * kLanes;

  struct Shared {
    float queries[kWarps][kLanes];
    float keys[kKeys][kLanes + 1];  // the spare float puts neighbouring keys in different banks
    float values[kKeys][kLanes];
    float weights[kWarps][kKeys];
  };
  enum Part { kQuery, kKey, kValue };

  View qkv;
  int heads;
  int head_width;
  View output;

  dim3 grid() const {
    return dim3(divide_up(qkv.rows, kWarps), heads * divide_up(head_width, kLanes));
  }

  __device__ int head() const { return static_cast<int>(blockIdx.y) % heads; }

  __device__ void operator()(Shared& shared) const {
    const int channel = static_cast<int>(blockIdx.y) / heads * kLanes + lane();
    float largest = -INFINITY;
    float total = 0;
    float mixed = 0;
    for (int first = 0; first < qkv.rows; first += kKeys) {
      float scores[kKeysPerLane] = {};
      score(shared, first, scores);
      const float earlier = largest;
      for (const float value : scores) largest = fmaxf(largest, value);
      largest = across_warp(largest, Largest());
      const float fade = expf(earlier - largest);
      total *= fade;
      for (int i = 0; i < kKeysPerLane; ++i) {
        const float weight = expf(scores[i] - largest);
        shared.weights[warp()][i * kLanes + lane()] = weight;
        total += weight;
      }
      load_tile(kValue, first, channel, shared.values);
      __syncthreads();
      float sum = 0;
      for (int key = 0; key < kKeys; ++key) {
        sum += shared.weights[warp()][key] * shared.values[key][lane()];
      }
      mixed = mixed * fade + sum;
    }
    total = across_warp(total, Sum());
    if (grid_warp() < qkv.rows && channel < head_width) {
      output[grid_warp()][head() * head_width + channel] = mixed / total;
    }
  }

  // The warp's query against this lane's keys of the tile.
  __device__ void score(Shared& shared, int first, float (&scores)[kKeysPerLane]) const {
    for (int from = 0; from < head_width; from += kLanes) {
      shared.queries[warp()][lane()] = read(kQuery, grid_warp(), from + lane());
      load_tile(kKey, first, from + lane(), shared.keys);
      __syncthreads();
      for (int c = 0; c < kLanes; ++c) {
        for (int i = 0; i < kKeysPerLane; ++i) {
          scores[i] += shared.queries[warp()][c] * shared.keys[i * kLanes + lane()][c];
        }
      }
      __syncthreads();
    }
    const float scale = 1 / sqrtf(static_cast<float>(head_width));
    for (int i = 0; i < kKeysPerLane; ++i) {
      scores[i] = first + i * kLanes + lane() < qkv.rows ? scores[i] * scale : -INFINITY;
    }
  }

  // All the loads are issued before the first store waits for one.
  template <class Tile>
  __device__ void load_tile(Part part, int first, int channel, Tile& tile) const {
    float loaded[kKeys / kWarps];
    for (int i = 0; i < kKeys / kWarps; ++i) {
      loaded[i] = read(part, first + i * kWarps + warp(), channel);
    }
    for (int i = 0; i < kKeys / kWarps; ++i) tile[i * kWarps + warp()][lane()] = loaded[i];
  }

  __device__ float read(Part part, int token, int channel) const {
    if (token >= qkv.rows || channel >= head_width) return 0;
    return qkv[token][part * output.channels + head() * head_width + channel];
  }
};

// The first half of coverage attention: a warp scores one position for one query.
struct CoverageScores {
  using Shared = Nothing;

  View keys;
  View location;
  const float* score;
  View queries;
  View coverage;
  View scores;

  dim3 grid() const { return divide_up(queries.rows * keys.rows, kWarps); }

  __device__ void operator()(Shared& /*shared*/) const {
    const int position = grid_warp() % keys.rows;
    const int row = grid_warp() / keys.rows;
    if (row >= queries.rows) return;
    float total = 0;
    for (int a = lane(); a < keys.channels; a += kLanes) {
      float sum = keys[position][a] + queries[row][a];
      for (int tap = 0; tap < location.rows; ++tap) {
        const int neighbour = position + tap - location.rows / 2;
        if (neighbour < 0 || neighbour >= keys.rows) continue;
        sum += coverage[row][neighbour] * location[tap][a];
      }
      total += score[a] * tanhf(sum);
    }
    total = across_warp(total, Sum());
    if (lane() == 0) scores[row][position] = total;
  }
};

// The second half: a block makes kLanes channels of one query's glimpse. The query's first block
// also writes its weights and its coverage.
struct CoverageGlimpses {
  struct Shared {
    float places[kWarps];
    float parts[kWarps][kLanes];
  };

  View scores;
  View values;
  View coverage;
  View weights;
  View glimpses;

  dim3 grid() const { return dim3(scores.rows, divide_up(values.channels, kLanes)); }

  __device__ void operator()(Shared& shared) const {
    const int row = static_cast<int>(blockIdx.x);
    const SoftmaxScale scale = softmax_scale(scores[row], values.rows, shared.places);
    const auto weight = [&](int position) { return scale.probability(scores[row][position]); };
    sum_rows(values, weight, shared.parts, glimpses[row]);
    if (blockIdx.y != 0) return;
    for (int position = thread(); position < values.rows; position += kThreads) {
      const float share = weight(position);
      weights[row][position] = share;
      coverage[row][position] += share;
    }
  }
};

}  // namespace recto::cuda

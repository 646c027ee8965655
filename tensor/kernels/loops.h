#pragma once

#include "recto/tensor/kernels/simd.h"

// Loops over rows of any length. A loop's body is a generic lambda that is given an offset and the
// lanes in use, so that one body serves the whole vectors and the part of one at the end.
namespace recto::RECTO_ISA {

struct AllLanes {
  static constexpr int count = kLanes;

  Vec load(const float* source) const { return RECTO_ISA::load(source); }
  void store(float* target, Vec value) const { RECTO_ISA::store(target, value); }
};

struct FirstLanes {
  int count;

  Vec load(const float* source) const { return load_first(source, count); }
  void store(float* target, Vec value) const { store_first(target, count, value); }
  Vec blend(Vec in_use, Vec others) const {
    static constexpr float kIndices[] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
    return select(RECTO_ISA::load(kIndices) < Vec(static_cast<float>(count)), in_use, others);
  }
};

// Calls body(offset, lanes) along `count` floats.
template <class Body>
RECTO_INLINE void for_each_vector(int count, Body body) {
  int i = 0;
  for (; i + kLanes <= count; i += kLanes) body(i, AllLanes{});
  if (kLanes > 1 && i < count) body(i, FirstLanes{count - i});
}

// Floating-point addition is not associative, so a sum's order must not depend on the width of the
// vectors. On every CPU, element i goes to partial result i % 16, and those 16 are joined by
// halves.
inline constexpr int kPartials = 16;

// Joins partial i with partial i + kHalf: between vectors at first, and then within the last one.
template <int kHalf, class Join>
RECTO_INLINE float join_halves(Vec* partials, Join join) {
  if constexpr (kHalf == 0) {
    float lanes[kLanes];
    store(lanes, partials[0]);
    return lanes[0];
  } else if constexpr (kHalf >= kLanes) {
    RECTO_UNROLL for (int v = 0; v < kHalf / kLanes; ++v) {
      partials[v] = join(partials[v], partials[v + kHalf / kLanes]);
    }
    return join_halves<kHalf / 2>(partials, join);
  } else {
    partials[0] = join(partials[0], swap_lanes<kHalf>(partials[0]));
    return join_halves<kHalf / 2>(partials, join);
  }
}

// Folds kRows rows of `count` floats side by side, first with step(partials, offset, lanes), which
// updates one partial result for each row, and then with join(a, b).
template <int kRows, class Step, class Join>
RECTO_INLINE void reduce_rows(int count, float initial, Step step, Join join, float* results) {
  constexpr int kVectors = kPartials / kLanes;
  Vec partials[kVectors][kRows];
  RECTO_UNROLL for (auto& of_rows : partials) {
    RECTO_UNROLL for (Vec& partial : of_rows) partial = Vec(initial);
  }

  int i = 0;
  while (i + kPartials <= count) {
    RECTO_UNROLL for (auto& of_rows : partials) {
      step(of_rows, i, AllLanes{});
      i += kLanes;
    }
  }
  RECTO_UNROLL for (auto& of_rows : partials) {
    if (i >= count) break;
    const FirstLanes lanes{count - i < kLanes ? count - i : kLanes};
    Vec stepped[kRows];
    RECTO_UNROLL for (int r = 0; r < kRows; ++r) stepped[r] = of_rows[r];
    step(stepped, i, lanes);
    RECTO_UNROLL for (int r = 0; r < kRows; ++r) of_rows[r] = lanes.blend(stepped[r], of_rows[r]);
    i += kLanes;
  }

  RECTO_UNROLL for (int r = 0; r < kRows; ++r) {
    Vec of_row[kVectors];
    RECTO_UNROLL for (int v = 0; v < kVectors; ++v) of_row[v] = partials[v][r];
    results[r] = join_halves<kPartials / 2>(of_row, join);
  }
}

// Folds `count` floats with partial = step(partial, offset, lanes), then with join(a, b).
template <class Step, class Join>
RECTO_INLINE float reduce(int count, float initial, Step step, Join join) {
  float result = 0;
  const auto update = [&](Vec* partial, int i, auto lanes) { *partial = step(*partial, i, lanes); };
  reduce_rows<1>(count, initial, update, join, &result);
  return result;
}

template <class Step>
RECTO_INLINE float sum_over(int count, Step step) {
  return reduce(count, 0, step, [](Vec a, Vec b) { return a + b; });
}

}  // namespace recto::RECTO_ISA

#pragma once

// All that differs between instruction sets: the vector type `Vec` and a dozen operations on it,
// each of which rounds exactly as IEEE 754 says. The kernels are written on these alone,
// with +, - and * but never /.

#include <cstdint>

#if defined(RECTO_ISA_AVX512)
#define RECTO_ISA avx512
#define RECTO_XSIMD_ARCH xsimd::avx512bw
#elif defined(RECTO_ISA_AVX2)
#define RECTO_ISA avx2
#define RECTO_XSIMD_ARCH xsimd::fma3<xsimd::avx2>  // plain avx2 would not fuse
#elif defined(RECTO_ISA_NEON)
#define RECTO_ISA neon
#define RECTO_XSIMD_ARCH xsimd::neon64
#else
#define RECTO_ISA scalar
#endif

#ifdef RECTO_XSIMD_ARCH
#pragma GCC diagnostic push
#ifndef __clang__  // GCC 12 warns about its own AVX-512 intrinsics
#pragma GCC diagnostic ignored "-Wuninitialized"
#pragma GCC diagnostic ignored "-Wmaybe-uninitialized"
#endif
#include <xsimd/xsimd.hpp>
#pragma GCC diagnostic pop
#endif

// Kernels keep arrays of vectors in registers, which needs their loops unrolled in full.
#define RECTO_UNROLL _Pragma("GCC unroll 32")
#define RECTO_INLINE [[gnu::always_inline]] inline
#define RECTO_KERNEL [[gnu::flatten]] inline

namespace recto::RECTO_ISA {

// clang-format off
#ifdef RECTO_XSIMD_ARCH

using Vec = xsimd::batch<float, RECTO_XSIMD_ARCH>;
using Bits = xsimd::batch<std::uint32_t, RECTO_XSIMD_ARCH>;

RECTO_INLINE Vec load(const float* source) { return Vec::load_unaligned(source); }
RECTO_INLINE void store(float* target, Vec value) { value.store_unaligned(target); }
#ifdef RECTO_ISA_AVX512  // here xsimd 8 multiplies and then adds, which rounds twice
RECTO_INLINE Vec fma(Vec a, Vec b, Vec c) { return _mm512_fmadd_ps(a, b, c); }
#else
RECTO_INLINE Vec fma(Vec a, Vec b, Vec c) { return xsimd::fma(a, b, c); }
#endif
#ifdef RECTO_ISA_NEON  // here xsimd 8 multiplies by an estimate of the reciprocal
RECTO_INLINE Vec divide(Vec a, Vec b) { return vdivq_f32(a, b); }
#else
RECTO_INLINE Vec divide(Vec a, Vec b) { return a / b; }
#endif
RECTO_INLINE Vec abs(Vec x) { return xsimd::abs(x); }
RECTO_INLINE Vec select(Vec::batch_bool_type mask, Vec a, Vec b) { return xsimd::select(mask, a, b); }
// CPUs disagree on the minimum of 0 and -0; these are for where that cannot matter.
RECTO_INLINE Vec min(Vec a, Vec b) { return xsimd::min(a, b); }
RECTO_INLINE Vec max(Vec a, Vec b) { return xsimd::max(a, b); }

#else

using Vec = float;
using Bits = std::uint32_t;

RECTO_INLINE Vec load(const float* source) { return *source; }
RECTO_INLINE void store(float* target, Vec value) { *target = value; }
RECTO_INLINE Vec fma(Vec a, Vec b, Vec c) { return __builtin_fmaf(a, b, c); }
RECTO_INLINE Vec divide(Vec a, Vec b) { return a / b; }
RECTO_INLINE Vec abs(Vec x) { return __builtin_fabsf(x); }
RECTO_INLINE Vec select(bool mask, Vec a, Vec b) { return mask ? a : b; }
RECTO_INLINE Vec min(Vec a, Vec b) { return b < a ? b : a; }
RECTO_INLINE Vec max(Vec a, Vec b) { return b > a ? b : a; }

#endif

RECTO_INLINE Bits to_bits(Vec x) { return __builtin_bit_cast(Bits, x); }
RECTO_INLINE Vec from_bits(Bits x) { return __builtin_bit_cast(Vec, x); }
// clang-format on

inline constexpr int kLanes = static_cast<int>(sizeof(Vec)) / 4;

// What xsimd lacks. load_first() and store_first() touch no memory beyond their `count` lanes, and
// swap_lanes() exchanges lane i with lane i ^ kDistance.
#if defined(RECTO_ISA_AVX512)

inline constexpr int kRegisters = 32;

RECTO_INLINE Vec load_first(const float* source, int count) {
  return _mm512_maskz_loadu_ps((1U << count) - 1, source);
}
RECTO_INLINE void store_first(float* target, int count, Vec value) {
  _mm512_mask_storeu_ps(target, (1U << count) - 1, value);
}
template <int kDistance>
RECTO_INLINE Vec swap_lanes(Vec x) {
  constexpr int kOrder = kDistance == 8 || kDistance == 2 ? 0x4E : 0xB1;
  return kDistance >= 4 ? _mm512_shuffle_f32x4(x, x, kOrder) : _mm512_permute_ps(x, kOrder);
}

#elif defined(RECTO_ISA_AVX2)

inline constexpr int kRegisters = 16;

RECTO_INLINE __m256i first_lanes(int count) {
  return _mm256_cmpgt_epi32(_mm256_set1_epi32(count), _mm256_setr_epi32(0, 1, 2, 3, 4, 5, 6, 7));
}
RECTO_INLINE Vec load_first(const float* source, int count) {
  return _mm256_maskload_ps(source, first_lanes(count));
}
RECTO_INLINE void store_first(float* target, int count, Vec value) {
  _mm256_maskstore_ps(target, first_lanes(count), value);
}
template <int kDistance>
RECTO_INLINE Vec swap_lanes(Vec x) {
  constexpr int kOrder = kDistance == 2 ? 0x4E : 0xB1;
  return kDistance == 4 ? _mm256_permute2f128_ps(x, x, 1) : _mm256_permute_ps(x, kOrder);
}

#else

inline constexpr int kRegisters = kLanes > 1 ? 32 : 16;

inline Vec load_first(const float* source, int count) {
  float lanes[kLanes] = {};
  for (int i = 0; i < kLanes && i < count; ++i) lanes[i] = source[i];
  return load(lanes);
}
inline void store_first(float* target, int count, Vec value) {
  float lanes[kLanes];
  store(lanes, value);
  for (int i = 0; i < kLanes && i < count; ++i) target[i] = lanes[i];
}
template <int kDistance>
RECTO_INLINE Vec swap_lanes(Vec x) {
  float lanes[kLanes];
  float swapped[kLanes];
  store(lanes, x);
  for (int i = 0; i < kLanes; ++i) swapped[i] = lanes[i ^ kDistance];
  return load(swapped);
}

#endif

}  // namespace recto::RECTO_ISA

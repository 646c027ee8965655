#pragma once

#include <cstdint>

#include "recto/tensor/kernels/simd.h"

// All that differs between instruction sets in integer arithmetic; xsimd has no dot products.
//
//   Value        how an activation or a weight is stored
//   kValueShift  is added to an activation, from 0 to 255, to store it
//   dot()        adds the products of each word's values to its lane, exactly
//   narrow()     stores the low bits of each lane as a Value
//   dot_pairs()  is dot() for words of two 16-bit values, where RECTO_DOT_PAIRS says that it is
//   fast
namespace recto::RECTO_ISA {

#if defined(RECTO_ISA_AVX512)

using Value = std::int8_t;
inline constexpr int kValueShift = 0;  // VNNI takes the activations as unsigned

// Given the intrinsic, GCC 12 copies every sum to another register and back.
RECTO_INLINE Bits dot(Bits activations, Bits weights, Bits sums) {
  __m512i result = sums;
  asm("vpdpbusd %2, %1, %0" : "+v"(result) : "v"(__m512i(activations)), "v"(__m512i(weights)));
  return result;
}
RECTO_INLINE void narrow(Value* target, Bits values) {
  _mm_storeu_si128(reinterpret_cast<__m128i*>(target), _mm512_cvtepi32_epi8(values));
}
#define RECTO_DOT_PAIRS
RECTO_INLINE Bits dot_pairs(Bits activations, Bits weights, Bits sums) {
  __m512i result = sums;
  asm("vpdpwssd %2, %1, %0" : "+v"(result) : "v"(__m512i(activations)), "v"(__m512i(weights)));
  return result;
}

#elif defined(RECTO_ISA_AVX2)

using Value = std::int16_t;  // the instruction for bytes, vpmaddubsw, saturates
inline constexpr int kValueShift = 0;

RECTO_INLINE Bits dot(Bits activations, Bits weights, Bits sums) {
  return _mm256_add_epi32(sums, _mm256_madd_epi16(activations, weights));
}
RECTO_INLINE void narrow(Value* target, Bits values) {
  const __m256i low = values & Bits(0xFFFFU);
  _mm_storeu_si128(reinterpret_cast<__m128i*>(target),
                   _mm_packus_epi32(_mm256_castsi256_si128(low), _mm256_extracti128_si256(low, 1)));
}
#define RECTO_DOT_PAIRS
RECTO_INLINE Bits dot_pairs(Bits activations, Bits weights, Bits sums) {
  return dot(activations, weights, sums);
}

#elif defined(RECTO_ISA_NEON)

using Value = std::int8_t;
inline constexpr int kValueShift = -128;

RECTO_INLINE Bits dot(Bits activations, Bits weights, Bits sums) {
  return vreinterpretq_u32_s32(vdotq_s32(vreinterpretq_s32_u32(sums), vreinterpretq_s8_u32(weights),
                                         vreinterpretq_s8_u32(activations)));
}
RECTO_INLINE void narrow(Value* target, Bits values) {
  const uint16x4_t halves = vmovn_u32(values);
  const uint8x8_t bytes = vmovn_u16(vcombine_u16(halves, halves));
  __builtin_memcpy(target, &bytes, kLanes);
}

#else

using Value = std::int8_t;
inline constexpr int kValueShift = -128;

RECTO_INLINE Bits dot(Bits activations, Bits weights, Bits sums) {
  for (int shift = 0; shift < 32; shift += 8) {
    sums += static_cast<Value>(activations >> shift) * static_cast<Value>(weights >> shift);
  }
  return sums;
}
RECTO_INLINE void narrow(Value* target, Bits values) {
  __builtin_memcpy(target, &values, sizeof(Value));
}

#endif

inline constexpr int kValuesPerWord = 4 / sizeof(Value);

#ifdef RECTO_XSIMD_ARCH
RECTO_INLINE Bits load_bits(const int* source) {
  return Bits::load_unaligned(reinterpret_cast<const std::uint32_t*>(source));
}
RECTO_INLINE Vec to_float(Bits x) {
  using Signed = xsimd::batch<std::int32_t, RECTO_XSIMD_ARCH>;
  return xsimd::to_float(__builtin_bit_cast(Signed, x));
}
#else
RECTO_INLINE Bits load_bits(const int* source) {
  return *source;
}
RECTO_INLINE Vec to_float(Bits x) {
  return static_cast<float>(static_cast<std::int32_t>(x));
}
#endif

}  // namespace recto::RECTO_ISA

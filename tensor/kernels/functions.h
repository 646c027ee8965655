#pragma once

#include "recto/tensor/backend.h"
#include "recto/tensor/kernels/simd.h"

// Elementary functions on vectors; math.h states their accuracy. The coefficients are minimax fits
// over the ranges that the comments give.
namespace recto::RECTO_ISA {

// c0 + c1 x + c2 x^2 + ..., by Horner's rule.
template <class... Higher>
RECTO_INLINE Vec polynomial(Vec x, float c0, Higher... higher) {
  if constexpr (sizeof...(higher) == 0) {
    return Vec(c0);
  } else {
    return fma(polynomial(x, higher...), x, Vec(c0));
  }
}

// Adding this rounds a small number to an integer, which is then in the sum's low bits.
inline constexpr float kRounder = 0x1.8p23F;

// x 2^n, where rounded = n + kRounder.
RECTO_INLINE Vec times_power_of_two(Vec x, Vec rounded) {
  return from_bits(to_bits(x) + (to_bits(rounded) << 23));
}

// exp(x) = 2^n exp(r), where x = n log 2 + r and |r| <= log(2) / 2.
RECTO_INLINE Vec exp(Vec x) {
  x = select(x > Vec(88.7F), Vec(88.7F), x);
  const Vec rounded = fma(x, Vec(1.44269504F), Vec(kRounder));
  const Vec n = rounded - Vec(kRounder);
  const Vec r = fma(n, Vec(2.12194440e-4F), fma(n, Vec(-0.693359375F), x));  // log 2 in two parts
  const Vec exp_r = polynomial(r, 1.0F, 1.0F, 0.49999994F, 0.166665211F, 0.041668389F, 0.008368738F,
                               0.00138145674F);
  return select(x < Vec(-87.0F), Vec(0.0F), times_power_of_two(exp_r, rounded));
}

RECTO_INLINE Vec sigmoid(Vec x) {
  return divide(Vec(1.0F), Vec(1.0F) + exp(Vec(0.0F) - x));
}

// A ratio of polynomials on [-9, 9], beyond which tanh rounds to 1.
RECTO_INLINE Vec tanh(Vec x) {
  x = min(max(x, Vec(-9.0F)), Vec(9.0F));
  const Vec z = x * x;
  return divide(
      x * polynomial(z, 1.0F, 0.133839667F, 0.00349898054F, 2.06610039e-5F, 1.34194593e-8F),
      polynomial(z, 1.0F, 0.467172891F, 0.0258901473F, 3.29101284e-4F, 7.80458208e-7F));
}

// gelu(x) = relu(x) - |x| Q(|x|), where Q is the normal distribution's tail. The logarithm of Q is
// nearly a parabola, so a short polynomial fits it (on [0, 6]), and no division is needed.
RECTO_INLINE Vec gelu(Vec x) {
  const Vec size = min(abs(x), Vec(8.0F));
  const Vec log2_tail = polynomial(size, -1.0F, -1.1511277F, -0.459001839F, -0.0531052165F,
                                   0.00788567588F, -7.11012573e-4F, 2.65734652e-5F);
  const Vec rounded = log2_tail + Vec(kRounder);
  const Vec r = log2_tail - (rounded - Vec(kRounder));
  const Vec minus_exp2_r = polynomial(r, -1.0F, -0.693147004F, -0.240222424F, -0.0555073358F,
                                      -0.00967151672F, -0.0013264739F);
  return fma(size, times_power_of_two(minus_exp2_r, rounded), select(x < Vec(0.0F), Vec(0.0F), x));
}

RECTO_INLINE Vec activate(Activation activation, Vec x) {
  if (activation == Activation::kRelu) return select(x < Vec(0.0F), Vec(0.0F), x);
  return activation == Activation::kGelu ? gelu(x) : x;
}

}  // namespace recto::RECTO_ISA

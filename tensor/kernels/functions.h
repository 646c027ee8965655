#pragma once

#include "recto/tensor/backend.h"
#include "recto/tensor/kernels/simd.h"

// Elementary functions on vectors; math.h states their accuracy. The coefficients are minimax fits
// over the ranges that the comments give.
namespace recto::RECTO_ISA {

// y = c0 + c1 x + c2 x^2 + ..., by Horner's rule.
template <int kCount, class... Higher>
RECTO_INLINE void polynomials(const Vec (&x)[kCount], Vec (&y)[kCount], float c0,
                              Higher... higher) {
  if constexpr (sizeof...(higher) == 0) {
    RECTO_UNROLL for (Vec& value : y) value = Vec(c0);
  } else {
    polynomials(x, y, higher...);
    RECTO_UNROLL for (int i = 0; i < kCount; ++i) y[i] = fma(y[i], x[i], Vec(c0));
  }
}

template <class... Coefficients>
RECTO_INLINE Vec polynomial(Vec x, Coefficients... coefficients) {
  Vec y[1];
  polynomials({x}, y, coefficients...);
  return y[0];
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

RECTO_INLINE Vec relu(Vec x) {
  return select(x < Vec(0.0F), Vec(0.0F), x);
}

// gelu(x) = relu(x) - |x| Q(|x|), where Q is the normal distribution's tail. The logarithm of Q is
// nearly a parabola, so a short polynomial fits it (on [0, 6]), and no division is needed.
// Each vector is one long chain of dependent steps, so several take each step together.
template <int kCount>
RECTO_INLINE void gelu(Vec (&x)[kCount]) {
  Vec size[kCount], log2_tail[kCount], rounded[kCount], r[kCount], minus_exp2_r[kCount];
  RECTO_UNROLL for (int i = 0; i < kCount; ++i) size[i] = min(abs(x[i]), Vec(8.0F));
  polynomials(size, log2_tail, -1.0F, -1.1511277F, -0.459001839F, -0.0531052165F, 0.00788567588F,
              -7.11012573e-4F, 2.65734652e-5F);
  RECTO_UNROLL for (int i = 0; i < kCount; ++i) {
    rounded[i] = log2_tail[i] + Vec(kRounder);
    r[i] = log2_tail[i] - (rounded[i] - Vec(kRounder));
  }
  polynomials(r, minus_exp2_r, -1.0F, -0.693147004F, -0.240222424F, -0.0555073358F, -0.00967151672F,
              -0.0013264739F);
  RECTO_UNROLL for (int i = 0; i < kCount; ++i) {
    x[i] = fma(size[i], times_power_of_two(minus_exp2_r[i], rounded[i]), relu(x[i]));
  }
}

RECTO_INLINE Vec gelu(Vec x) {
  Vec one[] = {x};
  gelu(one);
  return one[0];
}

RECTO_INLINE Vec activate(Activation activation, Vec x) {
  if (activation == Activation::kRelu) return relu(x);
  return activation == Activation::kGelu ? gelu(x) : x;
}

}  // namespace recto::RECTO_ISA

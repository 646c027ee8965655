#include "recto/tensor/math.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numbers>

#include "recto/tensor/kernels/functions.h"

namespace recto::math {
namespace {

// No kernel needs log, sin or cos, so they are plain series in double precision.

// sin(x + quarter_turns pi/2)
float sine(float x, int quarter_turns) {
  if (!std::isfinite(x)) return std::numeric_limits<float>::quiet_NaN();
  constexpr double kHalfPi = std::numbers::pi / 2;
  constexpr double kRestOfHalfPi = 6.123233995736766e-17;
  const double turns = std::round(x / kHalfPi);
  const double r = std::fma(-turns, kRestOfHalfPi, std::fma(-turns, kHalfPi, x));
  const int quadrant = (static_cast<int>(std::fmod(turns, 4)) + quarter_turns) & 3;

  // The two Taylor series differ only in the power that they start from.
  const int first_power = quadrant % 2 == 0 ? 1 : 0;
  double sum = 1;
  for (int power = first_power + 12; power > first_power; power -= 2) {
    sum = 1 - sum * r * r / (power * (power - 1));
  }
  if (first_power == 1) sum *= r;
  return static_cast<float>(quadrant < 2 ? sum : -sum);
}

}  // namespace

float sin(float x) {
  return sine(x, 0);
}

float cos(float x) {
  return sine(x, 1);
}

float log(float x) {
  if (x == 0) return -std::numeric_limits<float>::infinity();
  if (x < 0) return std::numeric_limits<float>::quiet_NaN();
  if (!std::isfinite(x)) return x;

  int exponent = 0;
  double mantissa = std::frexp(x, &exponent);
  if (mantissa < std::numbers::sqrt2 / 2) {
    mantissa *= 2;
    --exponent;
  }
  // log m = 2 (s + s^3 / 3 + s^5 / 5 + ...)
  const double s = (mantissa - 1) / (mantissa + 1);
  double sum = 0;
  for (int power = 13; power > 0; power -= 2) sum = sum * s * s + 1.0 / power;
  return static_cast<float>(exponent * std::numbers::ln2 + 2 * s * sum);
}

float exp(float x) {
  return scalar::exp(x);
}

float tanh(float x) {
  return scalar::tanh(x);
}

float sigmoid(float x) {
  return scalar::sigmoid(x);
}

float gelu(float x) {
  return scalar::gelu(x);
}

std::vector<float> softmax(std::span<const float> logits) {
  const float greatest = std::ranges::max(logits);
  std::vector<float> values(logits.begin(), logits.end());
  float total = 0;
  for (float& value : values) total += value = exp(value - greatest);
  for (float& value : values) value /= total;
  return values;
}

}  // namespace recto::math

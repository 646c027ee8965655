#pragma once

#include <span>
#include <vector>

// Elementary functions that give the same bits on every system, which libm's do not. Anything that
// bears on a result uses these. (std::sqrt, std::fma and rounding are exact, and so are safe.)
namespace recto::math {

// Within 1 ULP. Zero below -87, and the value at 88.7 above that.
float exp(float x);
// Within 1 ULP. Minus infinity at zero.
float log(float x);
// Within 1 ULP for |x| up to a million.
float sin(float x);
float cos(float x);
// Within 6 ULP.
float tanh(float x);
// 1 / (1 + exp(-x)), within 3 ULP for x above -87.
float sigmoid(float x);
// x (1 + erf(x / sqrt 2)) / 2, within 3e-7 times the larger of 1 and x.
float gelu(float x);

// For a few values on the host. A network's own is its backend's.
std::vector<float> softmax(std::span<const float> logits);

}  // namespace recto::math

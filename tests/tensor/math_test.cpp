#include "recto/tensor/math.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>
#include <limits>

#include "support/test.h"

namespace recto {
namespace {

constexpr float kInfinity = std::numeric_limits<float>::infinity();

// The worst error(x) over floats of every size up to `most`, and of both signs down to `least`.
template <class Error>
double worst_over(float least, float most, Error error) {
  constexpr std::uint32_t kStep = 4099;
  double worst = 0;
  for (std::uint32_t bits = 1; bits < std::bit_cast<std::uint32_t>(kInfinity); bits += kStep) {
    for (const float x : {std::bit_cast<float>(bits), -std::bit_cast<float>(bits)}) {
      if (x < least || x > most) continue;
      const double found = error(x);
      worst = std::isnan(found) ? kInfinity : std::max(worst, found);
    }
  }
  return worst;
}

double worst_ulps(float (*ours)(float), double (*exact)(double), float least, float most) {
  return worst_over(least, most, [&](float x) {
    const auto size = static_cast<float>(std::abs(exact(x)));
    return std::abs(ours(x) - exact(x)) / (std::nextafter(size, kInfinity) - size);
  });
}

TEST_CASE("the elementary functions are as accurate as math.h says") {
  const auto sigmoid = [](double x) { return 1 / (1 + std::exp(-x)); };
  CHECK(worst_ulps(math::exp, std::exp, -87, 88.7F) <= 1);
  CHECK(worst_ulps(math::log, std::log, 0, kInfinity) <= 1);
  CHECK(worst_ulps(math::sin, std::sin, -1e6F, 1e6F) <= 1);
  CHECK(worst_ulps(math::cos, std::cos, -1e6F, 1e6F) <= 1);
  CHECK(worst_ulps(math::tanh, std::tanh, -kInfinity, kInfinity) <= 6);
  CHECK(worst_ulps(math::sigmoid, sigmoid, -87, kInfinity) <= 3);
  CHECK(worst_over(-kInfinity, kInfinity, [](float x) {
          const double exact = x / 2.0 * std::erfc(-x / std::sqrt(2.0));
          return std::abs(math::gelu(x) - exact) / std::max(x, 1.0F);
        }) <= 3e-7);
}

TEST_CASE("the elementary functions are right at their ends") {
  CHECK(math::exp(0) == 1);
  CHECK(math::exp(-100) == 0);
  CHECK(math::exp(-kInfinity) == 0);
  CHECK(math::exp(1000) == math::exp(88.7F));
  CHECK(math::log(1) == 0);
  CHECK(math::log(0) == -kInfinity);
  CHECK(std::isnan(math::log(-1)));
  CHECK(std::isnan(math::sin(kInfinity)));
  CHECK(math::sigmoid(-1000) < 1e-38F);
  CHECK(math::gelu(0) == 0);
}

}  // namespace
}  // namespace recto

#pragma once

#include <bit>
#include <cmath>
#include <cstdint>

// IEEE 754 binary16, in portable code: not every compiler that we support has _Float16.
namespace recto {

inline constexpr float kLargestHalf = 65504;

inline float from_half(std::uint16_t half) {
  const std::uint32_t magnitude = half & 0x7fffU;
  const std::uint32_t rebias = magnitude >= 0x7c00U ? 0x70000000U : 0x38000000U;
  const std::uint32_t normal = (magnitude << 13) + rebias;
  const auto subnormal = std::bit_cast<std::uint32_t>(static_cast<float>(half & 0x3ff) * 0x1p-24F);
  // A mask, not a branch, so that loops over this function are vectorised.
  const std::uint32_t is_subnormal = -static_cast<std::uint32_t>(magnitude < 0x400U);
  return std::bit_cast<float>((subnormal & is_subnormal) | (normal & ~is_subnormal) |
                              (half & 0x8000U) << 16);
}

// Rounds to nearest, ties to even. |value| is at most kLargestHalf.
inline std::uint16_t to_half(float value) {
  const float magnitude = std::abs(value);
  const auto bits = std::bit_cast<std::uint32_t>(magnitude);
  const std::uint32_t half = magnitude < 0x1p-14F
                                 ? static_cast<std::uint32_t>(std::lrint(magnitude * 0x1p24F))
                                 : (bits - 0x38000000U + 0xfffU + (bits >> 13 & 1U)) >> 13;
  return static_cast<std::uint16_t>(half | (std::signbit(value) ? 0x8000U : 0U));
}

}  // namespace recto

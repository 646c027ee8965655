#pragma once

#include <algorithm>
#include <cstdint>
#include <limits>
#include <span>
#include <vector>

#include "recto/io/decode.h"

namespace recto::codecs {

// Throws if the page is empty or beyond the limits in decode.h.
void check_page_size(std::int64_t width, std::int64_t height);

// The power of two by which both sides must be divided to meet options.max_pixels.
int reduction_for(int width, int height, const DecodeOptions& options);

// Scanners put 10, 12 or 14 bits of data in 16 and do not say so. Sixteen-bit samples are therefore
// taken to have the fewest bits, from 8 in steps of 2, that hold the largest one.
class DepthGuess {
 public:
  void add(std::uint16_t sample) {
    largest_ = std::max(largest_, sample);
    all_widened_ &= sample % 257 == 0;
  }
  bool is_settled() const { return largest_ >= 0x4000; }
  // The largest value of that many bits.
  std::uint32_t maximum() const;

 private:
  std::uint16_t largest_ = 0;
  // Whether every sample is a byte that was spread over all 16 bits, which leaves no doubt.
  bool all_widened_ = true;
};

// Takes a decoder's rows, top to bottom, and keeps only what the options ask for, so that a huge
// page is never in memory at its full size. Sample is uint8_t or uint16_t.
template <class Sample>
class PageBuilder {
 public:
  PageBuilder(std::int64_t width, std::int64_t height, int channels, const DecodeOptions& options);

  void add_row(const Sample* row);
  Image finish() &&;
  // For a file that states a depth below 16 bits, where a dark page is just dark.
  void trust_depth() { depth_.add(65535); }

 private:
  const Sample* without_colour(const Sample* row);
  void accumulate(const Sample* row);
  void emit_average();

  int width_;
  int height_;
  int source_channels_;
  int channels_;
  int reduction_;
  int rows_added_ = 0;
  DepthGuess depth_;
  std::vector<Sample> grey_row_;
  std::vector<std::uint32_t> column_sums_;
  std::vector<Sample> samples_;
};

// What the options ask for of an image that is already decoded.
Image page_from(const Image& image, const DecodeOptions& options);

// A sample between 0 and `maximum`, spread over the whole range of Sample.
template <class Sample>
Sample full_range(std::uint32_t value, std::uint32_t maximum) {
  return static_cast<Sample>((value * std::numeric_limits<Sample>::max() + maximum / 2) / maximum);
}

// One of red, green and blue from the opposite ink and black, with no colour profile.
template <class Sample>
Sample light_under_inks(Sample ink, Sample black) {
  constexpr std::uint32_t kFull = std::numeric_limits<Sample>::max();
  return static_cast<Sample>(((kFull - ink) * (kFull - black) + kFull / 2) / kFull);
}

}  // namespace recto::codecs

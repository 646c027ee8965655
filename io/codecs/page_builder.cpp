#include "recto/io/codecs/page_builder.h"

#include <algorithm>
#include <stdexcept>
#include <string>

#include "recto/io/codecs/codecs.h"
#include "recto/tensor/tensor.h"

namespace recto::codecs {
namespace {

template <int Channels, class Sample>
void keep_luma(const Sample* source, Sample* target, int width) {
  for (int x = 0; x < width; ++x, source += Channels, target += Channels - 2) {
    target[0] = static_cast<Sample>(luma(source[0], source[1], source[2]));
    if constexpr (Channels == 4) target[1] = source[3];
  }
}

std::vector<std::uint8_t> narrow(const std::vector<std::uint16_t>& samples, int channels,
                                 std::uint32_t white) {
  std::vector<std::uint8_t> levels(1 << 16, 255);
  for (std::uint32_t value = 0; value < white; ++value) {
    levels[value] = full_range<std::uint8_t>(value, white);
  }
  std::vector<std::uint8_t> pixels(samples.size());
  std::ranges::transform(samples, pixels.begin(),
                         [&](std::uint16_t value) { return levels[value]; });
  if (channels % 2 == 0) {
    // Alpha has as few bits as the colours, or all 16.
    std::uint32_t opaque = white;
    for (std::size_t i = channels - 1; i < pixels.size(); i += channels) {
      if (samples[i] > white) opaque = 65535;
    }
    for (std::size_t i = channels - 1; i < pixels.size(); i += channels) {
      pixels[i] = full_range<std::uint8_t>(samples[i], opaque);
    }
  }
  return pixels;
}

}  // namespace

void check_page_size(std::int64_t width, std::int64_t height) {
  if (width <= 0 || height <= 0) throw BadImage("the page has no pixels");
  if (std::max(width, height) > kSideLimit || width * height > kPixelLimit) {
    throw BadImage("the page is too large: " + std::to_string(width) + " x " +
                   std::to_string(height) + " pixels, and the limits are " +
                   std::to_string(kPixelLimit / 1'000'000) + " megapixels and " +
                   std::to_string(kSideLimit) + " pixels a side");
  }
}

int reduction_for(int width, int height, const DecodeOptions& options) {
  int reduction = 1;
  while (std::int64_t{divide_up(width, reduction)} * divide_up(height, reduction) >
         std::max<std::int64_t>(options.max_pixels, 1024)) {
    reduction *= 2;
  }
  return reduction;
}

std::uint32_t DepthGuess::maximum() const {
  std::uint32_t maximum = all_widened_ && largest_ > 0 ? 65535 : 255;
  while (maximum < largest_) maximum = maximum * 4 + 3;
  return maximum;
}

template <class Sample>
PageBuilder<Sample>::PageBuilder(std::int64_t width, std::int64_t height, int channels,
                                 const DecodeOptions& options)
    : width_(static_cast<int>(width)),
      height_(static_cast<int>(height)),
      source_channels_(channels),
      channels_(options.grey && channels >= 3 ? channels - 2 : channels) {
  check_page_size(width, height);
  reduction_ = reduction_for(width_, height_, options);
  if (channels_ != source_channels_) grey_row_.resize(width * channels_);
  if (reduction_ > 1) column_sums_.resize(width * channels_);
  samples_.reserve(static_cast<std::size_t>(divide_up(width_, reduction_)) *
                   divide_up(height_, reduction_) * channels_);
}

template <class Sample>
void PageBuilder<Sample>::add_row(const Sample* row) {
  if (rows_added_++ == height_) throw std::runtime_error("the page has more rows than it states");
  if constexpr (sizeof(Sample) > 1) {
    const int colours = source_channels_ >= 3 ? 3 : 1;
    for (int x = 0; x < width_ && !depth_.is_settled(); ++x) {
      for (int i = 0; i < colours; ++i) depth_.add(row[x * source_channels_ + i]);
    }
  }
  if (channels_ != source_channels_) row = without_colour(row);
  if (reduction_ == 1) {
    samples_.insert(samples_.end(), row, row + width_ * channels_);
    return;
  }
  accumulate(row);
  if (rows_added_ % reduction_ == 0 || rows_added_ == height_) emit_average();
}

template <class Sample>
const Sample* PageBuilder<Sample>::without_colour(const Sample* row) {
  (source_channels_ == 3 ? keep_luma<3, Sample> : keep_luma<4, Sample>)(row, grey_row_.data(),
                                                                        width_);
  return grey_row_.data();
}

template <class Sample>
void PageBuilder<Sample>::accumulate(const Sample* row) {
  const std::span sums(column_sums_);
  if (channels_ % 2 == 1) {
    for (std::size_t i = 0; i < sums.size(); ++i) sums[i] += row[i];
    return;
  }
  // Weighted by alpha, or the colour of unseen pixels would tint the others.
  constexpr std::uint32_t kOpaque = std::numeric_limits<Sample>::max();
  for (std::size_t alpha = channels_ - 1; alpha < sums.size(); alpha += channels_) {
    for (std::size_t i = alpha + 1 - channels_; i < alpha; ++i) {
      sums[i] += (std::uint32_t{row[i]} * row[alpha] + kOpaque / 2) / kOpaque;
    }
    sums[alpha] += row[alpha];
  }
}

template <class Sample>
void PageBuilder<Sample>::emit_average() {
  const std::uint64_t rows = (rows_added_ - 1) % reduction_ + 1;
  for (int left = 0; left < width_; left += reduction_) {
    const int columns = std::min(reduction_, width_ - left);
    const auto total = [&](int channel) {
      std::uint64_t sum = 0;
      for (int x = left; x < left + columns; ++x) sum += column_sums_[x * channels_ + channel];
      return sum;
    };
    for (int channel = 0; channel < channels_; ++channel) {
      const bool weighted = channels_ % 2 == 0 && channel < channels_ - 1;
      const std::uint64_t sum =
          total(channel) * (weighted ? std::numeric_limits<Sample>::max() : 1);
      const std::uint64_t weight = weighted ? total(channels_ - 1) : rows * columns;
      samples_.push_back(weight == 0 ? 0 : static_cast<Sample>((sum + weight / 2) / weight));
    }
  }
  std::ranges::fill(column_sums_, 0);
}

template <class Sample>
Image PageBuilder<Sample>::finish() && {
  if (rows_added_ != height_) throw std::runtime_error("the page has fewer rows than it states");
  Image image{divide_up(width_, reduction_), divide_up(height_, reduction_), channels_, {}};
  if constexpr (sizeof(Sample) == 1) {
    image.pixels = std::move(samples_);
  } else {
    image.pixels = narrow(samples_, channels_, depth_.maximum());
  }
  return image;
}

template class PageBuilder<std::uint8_t>;
template class PageBuilder<std::uint16_t>;

Image page_from(const Image& image, const DecodeOptions& options) {
  PageBuilder<std::uint8_t> page(image.width, image.height, image.channels, options);
  for (int y = 0; y < image.height; ++y) page.add_row(image.row(y));
  return std::move(page).finish();
}

}  // namespace recto::codecs

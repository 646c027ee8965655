#include "recto/models/layout/prepare.h"

#include <algorithm>
#include <cmath>

#include "recto/io/cloned.h"
#include "recto/io/light_ink.h"
#include "recto/io/resample.h"
#include "recto/models/layout/ink.h"
#include "recto/models/layout/otsu.h"

namespace recto {
namespace {

constexpr int kSmallestSide = 32;
constexpr int kLargestSide = 2048;
constexpr float kLeastDeviation = 0.001F;
constexpr double kLeastCrop = 0.25;
// Beyond this many times its shorter side, the ends of a photograph are cut off before it is
// scaled.
constexpr std::int64_t kLongestPhoto = 16;

// These apply to the fine ink map, which is twice the input's size.
constexpr int kSmearRadius = 6;
constexpr int kDensityCell = 16;
constexpr int kFaintestText = 10;

// How dark text of the page's usual density comes out.
constexpr int kTextDarkness = 100;
constexpr int kSmearDarkness = 150;

// The mean ink of the cells, each weighted by its ink, so that blank paper does not count.
// The rim is left out, since the edges of the leaf may lie there.
int text_density(const Image& ink) {
  constexpr int kRim = 3 * kDensityCell;
  std::int64_t sum = 0;
  std::int64_t squares = 0;
  for (int top = kRim; top + kDensityCell <= ink.height - kRim; top += kDensityCell) {
    for (int left = kRim; left + kDensityCell <= ink.width - kRim; left += kDensityCell) {
      std::int64_t cell = 0;
      for (int y = top; y < top + kDensityCell; ++y) {
        for (int x = left; x < left + kDensityCell; ++x) cell += ink.row(y)[x];
      }
      sum += cell;
      squares += cell * cell;
    }
  }
  const std::int64_t density = squares / std::max<std::int64_t>(sum, 1);
  return std::max(kFaintestText, static_cast<int>(density / (kDensityCell * kDensityCell)));
}

constexpr int kSmearLength = 2 * kSmearRadius + 2;

// The sum of each of `count` pixels and those that follow it in steps of `step`.
RECTO_CLONED void smear(const std::uint8_t* first, std::ptrdiff_t step, int count,
                        std::uint16_t* __restrict sums) {
  for (int x = 0; x < count; ++x) {
    std::uint16_t sum = 0;
    for (int i = 0; i < kSmearLength; ++i) sum += first[x + i * step];
    sums[x] = sum;
  }
}

// The grey of each sum that `count` pixels of ink can have.
std::vector<std::uint8_t> shades(int count, int darkness, int density) {
  std::vector<std::uint8_t> greys(count * 255 + 1);
  for (int sum = 0; sum < std::ssize(greys); ++sum) {
    greys[sum] = static_cast<std::uint8_t>(255 - std::min(255, sum * darkness / (count * density)));
  }
  return greys;
}

// Halves the fine ink map into the three channels. Each smear is a mean along a separator's
// direction, and of the two fine lines under a pixel the cleaner one is kept.
Image halve_into_channels(const Image& fine) {
  Image padded = Image::filled(fine.width + 2 * kSmearRadius, fine.height + 2 * kSmearRadius, 0);
  for (int y = 0; y < fine.height; ++y) {
    std::copy_n(fine.row(y), fine.width, padded.row(y + kSmearRadius) + kSmearRadius);
  }
  const int density = text_density(fine);
  const std::vector<std::uint8_t> text_shades = shades(4, kTextDarkness, density);
  const std::vector<std::uint8_t> smear_shades = shades(kSmearLength, kSmearDarkness, density);

  Image page = Image::filled(fine.width / 2, fine.height / 2, 0, 3);
  std::uint8_t* pixel = page.pixels.data();
  std::vector<std::uint16_t> down(fine.width);
  std::array across{down, down};
  for (int y = 0; y < fine.height; y += 2) {
    smear(padded.row(y) + kSmearRadius, padded.width, fine.width, down.data());
    for (int line = 0; line < 2; ++line) {
      smear(padded.row(y + kSmearRadius + line), 1, fine.width - 1, across[line].data());
    }
    const std::uint8_t* upper = fine.row(y);
    const std::uint8_t* lower = fine.row(y + 1);
    for (int x = 0; x < fine.width; x += 2) {
      *pixel++ = text_shades[upper[x] + upper[x + 1] + lower[x] + lower[x + 1]];
      *pixel++ = smear_shades[std::min(down[x], down[x + 1])];
      *pixel++ = smear_shades[std::min(across[0][x], across[1][x])];
    }
  }
  return page;
}

PreparedPage prepare_ink(Image grey, int width, int height) {
  const Image ink = find_page_ink(reduce_to_side(std::move(grey), kPageWorkingSide));
  const Box area = find_written_area(ink);
  const auto share = [](float part, float all) { return part / all; };
  return {halve_into_channels(resample(ink, area, 2 * width, 2 * height)),
          {share(area.left, ink.width), share(area.top, ink.height), share(area.right, ink.width),
           share(area.bottom, ink.height)}};
}

// The middle `width` x `height` of a box. A half goes to the even pixel, as Python rounds.
Box middle_of(const Box& box, int width, int height) {
  const auto margin = [](int spare) { return static_cast<int>(std::nearbyint(spare / 2.0)); };
  const int left = box.left + margin(box.width() - width);
  const int top = box.top + margin(box.height() - height);
  return {left, top, left + width, top + height};
}

// The size that timm scales an image to before it crops.
Extent scaled_size(const Box& image, const PagePreparation& preparation) {
  const Extent least{static_cast<int>(preparation.height / preparation.crop),
                     static_cast<int>(preparation.width / preparation.crop)};
  if (preparation.squashes) return least;
  if (least.height == least.width) {
    const auto scaled = [&](std::int64_t side) {
      return static_cast<int>(side * least.width / std::min(image.width(), image.height()));
    };
    return {scaled(image.height()), scaled(image.width())};
  }
  const double ratio = std::min(static_cast<double>(image.height()) / least.height,
                                static_cast<double>(image.width()) / least.width);
  return {static_cast<int>(std::nearbyint(image.height() / ratio)),
          static_cast<int>(std::nearbyint(image.width() / ratio))};
}

PreparedPage prepare_photo(const Image& rgb, const PagePreparation& preparation) {
  const auto bounded = [&](int side) {
    const std::int64_t longest = kLongestPhoto * std::min(rgb.width, rgb.height);
    return preparation.squashes ? side : static_cast<int>(std::min<std::int64_t>(side, longest));
  };
  const Box part = middle_of(rgb.box(), bounded(rgb.width), bounded(rgb.height));
  const Extent size = scaled_size(part, preparation);
  // The width first, as Pillow does, since each pass is rounded and clipped.
  const Image narrowed = resample(rgb, part, size.width, part.height());
  const Image scaled = resample(narrowed, narrowed.box(), size.width, size.height);
  const Box kept = middle_of(scaled.box(), preparation.width, preparation.height);
  const auto across = [&](float x) {
    return (part.left + x * part.width() / size.width) / rgb.width;
  };
  const auto down = [&](float y) {
    return (part.top + y * part.height() / size.height) / rgb.height;
  };
  return {crop(scaled, kept),
          {across(kept.left), down(kept.top), across(kept.right), down(kept.bottom)}};
}

std::vector<std::string> method_names() {
  return {"otsu", "ink", "colour", "photo"};
}

std::array<float, 3> for_each_channel(const Field& field, int least, int most) {
  std::array<float, 3> values{};
  std::ranges::transform(field.list(3, 3), values.begin(),
                         [&](const Field& value) { return value.real(least, most); });
  return values;
}

}  // namespace

PagePreparation PagePreparation::read(const Field& settings) {
  const Extent size = settings["size"].square_or_extent(kSmallestSide, kLargestSide);
  PagePreparation preparation{
      .method = static_cast<Method>(settings["method"].choice(method_names())),
      .width = size.width,
      .height = size.height,
      .mean = for_each_channel(settings["mean"], 0, 1),
      .deviation = for_each_channel(settings["std"], 0, 10)};
  if (std::ranges::min(preparation.deviation) < kLeastDeviation)
    settings["std"].must("be 0.001 or more");
  if (preparation.method == Method::kPhoto) {
    preparation.crop = settings["crop"].real(0, 1);
    if (preparation.crop < kLeastCrop) settings["crop"].must("be 0.25 or more");
    preparation.squashes = settings.flag("squash");
  }
  return preparation;
}

std::string PagePreparation::method_name() const {
  return method_names()[static_cast<int>(method)];
}

DecodeOptions PagePreparation::decode_options() const {
  if (method == Method::kPhoto) return {};  // timm scales from the full size
  // Halving may leave a quarter of this, which is still the working size.
  const std::int64_t side = std::max({kPageWorkingSide, width, height});
  return {.grey = method != Method::kColour, .max_pixels = 4 * side * side};
}

PreparedPage prepare_page(const Image& scan, const PagePreparation& preparation) {
  if (preparation.method == PagePreparation::Method::kPhoto)
    return prepare_photo(to_rgb(scan), preparation);
  if (preparation.method == PagePreparation::Method::kColour) {
    const Image rgb = has_light_ink(scan) ? to_rgb(alpha_as_ink(scan)) : to_rgb(scan);
    return {resample(rgb, scan.box(), preparation.width, preparation.height)};
  }
  Image grey = has_light_ink(scan) ? alpha_as_ink(scan) : to_grey(scan);
  if (preparation.method == PagePreparation::Method::kInk) {
    return prepare_ink(std::move(grey), preparation.width, preparation.height);
  }
  return {to_rgb(binarise(resample(grey, scan.box(), preparation.width, preparation.height)))};
}

Array normalise_page(const Image& rgb, const PagePreparation& preparation) {
  Array input{{rgb.height, rgb.width, 3}, std::vector<float>(rgb.pixels.size())};
  for (std::size_t channel = 0; channel < 3; ++channel) {
    std::array<float, 256> values{};
    for (int level = 0; level < 256; ++level) {
      values[level] = (static_cast<float>(level) / 255 - preparation.mean[channel]) /
                      preparation.deviation[channel];
    }
    for (std::size_t i = channel; i < rgb.pixels.size(); i += 3)
      input.values[i] = values[rgb.pixels[i]];
  }
  return input;
}

}  // namespace recto

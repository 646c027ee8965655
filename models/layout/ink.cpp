#include "recto/models/layout/ink.h"

#include <algorithm>
#include <cstdlib>
#include <numeric>
#include <span>
#include <utility>

#include "recto/io/cloned.h"
#include "recto/models/histogram.h"

namespace recto {
namespace {

// Marks up to twice this share of the scan's longer side across are strokes; wider ones are shade.
constexpr int kScanPerStrokeRadius = 80;
// Paper under this percentage of the page's usual brightness is not paper.
constexpr int kDarkestPaperPercent = 55;
constexpr int kMostGrain = 16;
constexpr int kFaintestEdge = 12;

Box middle(const Image& image) {
  const int x = image.width / 4;
  const int y = image.height / 4;
  return {x, y, image.width - x, image.height - y};
}

void invert(Image& image) {
  for (std::uint8_t& pixel : image.pixels) pixel = 255 - pixel;
}

// Dark ground with light strokes, as on microfilm.
bool is_negative(const Image& grey) {
  const Histogram levels(grey, middle(grey));
  const int ground = levels.percentile(50);
  return ground < 110 && levels.percentile(99) - ground > 30 + 2 * (ground - levels.percentile(1));
}

// Each value becomes the greatest of itself and the two that lie `distance` to either side.
RECTO_CLONED void spread(const std::uint8_t* source, std::uint8_t* target, std::size_t size,
                         std::size_t distance) {
  std::copy_n(source, size, target);
  for (std::size_t i = distance; i < size; ++i)
    target[i] = std::max(target[i], source[i - distance]);
  for (std::size_t i = distance; i < size; ++i) {
    target[i - distance] = std::max(target[i - distance], source[i]);
  }
}

// Each pixel becomes the brightest in the square around it. The reach doubles with every pass.
void dilate(Image& image, int radius) {
  Image across = image;
  for (int reach = 0; reach < radius;) {
    const int step = std::min(reach + 1, radius - reach);
    for (int y = 0; y < image.height; ++y) spread(image.row(y), across.row(y), image.width, step);
    spread(across.row(0), image.row(0), image.pixels.size(), step * image.row_size());
    reach += step;
  }
}

// The scan with its strokes painted over: a morphological closing.
Image without_strokes(Image grey) {
  const int radius = std::max(1, std::max(grey.width, grey.height) / kScanPerStrokeRadius);
  for (int pass = 0; pass < 2; ++pass) {
    dilate(grey, radius);
    invert(grey);
  }
  return grey;
}

// Dark areas that reach the scan's edge are its border or a shadow. The others are solid pictures,
// stamps and blots, which lie on paper.
void restore_paper_under_blots(Image& paper, int darkest, int usual) {
  std::vector<std::uint8_t> is_blot(paper.pixels.size());
  std::ranges::transform(paper.pixels, is_blot.begin(), [&](int level) { return level < darkest; });
  std::vector<std::pair<int, int>> pending;
  const auto reach = [&](int x, int y) {
    if (x < 0 || y < 0 || x >= paper.width || y >= paper.height) return;
    if (std::exchange(is_blot[y * paper.width + x], 0) != 0) pending.emplace_back(x, y);
  };
  for (int x = 0; x < paper.width; ++x) {
    reach(x, 0);
    reach(x, paper.height - 1);
  }
  for (int y = 0; y < paper.height; ++y) {
    reach(0, y);
    reach(paper.width - 1, y);
  }
  while (!pending.empty()) {
    const auto [x, y] = pending.back();
    pending.pop_back();
    reach(x, y - 1);
    reach(x, y + 1);
    reach(x - 1, y);
    reach(x + 1, y);
  }
  std::ranges::transform(paper.pixels, is_blot, paper.pixels.begin(),
                         [&](int level, int blot) { return blot != 0 ? usual : level; });
}

// Each pixel becomes the share of its paper's light that it takes away.
RECTO_CLONED void subtract_from_paper(const std::uint8_t* paper, int darkest,
                                      std::span<std::uint8_t> pixels) {
  for (std::uint8_t& pixel : pixels) {
    const int ground = *paper++;
    // 255 / ground in 8 fractional bits. The division is of floats, to be vectorised, and exact.
    const auto per_level =
        static_cast<int>(255.0F * 256 / static_cast<float>(std::max(ground, darkest)));
    pixel = static_cast<std::uint8_t>((ground - pixel) * per_level / 256);
  }
}

// How many entries from `first` hold no more than `spare` between them.
template <typename Iterator>
int count_within(Iterator first, Iterator last, std::int64_t spare) {
  const Iterator end = std::find_if(first, last, [&](int mass) { return (spare -= mass) < 0; });
  return static_cast<int>(end - first);
}

// The stretch of a profile that holds all but the outermost specks of its mass.
std::pair<int, int> written_span(const std::vector<int>& profile) {
  const int size = static_cast<int>(profile.size());
  const std::int64_t total = std::accumulate(profile.begin(), profile.end(), std::int64_t{0});
  if (total == 0) return {0, size};
  const int first = count_within(profile.begin(), profile.end(), total / 400);
  const int last = size - count_within(profile.rbegin(), profile.rend(), total / 400);
  const int margin = std::max(size / 32, (size / 2 - (last - first) + 1) / 2);
  const int shift =
      std::max(0, size / 2 - (std::min(size, last + margin) - std::max(0, first - margin)));
  return {std::max(0, first - margin - shift), std::min(size, last + margin + shift)};
}

}  // namespace

Image find_page_ink(Image grey) {
  if (is_negative(grey)) invert(grey);
  Image paper = without_strokes(grey);
  const int usual = std::max(2, Histogram(paper, middle(paper)).percentile(80));
  const int darkest = usual * kDarkestPaperPercent / 100;
  restore_paper_under_blots(paper, darkest, usual);

  Image ink = std::move(grey);
  subtract_from_paper(paper.pixels.data(), darkest, ink.pixels);

  // The closing rides on the peaks of the paper's grain, which leaves a haze of false ink.
  const int grain = std::min(kMostGrain, 2 * Histogram(ink, ink.box()).percentile(30));
  for (std::uint8_t& pixel : ink.pixels) pixel = std::max(0, pixel - grain);
  return ink;
}

Box find_written_area(const Image& ink) {
  // Writing changes along both axes. Rules and the edges of leaves change along only one.
  std::vector<int> columns(ink.width);
  std::vector<int> rows(ink.height);
  for (int y = 1; y + 1 < ink.height; ++y) {
    const std::uint8_t* above = ink.row(y - 1);
    const std::uint8_t* row = ink.row(y);
    const std::uint8_t* below = ink.row(y + 1);
    int row_sum = 0;
    for (int x = 1, end = ink.width - 1; x < end; ++x) {
      const int edge = std::min(std::abs(row[x + 1] - row[x - 1]), std::abs(below[x] - above[x]));
      const int writing = std::max(0, edge - kFaintestEdge);
      columns[x] += writing;
      row_sum += writing;
    }
    rows[y] = row_sum;
  }
  const auto [left, right] = written_span(columns);
  const auto [top, bottom] = written_span(rows);
  return {left, top, right, bottom};
}

}  // namespace recto

#include "recto/models/formula/skew.h"

#include <algorithm>
#include <cmath>
#include <vector>

namespace recto {
namespace {

constexpr double kSlopeStep = 0.01;
constexpr int kMostSteps = 27;
// The network is trained on less slope than this.
constexpr int kLeastSteps = 2;
// A level formula's edges are seldom this much better aligned at any other slope.
constexpr double kLeastGain = 1.2;
// In glyph heights. A shorter formula slopes by its scripts alone.
constexpr double kLeastWidth = 6;
// About this many columns are looked at in each glyph.
constexpr int kColumnsPerGlyph = 8;

// Where the ink ends between a pixel and the one below it.
Point edge_below(const Image& ink, int x, int y) {
  const int own = ink.row(y)[x];
  const int below = y + 1 < ink.height ? ink.row(y + 1)[x] : 0;
  return {1.0 * x, y + std::min(1.0, 1.0 * (own - kInkThreshold) / std::max(own - below, 1))};
}

// Along bars and serifs, and at the foot of each letter, since italics have few level edges.
std::vector<Point> lower_edges(const Image& ink, const std::vector<Blob>& blobs,
                               double glyph_height) {
  const int step = std::max(1, static_cast<int>(glyph_height / kColumnsPerGlyph));
  std::vector<Point> edges;
  for (int y = 0; y + 1 < ink.height; ++y) {
    const std::uint8_t* row = ink.row(y);
    const std::uint8_t* below = ink.row(y + 1);
    for (int x = 0; x < ink.width; x += step) {
      if (row[x] >= kInkThreshold && below[x] < kInkThreshold) {
        edges.push_back(edge_below(ink, x, y));
      }
    }
  }
  for (const auto& [box, area] : blobs) {
    if (2 * box.height() <= glyph_height) continue;
    const std::uint8_t* row = ink.row(box.bottom - 1);
    const auto foot = static_cast<int>(std::max_element(row + box.left, row + box.right) - row);
    edges.insert(edges.end(), kColumnsPerGlyph, edge_below(ink, foot, box.bottom - 1));
  }
  return edges;
}

// How many pairs of edges lie on one line of this slope.
double alignment(const std::vector<Point>& edges, const Image& ink, double slope, double bin) {
  const double rise = std::abs(slope) * ink.width;
  std::vector<double> counts(static_cast<std::size_t>((ink.height + 2 * rise) / bin) + 2);
  for (const Point& edge : edges) {
    counts[static_cast<std::size_t>((edge.y - slope * edge.x + rise) / bin)] += 1;
  }
  double pairs = 0;
  for (std::size_t i = 1; i < counts.size(); ++i) {
    pairs += (counts[i - 1] + counts[i]) * (counts[i - 1] + counts[i]);
  }
  return pairs;
}

}  // namespace

double find_skew(const Image& ink, const std::vector<Blob>& blobs, double glyph_height) {
  const std::vector<Point> edges = lower_edges(ink, blobs, glyph_height);
  if (edges.empty()) return 0;
  const auto [left, right] = std::ranges::minmax(edges, {}, &Point::x);
  if (right.x - left.x < kLeastWidth * glyph_height) return 0;

  const double bin = glyph_height / 20;
  double most = kLeastGain * alignment(edges, ink, 0, bin);
  int best = 0;
  for (int steps = -kMostSteps; steps <= kMostSteps; ++steps) {
    const double pairs = alignment(edges, ink, steps * kSlopeStep, bin);
    if (pairs <= most) continue;
    most = pairs;
    best = steps;
  }
  return std::abs(best) < kLeastSteps ? 0 : best * kSlopeStep;
}

Levelling::Levelling(const Box& image, double slope)
    : cosine_(1 / std::sqrt(1 + slope * slope)),
      sine_(slope * cosine_),
      middle_{image.width() / 2.0, image.height() / 2.0},
      new_middle_{std::ceil(cosine_ * middle_.x + std::abs(sine_) * middle_.y),
                  std::ceil(cosine_ * middle_.y + std::abs(sine_) * middle_.x)} {}

Point Levelling::apply(Point point) const {
  const double x = point.x - middle_.x;
  const double y = point.y - middle_.y;
  return {new_middle_.x + cosine_ * x + sine_ * y, new_middle_.y + cosine_ * y - sine_ * x};
}

Image Levelling::apply(const Image& ink) const {
  Image level =
      Image::filled(static_cast<int>(2 * new_middle_.x), static_cast<int>(2 * new_middle_.y), 0);
  const auto at = [&](int x, int y) {
    return x >= 0 && x < ink.width && y >= 0 && y < ink.height ? ink.row(y)[x] : 0;
  };
  for (int row = 0; row < level.height; ++row) {
    for (int column = 0; column < level.width; ++column) {
      const double dx = column + 0.5 - new_middle_.x;
      const double dy = row + 0.5 - new_middle_.y;
      const double x = middle_.x + cosine_ * dx - sine_ * dy - 0.5;
      const double y = middle_.y + cosine_ * dy + sine_ * dx - 0.5;
      const int left = static_cast<int>(std::floor(x));
      const int top = static_cast<int>(std::floor(y));
      const auto along = [&](int line) {
        return at(left, line) + (x - left) * (at(left + 1, line) - at(left, line));
      };
      level.row(row)[column] = static_cast<std::uint8_t>(
          std::lround(along(top) + (y - top) * (along(top + 1) - along(top))));
    }
  }
  return level;
}

}  // namespace recto

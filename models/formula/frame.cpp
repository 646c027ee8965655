#include "recto/models/formula/frame.h"

#include <algorithm>

#include "recto/io/resample.h"

namespace recto {
namespace {

constexpr int kLeastSide = 12;

bool is_inked(const Image& ink, const Box& box, int percent = 95) {
  std::int64_t count = 0;
  for (int y = box.top; y < box.bottom; ++y) {
    count += std::count_if(ink.row(y) + box.left, ink.row(y) + box.right,
                           [](int value) { return value >= kInkThreshold; });
  }
  return 100 * count >= percent * box.area();
}

// Moves each side inward past the lines of ink that run along it, and past a bar with a title in
// it. A line may lack a `corner`th of its length at either end.
Box peeled(const Image& ink, Box box, int corner) {
  const int left = box.left + box.width() / corner;
  const int right = box.right - box.width() / corner;
  const int top = box.top + box.height() / corner;
  const int bottom = box.bottom - box.height() / corner;
  const auto peel = [&](int side, int step, int end, auto line) {
    int inner = side;
    for (int at = side; at != end && is_inked(ink, line(at), 40); at += step) {
      if (is_inked(ink, line(at))) inner = at + step;
    }
    return inner;
  };
  const auto row = [&](int y) { return Box{left, y, right, y + 1}; };
  const auto column = [&](int x) { return Box{x, top, x + 1, bottom}; };
  return {peel(box.left, 1, box.right, column), peel(box.top, 1, box.bottom, row),
          peel(box.right - 1, -1, box.left - 1, column) + 1,
          peel(box.bottom - 1, -1, box.top - 1, row) + 1};
}

Box inset(const Box& box) {
  return {box.left + 1, box.top + 1, box.right - 1, box.bottom - 1};
}

// The inside of a rectangle, hollow or solid, that holds nearly all the ink.
std::optional<Box> inside_frame(const Image& ink, const std::vector<Blob>& blobs) {
  const Blob frame = std::ranges::max(blobs, {}, [](const Blob& blob) { return blob.box.area(); });
  const Box box = frame.box;
  std::int64_t outside = 0;
  for (const Blob& blob : blobs) {
    outside += enclosing(box, blob.box).area() > box.area() ? blob.area : 0;
  }
  if (std::min(box.width(), box.height()) < kLeastSide || 10 * outside > frame.area) return {};
  const Box inner = peeled(ink, box, 4);
  if (inner.left == box.left || inner.top == box.top || inner.right == box.right ||
      inner.bottom == box.bottom) {
    return {};
  }
  // What looked like ink is then the formula's ground, unless it has no holes and is a glyph.
  if (2 * frame.area >= box.area()) {
    return is_inked(ink, inset(box), 100) ? std::nullopt : std::optional(inset(box));
  }
  // An empty square is a symbol too.
  const bool is_square = blobs.size() == 1 && 2 * box.width() < 3 * box.height();
  return is_square || inset(inner).empty() ? std::nullopt : std::optional(inset(inner));
}

// The image without lines along its edges that stand well clear of the formula. In a tight crop a
// bar or a bracket also fills an edge, but lies close to the rest.
std::optional<Box> inside_edges(const Image& ink) {
  const Box inner = peeled(ink, ink.box(), 50);
  if (inner.empty() || inner.area() == ink.box().area()) return {};
  const std::vector<Blob> rest = find_blobs(crop(ink, inner));
  if (rest.size() < 2) return {};
  Box used = rest.front().box;
  for (const Blob& blob : rest) used = enclosing(used, blob.box);
  const double clear = 0.7 * typical_glyph_height(rest);
  const auto margin = [&](bool has_line, int gap) {
    return !has_line ? 0 : (gap >= clear ? 1 : -1);
  };
  const int left = margin(inner.left > 0, used.left);
  const int top = margin(inner.top > 0, used.top);
  const int right = margin(inner.right < ink.width, inner.width() - used.right);
  const int bottom = margin(inner.bottom < ink.height, inner.height() - used.bottom);
  // The bars of a determinant stand clear of its columns, but hug its rows.
  const bool fills_height = used.top < clear && inner.height() - used.bottom < clear;
  if (std::min({left, top, right, bottom}) < 0 || (left + right > 0 && fills_height)) return {};
  return Box{inner.left + left, inner.top + top, inner.right - right, inner.bottom - bottom};
}

}  // namespace

std::optional<Box> find_frame(const Image& ink, const std::vector<Blob>& blobs) {
  if (blobs.empty()) return {};
  const std::optional<Box> framed = inside_frame(ink, blobs);
  return framed ? framed : inside_edges(ink);
}

}  // namespace recto

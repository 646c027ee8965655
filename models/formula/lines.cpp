#include "recto/models/formula/lines.h"

#include <algorithm>
#include <iterator>
#include <span>

namespace recto {
namespace {

// More than the longest result can spell.
constexpr int kMostLetters = 1000;
// About three lines of a book.
constexpr int kLeastProseLetters = 160;

void absorb(TextLine& line, const TextLine& other) {
  line.box = enclosing(line.box, other.box);
  line.blobs.insert(line.blobs.end(), other.blobs.begin(), other.blobs.end());
}

// Numerators, denominators and limits lie over or under a bar or a large operator near them.
bool hangs_on(const TextLine& part, const TextLine& line, double glyph) {
  const int gap = std::max(part.box.top - line.box.bottom, line.box.top - part.box.bottom);
  if (gap > glyph) return false;
  if (part.box.height() < glyph / 2) return gap < glyph / 2;  // accents, or a bar itself
  return std::ranges::all_of(part.blobs, [&](const Box& blob) {
    return std::ranges::any_of(line.blobs, [&](const Box& holder) {
      const bool is_tall = holder.height() > kTallSymbol * glyph;
      if (!is_tall && holder.width() < 3 * holder.height()) return false;
      const double slack = is_tall ? 1.5 * glyph : 0.2 * glyph;
      return blob.left >= holder.left - slack && blob.right <= holder.right + slack;
    });
  });
}

bool touches_edge(const Box& box, const Image& ink) {
  return box.top == 0 || box.bottom == ink.height;
}

// A cut goes through nearly all of a line's letters. The edge of a tight crop meets only the
// tallest, and leaves the other lines no margin either.
bool is_sliver(const TextLine& line, std::span<const TextLine> others, const Image& ink,
               double glyph) {
  if (!touches_edge(line.box, ink) || line.box.height() > 1.3 * glyph) return false;
  std::int64_t whole = 0;
  std::int64_t cut = 0;
  for (const Box& blob : line.blobs) (touches_edge(blob, ink) ? cut : whole) += blob.area();
  const bool has_margins = std::ranges::any_of(others, [&](const TextLine& other) {
    return other.box.left > 1 && other.box.right < ink.width - 1 && !touches_edge(other.box, ink);
  });
  const int gap = std::min(std::abs(others.front().box.top - line.box.bottom),
                           std::abs(line.box.top - others.back().box.bottom));
  return cut > 6 * whole && gap > 0.4 * glyph && (has_margins || line.box.height() < 0.5 * glyph);
}

}  // namespace

std::vector<TextLine> find_lines(std::vector<Blob> blobs, double glyph_height) {
  std::ranges::stable_sort(blobs, {}, [](const Blob& blob) { return blob.box.top; });
  std::vector<TextLine> parts;
  for (const Blob& blob : blobs) {
    if (parts.empty() || blob.box.top > parts.back().box.bottom) parts.push_back({blob.box, {}});
    absorb(parts.back(), {blob.box, {blob.box}});
  }
  std::vector<TextLine> lines;
  for (TextLine& part : parts) {
    while (!lines.empty() && (hangs_on(part, lines.back(), glyph_height) ||
                              hangs_on(lines.back(), part, glyph_height))) {
      absorb(part, lines.back());
      lines.pop_back();
    }
    lines.push_back(std::move(part));
  }
  return lines;
}

bool is_prose(const std::vector<Blob>& blobs, double glyph_height) {
  int letters = 0;
  int bars = 0;
  for (const auto& [box, area] : blobs) {
    const bool is_bar = box.width() > std::max(3.5 * box.height(), 0.65 * glyph_height);
    bars += is_bar ? 1 : 0;
    letters += !is_bar && box.height() > 0.5 * glyph_height ? 1 : 0;
  }
  if (letters > kMostLetters) return true;
  if (letters < kLeastProseLetters || 30 * bars > letters) return false;
  // A matrix of numbers has no bars either, but far more room for each.
  double room = 0;
  for (const TextLine& line : find_lines(blobs, glyph_height)) {
    room += static_cast<double>(line.box.area());
  }
  return room < 3 * letters * glyph_height * glyph_height;
}

void remove_slivers(Image& ink, std::vector<Blob>& blobs) {
  std::vector<Blob> whole;
  std::ranges::copy_if(blobs, std::back_inserter(whole),
                       [&](const Blob& blob) { return !touches_edge(blob.box, ink); });
  if (whole.empty() || whole.size() == blobs.size()) return;
  const double glyph = typical_glyph_height(whole);
  const std::vector<TextLine> all = find_lines(blobs, glyph);

  std::span<const TextLine> lines = all;
  const auto erase = [&](const Box& rows) {
    const int top = std::max(rows.top - 1, 0);
    std::fill(ink.row(top), ink.row(std::min(rows.bottom, ink.height - 1)) + ink.width, 0);
    std::erase_if(blobs, [&](const Blob& blob) {
      return blob.box.top >= rows.top && blob.box.bottom <= rows.bottom;
    });
  };
  if (lines.size() > 1 && is_sliver(lines.front(), lines.subspan(1), ink, glyph)) {
    erase(lines.front().box);
    lines = lines.subspan(1);
  }
  if (lines.size() > 1 && is_sliver(lines.back(), lines.first(lines.size() - 1), ink, glyph)) {
    erase(lines.back().box);
  }
}

}  // namespace recto

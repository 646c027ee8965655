#include "recto/models/formula/blobs.h"

#include <algorithm>
#include <numeric>

namespace recto {
namespace {

// Blobs that are still growing, as a union-find forest.
class Forest {
 public:
  int add(Box box) {
    blobs_.push_back({box, box.width()});
    parents_.push_back(static_cast<int>(parents_.size()));
    return parents_.back();
  }

  void join(int first, int second) {
    const int kept = root(first);
    const int merged = root(second);
    if (kept == merged) return;
    parents_[merged] = kept;
    blobs_[kept] = {enclosing(blobs_[kept].box, blobs_[merged].box),
                    blobs_[kept].area + blobs_[merged].area};
    blobs_[merged].area = 0;
  }

  std::vector<Blob> finish() && {
    std::erase_if(blobs_, [](const Blob& blob) { return blob.area == 0; });
    return std::move(blobs_);
  }

 private:
  int root(int node) {
    while (parents_[node] != node) node = parents_[node] = parents_[parents_[node]];
    return node;
  }

  std::vector<Blob> blobs_;
  std::vector<int> parents_;
};

struct Run {
  int left;
  int right;
  int node;
};

// Leaves out what says little about the type's size: bars are wider, brackets and integrals are
// taller, and frames and roots are emptier.
bool has_letter_shape(const Blob& blob) {
  const std::int64_t width = blob.box.width();
  const std::int64_t height = blob.box.height();
  return width <= 3 * height && 2 * height <= 5 * width && 8 * blob.area >= width * height;
}

// Each of the sorted heights counts by its size, so that a crowd of dots does not decide.
int weighted_median(const std::vector<int>& heights) {
  std::int64_t left = std::accumulate(heights.begin(), heights.end(), std::int64_t{0}) / 2;
  for (const int height : heights) {
    left -= height;
    if (left <= 0) return height;
  }
  return 0;
}

}  // namespace

std::vector<Blob> find_blobs(const Image& ink) {
  Forest forest;
  std::vector<Run> above;
  std::vector<Run> current;
  for (int y = 0; y < ink.height; ++y) {
    const std::uint8_t* row = ink.row(y);
    auto first_touching = above.begin();
    for (int x = 0; x < ink.width; ++x) {
      if (row[x] < kInkThreshold) continue;
      const int left = x;
      while (x < ink.width && row[x] >= kInkThreshold) ++x;
      const int node = forest.add({left, y, x, y + 1});
      current.push_back({left, x, node});
      while (first_touching != above.end() && first_touching->right < left) ++first_touching;
      for (auto run = first_touching; run != above.end() && run->left <= x; ++run) {
        forest.join(run->node, node);
      }
    }
    above.swap(current);
    current.clear();
  }
  return std::move(forest).finish();
}

double typical_glyph_height(const std::vector<Blob>& blobs) {
  std::vector<int> heights;
  double longest_side = 0;
  for (const Blob& blob : blobs) {
    if (has_letter_shape(blob)) heights.push_back(blob.box.height());
    longest_side = std::max({longest_side, 1.0 * blob.box.width(), 1.0 * blob.box.height()});
  }
  std::ranges::sort(heights);
  // Dots and specks are far smaller than the letters, however many of them there are.
  const int large = heights.empty() ? 0 : heights[heights.size() - 1 - heights.size() / 50];
  std::erase_if(heights, [&](int height) { return 6 * height < large || height < 3; });
  // In a short formula, one integral or root would outweigh the letters.
  const int median = weighted_median(heights);
  std::erase_if(heights, [&](int height) { return 5 * height > 11 * median; });

  // A mean over the middle ranks: scripts lie below them, large operators above.
  const double total = std::accumulate(heights.begin(), heights.end(), 0.0);
  double below = 0;
  double sum = 0;
  for (const int height : heights) {
    sum += height *
           (std::clamp((below + height) / total, 0.2, 0.7) - std::clamp(below / total, 0.2, 0.7));
    below += height;
  }
  const double typical = sum / (0.7 - 0.2);

  // With no letters, as in "(i)" or "=", the tallest or the only blob has to serve.
  const int tallest =
      std::ranges::max(blobs, {}, [](const Blob& blob) { return blob.box.height(); }).box.height();
  const bool few_letters = heights.size() <= 2 && 3 * typical < tallest;
  if (!heights.empty() && !few_letters) return typical;
  return 0.7 * (8 * tallest < longest_side ? longest_side : tallest);
}

}  // namespace recto

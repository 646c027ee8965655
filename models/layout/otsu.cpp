#include "recto/models/layout/otsu.h"

#include <array>

namespace recto {

int otsu_threshold(const Image& grey) {
  std::array<double, 256> histogram{};
  double total_sum = 0;
  for (const std::uint8_t pixel : grey.pixels) {
    ++histogram[pixel];
    total_sum += pixel;
  }
  int best = -1;
  double best_variance = 0;
  double dark = 0;
  double dark_sum = 0;
  for (int level = 0; level < 255; ++level) {
    dark += histogram[level];
    dark_sum += histogram[level] * level;
    const double light = static_cast<double>(grey.pixels.size()) - dark;
    if (dark == 0 || light == 0) continue;
    const double gap = (total_sum - dark_sum) / light - dark_sum / dark;
    const double between_variance = dark * light * gap * gap;
    if (between_variance > best_variance) {
      best_variance = between_variance;
      best = level;
    }
  }
  return best;
}

Image binarise(Image grey) {
  const int threshold = otsu_threshold(grey);
  for (std::uint8_t& pixel : grey.pixels) pixel = pixel > threshold ? 255 : 0;
  return grey;
}

}  // namespace recto

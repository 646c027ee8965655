#include "recto/io/resample.h"

#include "support/test.h"

namespace recto {
namespace {

template <class Value>
Image drawn(int width, int height, int channels, Value value_at) {
  Image image = Image::filled(width, height, 0, channels);
  auto next = image.pixels.begin();
  for (int y = 0; y < height; ++y) {
    for (int x = 0; x < width; ++x) {
      for (int channel = 0; channel < channels; ++channel) *next++ = value_at(x, y, channel);
    }
  }
  return image;
}

// The sides lie around the 32 values that are scaled at a time.
TEST_CASE("resampling to a region's own size copies it") {
  const int width = GENERATE(1, 31, 32, 70);
  const int height = GENERATE(1, 32, 33);
  const int channels = GENERATE(1, 3, 4);
  const Image image = drawn(width + 3, height + 2, channels,
                            [](int x, int y, int c) { return (x * 7 + y * 31 + c * 83) % 256; });
  const Box region{3, 2, width + 3, height + 2};
  CHECK(resample(image, region, width, height).pixels == crop(image, region).pixels);
}

TEST_CASE("halving keeps a ramp straight in each channel") {
  const Image ramp = drawn(82, 78, 2, [](int x, int y, int c) { return 2 * (c == 0 ? x : y); });
  const Image halved = resample(ramp, ramp.box(), 41, 39);
  const Image expected =
      drawn(41, 39, 2, [](int x, int y, int c) { return 4 * (c == 0 ? x : y) + 1; });
  const Box clear_of_edges{2, 2, 39, 37};
  CHECK(crop(halved, clear_of_edges).pixels == crop(expected, clear_of_edges).pixels);
}

}  // namespace
}  // namespace recto

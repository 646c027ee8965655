#pragma once

#include <algorithm>
#include <optional>
#include <vector>

#include "recto/io/array.h"
#include "recto/io/image.h"

// Maps are [height, width, channels].
namespace recto::explain {

// One channel from `range.min` (0) to `range.max` (255), reduced to at most `most_pixels`. The
// range must hold every value, and is by default the channel's own.
Image channel_picture(const Array& map, int channel, int most_pixels,
                      std::optional<std::ranges::minmax_result<float>> range = {});

// The channels that vary most from place to place, the liveliest first.
std::vector<int> liveliest_channels(const Array& map, int count);

}  // namespace recto::explain

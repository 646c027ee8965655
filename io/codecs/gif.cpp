// GIF. Each frame is a page, as it looks when it is drawn over those before it. stb_image gives
// frames only all at once, and does not notice when one has too few pixels.

#include <algorithm>
#include <list>
#include <mutex>
#include <utility>

#include "recto/io/codecs/codecs.h"
#include "recto/io/codecs/geometry.h"
#include "recto/io/codecs/gif_lzw.h"
#include "recto/io/codecs/page_builder.h"
#include "recto/io/codecs/scanner.h"
#include "recto/io/resample.h"

namespace recto::codecs {
namespace {

constexpr int kExtension = 0x21;
constexpr int kImage = 0x2c;
constexpr int kTrailer = 0x3b;
constexpr int kGraphicControl = 0xf9;

// What becomes of a frame before the next is drawn.
constexpr int kDisposeByClearing = 2;
constexpr int kDisposeByRestoring = 3;

struct Palette {
  std::uint64_t offset = 0;
  std::size_t colours = 0;
};

struct Frame {
  Box box;
  Palette palette;
  std::uint64_t data = 0;  // an offset
  bool interlaced = false;
  int transparent = -1;  // an index
  int disposal = 0;
  int first_seen = 0;  // the earliest frame that bears on this one
};

Palette skip_palette(Scanner& scanner, int flags, const Palette& fallback) {
  if ((flags & 0x80) == 0) return fallback;
  const Palette palette{scanner.offset(), std::size_t{2} << (flags & 7)};
  scanner.skip(3 * palette.colours);
  return palette;
}

void skip_blocks(Scanner& scanner) {
  while (const int size = scanner.byte()) scanner.skip(size);
}

void read_extension(Scanner& scanner, Frame& next_frame) {
  if (scanner.byte() == kGraphicControl && scanner.peek() == 4) {
    scanner.byte();
    const int flags = scanner.byte();
    scanner.skip(2);
    const int index = scanner.byte();
    next_frame.transparent = (flags & 1) != 0 ? index : -1;
    next_frame.disposal = flags >> 2 & 7;
  }
  skip_blocks(scanner);
}

void read_descriptor(Scanner& scanner, const Palette& global_palette, Frame& frame) {
  frame.box.left = scanner.little_endian_16();
  frame.box.top = scanner.little_endian_16();
  frame.box.right = frame.box.left + scanner.little_endian_16();
  frame.box.bottom = frame.box.top + scanner.little_endian_16();
  const int flags = scanner.byte();
  frame.interlaced = (flags & 0x40) != 0;
  frame.palette = skip_palette(scanner, flags, global_palette);
  frame.data = scanner.offset();
}

// The frame's rows in the order in which they are stored.
std::vector<int> row_order(const Frame& frame) {
  using Passes = std::vector<std::pair<int, int>>;
  std::vector<int> rows;
  for (const auto& [first, step] :
       frame.interlaced ? Passes{{0, 8}, {4, 8}, {2, 4}, {1, 2}} : Passes{{0, 1}}) {
    for (int y = frame.box.top + first; y < frame.box.bottom; y += step) rows.push_back(y);
  }
  return rows;
}

// What is on the screen, in RGBA, after some number of frames.
class Canvas {
 public:
  explicit Canvas(int first_frame = 0) : frames_drawn_(first_frame) {}

  int frames_drawn() const { return frames_drawn_; }
  const Image& image() const { return image_; }

  // A frame may reach beyond the screen that the file states.
  void draw(const File& file, const Frame& frame, const Box& screen) {
    paste(replacement_, last_box_);
    grow(enclosing(enclosing(screen, image_.box()), frame.box));
    last_box_ = frame.box;
    replacement_ = frame.disposal == kDisposeByRestoring && !frame.box.empty()
                       ? crop(image_, frame.box)
                   : frame.disposal == kDisposeByClearing
                       ? Image::filled(frame.box.width(), frame.box.height(), 0, 4)
                       : Image{};
    if (!frame.box.empty()) paint(file, frame);
    ++frames_drawn_;
  }

 private:
  void paste(const Image& part, const Box& box) {
    for (int y = 0; y < part.height; ++y) {
      std::copy_n(part.row(y), part.row_size(), image_.row(box.top + y) + box.left * 4);
    }
  }

  void grow(const Box& box) {
    check_page_size(box.right, box.bottom);
    if (box.right == image_.width && box.bottom == image_.height) return;
    const Image before = std::exchange(image_, Image::filled(box.right, box.bottom, 0, 4));
    paste(before, before.box());
  }

  void paint(const File& file, const Frame& frame) {
    const std::string colours = file.read_at(frame.palette.offset, 3 * frame.palette.colours);
    GifLzw pixels(file, frame.data);
    for (const int y : row_order(frame)) {
      for (int x = frame.box.left; x < frame.box.right; ++x) {
        const int index = pixels.next();
        if (index == frame.transparent) continue;
        if (3 * index + 3 > std::ssize(colours)) throw damaged("GIF", "a pixel has no colour");
        *std::copy_n(&colours[3 * index], 3, image_.row(y) + x * 4) = 255;
      }
    }
    pixels.check_end();
  }

  Image image_;
  int frames_drawn_;
  Box last_box_;
  Image replacement_;  // for what is in that box, if it does not stay
};

class Gif : public Document {
 public:
  explicit Gif(File file) : file_(std::move(file)) {
    Scanner scanner("GIF", file_, 6);
    screen_.right = scanner.little_endian_16();
    screen_.bottom = scanner.little_endian_16();
    const int flags = scanner.byte();
    scanner.skip(1);
    if (const int aspect = scanner.byte()) geometry_ = {1, 64, aspect + 15.0};
    const Palette palette = skip_palette(scanner, flags, {});
    try {
      find_frames(scanner, palette);
    } catch (const BadImage&) {
      if (frames_.empty()) throw;
      // Where the fault is in the last frame, that page's own error is enough.
      has_lost_frames_ = is_sound(frames_.back());
    }
    if (frames_.empty()) throw std::runtime_error("the GIF has no image");
  }

  int page_count() const override {
    return static_cast<int>(frames_.size()) + (has_lost_frames_ ? 1 : 0);
  }

  Image read(int index, const DecodeOptions& options) const override {
    if (index == std::ssize(frames_)) throw later_pages_lost("GIF");
    Canvas canvas = take_canvas(index);
    while (canvas.frames_drawn() <= index) {
      canvas.draw(file_, frames_.at(canvas.frames_drawn()), screen_);
    }
    Image page = page_from(canvas.image(), options);
    if (index + 1 < std::ssize(frames_)) {
      const std::lock_guard lock(mutex_);
      canvases_.push_back(std::move(canvas));
    }
    return as_displayed(std::move(page), geometry_, options);
  }

 private:
  void find_frames(Scanner& scanner, const Palette& palette) {
    Box extent = screen_;
    // Some writers leave out the trailer, and some put a zero between blocks.
    for (Frame frame;;) {
      if (scanner.peek() == Scanner::kEnd && !frames_.empty() && frame.data != 0) return;
      while (scanner.peek() == 0) scanner.byte();
      const int kind = scanner.byte();
      if (kind == kTrailer) return;
      if (frame.data != 0) frame = {};
      if (kind == kExtension) {
        read_extension(scanner, frame);
      } else if (kind == kImage) {
        read_descriptor(scanner, palette, frame);
        extent = enclosing(extent, frame.box);
        const bool hides_all = frame.box.area() == extent.area() && frame.transparent < 0 &&
                               frame.disposal != kDisposeByRestoring;
        frame.first_seen = hides_all || frames_.empty() ? static_cast<int>(frames_.size())
                                                        : frames_.back().first_seen;
        frames_.push_back(frame);
        scanner.skip(1);
        skip_blocks(scanner);
      } else {
        throw damaged("GIF", "it has a block of no known kind");
      }
    }
  }

  bool is_sound(const Frame& frame) const {
    try {
      Canvas().draw(file_, frame, {});
      return true;
    } catch (const BadImage&) {
      return false;
    }
  }

  // The canvas that is nearest to this frame and not past it, so that no page starts from the first
  // frame again. There are never more of them than threads.
  Canvas take_canvas(int index) const {
    const std::lock_guard lock(mutex_);
    const int first = frames_.at(index).first_seen;
    if (canvases_.empty()) return Canvas(first);
    const auto nearest = std::ranges::max_element(canvases_, {}, [&](const Canvas& canvas) {
      return canvas.frames_drawn() <= index ? canvas.frames_drawn() : -1;
    });
    const bool is_of_use = first < nearest->frames_drawn() && nearest->frames_drawn() <= index;
    Canvas canvas = is_of_use ? std::move(*nearest) : Canvas(first);
    canvases_.erase(nearest);
    return canvas;
  }

  File file_;
  Box screen_;
  Geometry geometry_;
  std::vector<Frame> frames_;
  bool has_lost_frames_ = false;
  mutable std::mutex mutex_;
  mutable std::list<Canvas> canvases_;
};

}  // namespace

std::unique_ptr<Document> open_gif(File file) {
  return std::make_unique<Gif>(std::move(file));
}

}  // namespace recto::codecs

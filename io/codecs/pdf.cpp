// PDF, through Poppler's programs.

#include <algorithm>
#include <map>
#include <mutex>

#include "recto/io/codecs/codecs.h"
#include "recto/io/codecs/page_builder.h"
#include "recto/io/codecs/pdf_pages.h"
#include "recto/io/codecs/poppler.h"
#include "recto/io/codecs/read_ahead.h"
#include "recto/io/machine_error.h"

namespace recto::codecs {
namespace {

constexpr double kDotsPerInch = 300;
constexpr double kPointsPerInch = 72;

// Poppler's time to open a book grows with its pages, so it must not do that for each of them. With
// this many runs, a book still keeps many threads busy.
constexpr int kRunsInBook = 64;
constexpr double kMostBytesInRun = 128e6;

// A unit under which a page is large enough to read, whichever it really has.
double ample_unit(const Poppler::Size& size) {
  constexpr double kLeastPoints = 200;
  const double side = std::max(size.width, size.height);
  double unit = 1;
  while (side > 0 && side * unit < kLeastPoints && unit < 1e5) unit *= 2;
  return unit;
}

class Pdf : public Document {
 public:
  explicit Pdf(File file) : file_(std::move(file)), pages_(find_pdf_pages(file_)), poppler_(file_) {
    if (pages_.size() == poppler_.page_sizes().size()) return;
    pages_.clear();
    for (const Poppler::Size& size : poppler_.page_sizes())
      pages_.push_back({ample_unit(size), false, {}});
  }

  int page_count() const override { return static_cast<int>(pages_.size()); }

  Image read(int index, const DecodeOptions& options) const override {
    const Plan plan = plan_for(index, options);
    if (plan.resolution == 0) throw std::runtime_error("the page's size is impossible");
    Image image = reader_for(options).read(index);
    // With too little memory for the page, pdftoppm succeeds and gives one pixel.
    if (image.width == 1 && image.height == 1 && plan.pixels > 4) {
      throw MachineError("Poppler's pdftoppm has not enough memory");
    }
    if (pages_[index].has_lost_contents && std::ranges::min(image.pixels) == 255) {
      throw damaged("PDF", "the page's contents are lost");
    }
    for (const EmbeddedStream& part : pages_[index].streams) check_embedded(file_, part);
    return image;
  }

 private:
  struct Plan {
    double resolution = 0;  // as Poppler, which knows no unit but the point, must be told it
    double pixels = 0;
  };

  Plan plan_for(int index, const DecodeOptions& options) const {
    const auto [width, height] = poppler_.page_sizes().at(index);
    if (!(width > 0 && width < 1e6 && height > 0 && height < 1e6)) return {};
    double resolution = kDotsPerInch * pages_[index].unit;
    const auto dots = [&](double length) { return length * resolution / kPointsPerInch + 1; };
    while (dots(std::max(width, height)) > kSideLimit) resolution /= 2;
    resolution /= reduction_for(static_cast<int>(dots(width)), static_cast<int>(dots(height)),
                                {options.grey, std::min(options.max_pixels, kPixelLimit)});
    return {resolution, dots(width) * dots(height)};
  }

  // One process draws at one resolution.
  int longest_run(int first, const DecodeOptions& options) const {
    const double resolution = plan_for(first, options).resolution;
    const int end = std::min(page_count(), first + page_count() / kRunsInBook);
    int next = first;
    for (double bytes = 0; next < end && bytes < kMostBytesInRun; ++next) {
      const Plan plan = plan_for(next, options);
      if (plan.resolution != resolution || resolution == 0) break;
      bytes += plan.pixels * (options.grey ? 1 : 3);
    }
    return next - first;
  }

  ReadAhead& reader_for(const DecodeOptions& options) const {
    const auto draw = [this, options](int first, int count) {
      return poppler_.draw(first, count, plan_for(first, options).resolution, options.grey);
    };
    const auto longest = [this, options](int first) { return longest_run(first, options); };
    const std::lock_guard lock(mutex_);
    return readers_.try_emplace({options.grey, options.max_pixels}, page_count(), draw, longest)
        .first->second;
  }

  File file_;
  std::vector<PdfPage> pages_;
  Poppler poppler_;
  mutable std::mutex mutex_;
  mutable std::map<std::pair<bool, std::int64_t>, ReadAhead> readers_;
};

}  // namespace

std::unique_ptr<Document> open_pdf(File file) {
  return std::make_unique<Pdf>(std::move(file));
}

}  // namespace recto::codecs

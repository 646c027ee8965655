#include "recto/api/input.h"

#include <stdexcept>

#include "recto/io/codecs/page_builder.h"

namespace recto {
namespace {

// Pixels take the way of a decoder's rows, so that they give the same result as a file of them.
class PixelDocument : public Document {
 public:
  explicit PixelDocument(const Pixels& pixels) : pixels_(pixels) {
    if (pixels.channels < 1 || pixels.channels > 4) {
      throw std::invalid_argument("an image has 1 to 4 channels");
    }
    codecs::check_page_size(pixels.width, pixels.height);
    if (pixels.values.size() != row_size() * pixels.height) {
      throw std::invalid_argument("the number of values is not width x height x channels");
    }
  }

  Image read(int /*index*/, const DecodeOptions& options) const override {
    codecs::PageBuilder<std::uint8_t> page(pixels_.width, pixels_.height, pixels_.channels,
                                           options);
    for (int y = 0; y < pixels_.height; ++y) page.add_row(&pixels_.values[y * row_size()]);
    return std::move(page).finish();
  }

 private:
  std::size_t row_size() const {
    return static_cast<std::size_t>(pixels_.width) * pixels_.channels;
  }

  Pixels pixels_;
};

std::unique_ptr<Document> open_in_memory(const Input& input) {
  if (const auto* pixels = std::get_if<Pixels>(&input)) {
    return std::make_unique<PixelDocument>(*pixels);
  }
  File file = File::in_memory();
  file.write(std::get<Encoded>(input).bytes);
  return open_document(std::move(file));
}

class InputPages {
 public:
  explicit InputPages(std::span<const Input> inputs) : inputs_(inputs) {}

  std::optional<Page> operator()() {
    for (;;) {
      if (std::optional<Page> page = pager_.next()) return page;
      if (const std::optional<InputFile> file = files_.next()) {
        pager_.begin(*file, begun_ - 1);
      } else if (begun_ == inputs_.size()) {
        return std::nullopt;
      } else {
        begin(inputs_[begun_++]);
      }
    }
  }

 private:
  void begin(const Input& input) {
    if (const auto* path = std::get_if<std::filesystem::path>(&input)) {
      files_ = InputFiles(std::vector{path->string()});
    } else {
      pager_.begin({}, begun_ - 1, [&] { return open_in_memory(input); });
    }
  }

  Pager pager_;
  std::span<const Input> inputs_;
  std::size_t begun_ = 0;
  InputFiles files_{std::vector<std::string>()};  // the rest of the last input that was a path
};

}  // namespace

PageSource pages_of(std::span<const Input> inputs) {
  return {InputPages(inputs), [inputs] { return inputs.size(); }};
}

}  // namespace recto

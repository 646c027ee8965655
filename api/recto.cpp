#include "recto/api/recto.h"

#include <stdexcept>

namespace recto {
namespace {

enum class LaterPages { kRefuse, kIgnore };

// What `compute` makes of an input's first page, on all the runner's threads.
template <class Compute>
auto on_first_page(const Runner& runner, const Input& input, LaterPages later,
                   const DecodeOptions& decoding, const Compute& compute) {
  const auto run = [&] {
    const PageSource pages = pages_of(std::span(&input, 1));
    const std::optional<Page> page = pages.next();
    if (!page) throw std::runtime_error("no images were found");
    if (later == LaterPages::kRefuse && pages.next()) {
      throw std::runtime_error("there are several pages: read it as a list of inputs");
    }
    Context context(runner.backend(), runner.options().threads);
    return compute(context, page->read(decoding));
  };
  const auto* path = std::get_if<std::filesystem::path>(&input);
  return path == nullptr ? run() : about_file(*path, run);
}

template <class Result, class Compute>
void on_each_page(const Runner& runner, std::span<const Input> inputs,
                  const DecodeOptions& decoding, const Compute& compute,
                  const Receiver<Result>& receive) {
  const auto read = [&](Context& context, const Page& page, const Image& image) -> Delivery {
    Outcome<Result> outcome{page.file_index, page.path, page.number, {}, compute(context, image)};
    return [&receive, outcome = std::move(outcome)] { receive(outcome); };
  };
  const auto fail = [&](const Page& page, const std::string& cause) {
    receive({page.file_index, page.path, page.number, cause, {}});
  };
  runner.run(pages_of(inputs), {decoding, read, fail});
}

auto reading(const FormulaReader& reader, const FormulaOptions& options) {
  options.check();  // once, and not as each page's failure
  return [&](Context& context, const Image& image) { return reader.read(context, image, options); };
}

auto classifying(const LayoutClassifier& classifier, bool raw) {
  return [&classifier, raw](Context& context, const Image& page) {
    return classifier.classify(context, page, raw);
  };
}

}  // namespace

FormulaModel::FormulaModel(const std::filesystem::path& file, const ComputeOptions& options)
    : runner_(file, "formula", options), reader_(runner_.load<FormulaReader>()) {}

FormulaResult FormulaModel::read(const Input& image, const FormulaOptions& options) const {
  return on_first_page(runner_, image, LaterPages::kRefuse,
                       FormulaReader::decode_options(options.raw), reading(reader_, options));
}

void FormulaModel::read_each(std::span<const Input> images, const Receiver<FormulaResult>& receive,
                             const FormulaOptions& options) const {
  on_each_page(runner_, images, FormulaReader::decode_options(options.raw),
               reading(reader_, options), receive);
}

Trace FormulaModel::trace(const Input& image, bool raw, int steps) const {
  const HvtTrace trace =
      on_first_page(runner_, image, LaterPages::kIgnore, FormulaReader::decode_options(raw),
                    [&](Context& context, const Image& page) {
                      return reader_.trace(context, page, raw, steps);
                    });
  return {{{"backbone", trace.backbone},
           {"encoded", trace.encoded},
           {"logits", trace.logits},
           {"attention", trace.attention}},
          trace.tokens};
}

LayoutModel::LayoutModel(const std::filesystem::path& file, const ComputeOptions& options)
    : runner_(file, "layout", options), classifier_(runner_.load<LayoutClassifier>()) {}

LayoutResult LayoutModel::read(const Input& page, bool raw) const {
  return on_first_page(runner_, page, LaterPages::kRefuse, classifier_.decode_options(raw),
                       classifying(classifier_, raw));
}

void LayoutModel::read_each(std::span<const Input> pages, const Receiver<LayoutResult>& receive,
                            bool raw) const {
  on_each_page(runner_, pages, classifier_.decode_options(raw), classifying(classifier_, raw),
               receive);
}

Trace LayoutModel::trace(const Input& page, bool raw) const {
  return on_first_page(runner_, page, LaterPages::kIgnore, classifier_.decode_options(raw),
                       [&](Context& context, const Image& image) {
                         return Trace{classifier_.trace(context, image, raw), {}};
                       });
}

}  // namespace recto

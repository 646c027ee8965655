#pragma once

#include <memory>
#include <string>
#include <vector>

#include "recto/models/reader.h"

namespace recto {

struct LayoutOptions {
  LayoutOptions(bool is_raw = false) : raw(is_raw) {}

  // The image goes to the network at its own size and in its own colours, only normalised.
  bool raw;

  void check() const {}
};

struct LayoutResult {
  std::string label;
  float confidence = 0;              // the probability of `label`
  std::vector<float> probabilities;  // in the order of labels()
};

// The Reader of layouts: pages in, classes out.
class LayoutClassifier {
 public:
  using Options = LayoutOptions;
  using Result = LayoutResult;
  static constexpr std::string_view kTask = "layout";

  LayoutClassifier(const Backend& backend, const ModelFile& file);
  LayoutClassifier(const LayoutClassifier&) = delete;
  LayoutClassifier& operator=(const LayoutClassifier&) = delete;
  ~LayoutClassifier();

  const std::vector<std::string>& labels() const;

  DecodeOptions decode_options(const Options& options = {}) const;
  std::vector<Result> read(Context& context, std::span<const Image> pages,
                           const Options& options = {}) const;
  Object describe(const Result& result) const;
  // "input" [H, W, 3], "features" [C] and "logits" [classes] of one pass over the page as given.
  Trace trace(Context& context, const Image& page, const Options& options = {},
              int steps = 0) const;

 private:
  struct Impl;
  std::unique_ptr<const Impl> impl_;
};

}  // namespace recto

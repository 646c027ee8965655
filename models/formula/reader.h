#pragma once

#include <memory>
#include <string>
#include <vector>

#include "recto/models/reader.h"

namespace recto {

inline constexpr int kMostReadings = 3;

struct FormulaOptions {
  int beam = 5;
  int max_tokens = 1024;
  // The image goes to the network as it is, only made grey.
  bool raw = false;
  // While the result is in doubt, the image is read again at another size, up to this many in all.
  int readings = kMostReadings;

  // Throws std::invalid_argument on a value that is out of range.
  void check() const;
};

struct FormulaResult {
  std::string latex;                // as a person would type it; empty if the image has no ink
  std::vector<std::string> tokens;  // in IM2LATEX-100K's normalised form
  float confidence = 0;             // the chance that `latex` has the image's symbols and structure
  std::string number{};             // the equation number without its parentheses, or empty
  // For each of `tokens`, the network's own chance that it is right. Not calibrated.
  std::vector<float> token_confidences{};
};

// The Reader of formulas: images in, LaTeX out.
class FormulaReader {
 public:
  using Options = FormulaOptions;
  using Result = FormulaResult;
  static constexpr std::string_view kTask = "formula";

  FormulaReader(const Backend& backend, const ModelFile& file);
  FormulaReader(const FormulaReader&) = delete;
  FormulaReader& operator=(const FormulaReader&) = delete;
  ~FormulaReader();

  // Colour is needed: ink and ground may differ in hue alone.
  DecodeOptions decode_options(const Options& /*options*/ = {}) const { return {}; }
  // To whoever watches, it shows "result" and "result rows" in each pass that wrote a result or a
  // piece of one: the tokens, and where their hypothesis stood in the beam.
  std::vector<Result> read(Context& context, std::span<const Image> images,
                           const Options& options = {}) const;
  Object describe(const Result& result) const;
  // See Hvt::trace().
  Trace trace(Context& context, const Image& image, const Options& options = {},
              int steps = 0) const;

 private:
  struct Impl;
  std::unique_ptr<const Impl> impl_;
};

}  // namespace recto

#pragma once

#include <memory>
#include <string>
#include <vector>

#include "recto/io/decode.h"
#include "recto/io/image.h"
#include "recto/io/model_file.h"
#include "recto/models/formula/hvt.h"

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

// Formula image in, LaTeX out. Immutable: workers share one, each with a Context of its own.
class FormulaReader {
 public:
  // The backend must outlive the reader.
  FormulaReader(const Backend& backend, const ModelFile& file);
  FormulaReader(const FormulaReader&) = delete;
  FormulaReader& operator=(const FormulaReader&) = delete;
  ~FormulaReader();

  // Colour is needed: ink and ground may differ in hue alone.
  static DecodeOptions decode_options(bool /*raw*/ = false) { return {}; }

  FormulaResult read(Context& context, const Image& image,
                     const FormulaOptions& options = {}) const;

  // A greedy run of `steps` steps, or up to the end token if that is zero.
  HvtTrace trace(Context& context, const Image& image, bool raw = false, int steps = 0) const;

 private:
  struct Model;
  std::unique_ptr<const Model> model_;
};

}  // namespace recto

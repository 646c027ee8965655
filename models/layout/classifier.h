#pragma once

#include <memory>
#include <string>
#include <vector>

#include "recto/io/array.h"
#include "recto/io/decode.h"
#include "recto/io/image.h"
#include "recto/io/model_file.h"

namespace recto {

class Backend;
class Context;

struct LayoutResult {
  std::string label;
  float confidence = 0;              // the probability of `label`
  std::vector<float> probabilities;  // in the order of labels()
};

// Page in, layout class out. Immutable: workers share one, each with a Context of its own.
//
// With `raw`, the image goes to the network at its own size and in its own colours, normalised by
// the model's mean and deviation and nothing else.
class LayoutClassifier {
 public:
  // The backend must outlive the classifier.
  LayoutClassifier(const Backend& backend, const ModelFile& file);
  LayoutClassifier(const LayoutClassifier&) = delete;
  LayoutClassifier& operator=(const LayoutClassifier&) = delete;
  ~LayoutClassifier();

  const std::vector<std::string>& labels() const;

  // The least that a decoder must hand over for this model.
  DecodeOptions decode_options(bool raw = false) const;

  LayoutResult classify(Context& context, const Image& page, bool raw = false) const;

  // "input" [H, W, 3], "features" [C] and "logits" [classes] of one pass over the page as given.
  NamedArrays trace(Context& context, const Image& page, bool raw = false) const;

 private:
  struct Model;
  std::unique_ptr<const Model> model_;
};

}  // namespace recto

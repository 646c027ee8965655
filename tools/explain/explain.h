#pragma once

#include <string>

#include "recto/models/formula/reader.h"
#include "recto/models/layout/classifier.h"

// Each function runs a model on an image, and gives one self-contained HTML page about that run.
namespace recto::explain {

// A page lists every hypothesis at every step.
inline constexpr int kWidestBeam = 10;

struct Subject {
  const std::string& name;  // any bytes
  const Image& image;
  const ModelFile& file;  // the one that the model was made from
};

// Throws if the image has no ink.
std::string formula_page(const Subject& subject, const FormulaReader& reader, Context& context,
                         const FormulaOptions& options);

std::string layout_page(const Subject& subject, const LayoutClassifier& classifier,
                        Context& context, const LayoutOptions& options);

}  // namespace recto::explain

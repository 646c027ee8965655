#pragma once

#include <memory>
#include <span>
#include <vector>

#include "recto/io/image.h"
#include "recto/models/formula/hvt_architecture.h"
#include "recto/models/reader.h"
#include "recto/nn/beam_search.h"

namespace recto {

class HvtEncoder;
class HvtDecoder;

// The hybrid vision transformer: prepared grey images in, tokens out. A pixel p enters the network
// as (p / 255 - 0.5) / 0.5. An image that is too small or too large for it is an exception.
class Hvt {
 public:
  // The backend must outlive the network.
  Hvt(const ModelFile& file, const Backend& backend);
  Hvt(const HvtArchitecture& architecture, const WeightSource& source, const Backend& backend);
  ~Hvt();

  // Each image's hypotheses under its own options, best first. As many images as fit share each
  // step of the decoder, and one that ends gives its place to the next.
  std::vector<std::vector<Hypothesis>> read(Context& context, std::span<const Image> images,
                                            std::span<const BeamOptions> options,
                                            const Constraint* constraint = nullptr) const;
  std::vector<Hypothesis> read(Context& context, const Image& image, const BeamOptions& options,
                               const Constraint* constraint = nullptr) const;

  // Exactly `steps` greedy steps, past the end token too. With none given, up to the end token or
  // 512. The arrays are "backbone" [height, width, channels], "encoded" [1 + patches, width],
  // "logits" [steps, vocabulary] and "attention" [steps, patches].
  Trace trace(Context& context, const Image& image, int steps = 0) const;

 private:
  std::unique_ptr<const HvtEncoder> encoder_;
  std::unique_ptr<const HvtDecoder> decoder_;
};

}  // namespace recto

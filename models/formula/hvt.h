#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "recto/io/array.h"
#include "recto/io/image.h"
#include "recto/models/formula/beam_search.h"
#include "recto/models/formula/hvt_architecture.h"
#include "recto/nn/context.h"
#include "recto/nn/weights.h"

namespace recto {

class HvtEncoder;
class HvtDecoder;

// What a greedy run computes, for N patches.
struct HvtTrace {
  Array backbone;   // [height, width, channels]
  Array encoded;    // [1 + N, width], [CLS] first
  Array logits;     // [steps, vocabulary]
  Array attention;  // [steps, N]
  std::vector<std::int32_t> tokens;
};

// The hybrid vision transformer: a prepared grey image in, tokens out. A pixel p enters the network
// as (p / 255 - 0.5) / 0.5. An image that is too small or too large for it is an exception.
class Hvt {
 public:
  // The backend must outlive the network.
  Hvt(const ModelFile& file, const Backend& backend);
  Hvt(const HvtArchitecture& architecture, const WeightSource& source, const Backend& backend);
  Hvt(Hvt&& other) noexcept;
  ~Hvt();

  // Best first; see beam_search().
  std::vector<Hypothesis> read(Context& context, const Image& image, const BeamOptions& options,
                               const Constraint* constraint = nullptr) const;

  // Exactly `steps` greedy steps, past the end token too. With no steps given, up to the end token.
  HvtTrace trace(Context& context, const Image& image, int steps = 0) const;

 private:
  std::unique_ptr<const HvtEncoder> encoder_;
  std::unique_ptr<const HvtDecoder> decoder_;
};

}  // namespace recto

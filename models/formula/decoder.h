#pragma once

#include <memory>
#include <span>
#include <vector>

#include "recto/models/formula/hvt_architecture.h"
#include "recto/nn/beam_search.h"
#include "recto/nn/recurrent.h"

namespace recto {

// All that the decoder knows of one image, with a row for each hypothesis. The tensors are views of
// the batches that the image was last in, which it keeps alive.
struct DecoderState {
  Tensor values;  // [patches, width]
  Tensor keys;
  Tensor hidden;
  Tensor cell;
  Tensor coverage;   // hypotheses with one parent share a row of these two
  Tensor attention;  // of the last step
  std::vector<int> coverage_rows{0};

  std::shared_ptr<const void> encoding;
  std::shared_ptr<const void> last_step;
};

// The second half of the HVT: an LSTM that looks at the encoded patches before each token.
class HvtDecoder {
 public:
  // An image's state, and the hypotheses that are to follow from its rows.
  struct Input {
    DecoderState* state;
    std::span<const BeamEntry> beam;
  };

  HvtDecoder(const Weights& weights, const HvtArchitecture& architecture);

  // For each image of the encoder's result, a state with one hypothesis that has seen nothing.
  std::vector<DecoderState> start(Context& context, Batch encoded) const;

  // Updates the states, which may have started at different times, and gives each one's logits.
  Batch step(Context& context, std::span<const Input> inputs) const;

 private:
  Linear initial_hidden_;
  Linear initial_cell_;
  CoverageAttention attention_;
  TokenLstm lstm_;
  Linear generator_;
};

}  // namespace recto

#pragma once

#include <vector>

#include "recto/models/formula/beam_search.h"
#include "recto/models/formula/hvt_architecture.h"
#include "recto/nn/recurrent.h"

namespace recto {

// The second half of the HVT: an LSTM that looks at the encoded patches before each token.
class HvtDecoder {
 public:
  // The hypotheses about one image, which step together as the rows of each tensor.
  class Run final : public Scorer {
   public:
    // `encoded` is [1 + patches, width]. All three must outlive the run.
    Run(const HvtDecoder& decoder, Context& context, const Tensor& encoded);

    int vocabulary_size() const override;
    void advance(std::span<const int> parents, std::span<const int> tokens) override;
    void choose(std::span<const std::uint8_t> allowed, std::span<Choice> choices) override;

    // Of the last step: a row for each hypothesis, and a row for each distinct parent.
    const Tensor& logits() const { return logits_; }
    const Tensor& attention() const { return attention_; }

   private:
    void find_distinct(std::span<const int> parents);

    const HvtDecoder& decoder_;
    Context& context_;
    Tensor values_;
    Temporary keys_;
    Temporary hidden_;
    Temporary cell_;
    Temporary coverage_;
    Temporary attention_;
    Temporary logits_;
    std::vector<int> distinct_parents_;
    std::vector<int> parent_places_;  // of each hypothesis, among the distinct parents
  };

  HvtDecoder(const Weights& weights, const HvtArchitecture& architecture);

 private:
  Convolution initial_hidden_;
  Convolution initial_cell_;
  CoverageAttention attention_;
  TokenLstm lstm_;
  Convolution generator_;
};

}  // namespace recto

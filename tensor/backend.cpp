#include "recto/tensor/backend.h"

#include "recto/tensor/workspace.h"

namespace recto {

double multiply_adds(const Filter& filter, Images outputs) {
  return 1.0 * matrix_of(outputs).rows() * filter.shape().depth() * filter.shape().outputs;
}

double multiply_adds(const AttentionMemory& memory, Images queries) {
  double pairs = 0;
  for (std::size_t i = 0; i < queries.size(); ++i) {
    pairs += 1.0 * queries[i].rows() * memory.keys[i].rows();
  }
  return pairs * (memory.location.size() + memory.score.size() + memory.values.front().channels);
}

void Backend::feed_forward(Workspace& workspace, const Tensor& input, const Filter& expand,
                           const Filter& contract, const Tensor& sum) const {
  const Temporary hidden = workspace.take({input.height, input.width, expand.shape().outputs});
  linear(workspace, input, expand, {.activation = Activation::kGelu}, hidden);
  linear(workspace, hidden, contract, {.shortcut = sum.data}, sum);
}

}  // namespace recto

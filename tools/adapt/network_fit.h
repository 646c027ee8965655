#pragma once

#include <functional>

#include "recto/adapt/cross_validation.h"
#include "recto/models/layout/convnext.h"
#include "recto/tensor/cpu.h"

namespace recto {

struct FitMachine {
  const Backend& backend;  // that will run the fitted model, and so scores it
  Isa isa;                 // for training, which is on the CPU and in fp32
  int threads;
};

// Trains the whole network from `start`. `input` gives the network's input for a row of the plan.
// Pages are shifted a little, and reflected where their class is then certain.
Fitted fit_network(const ConvNextArchitecture& architecture, const NamedArrays& start,
                   const FitPlan& plan, const std::function<Array(int page)>& input,
                   const FitMachine& machine);

}  // namespace recto

#include "recto/adapt/suggest.h"

#include <algorithm>
#include <random>
#include <stdexcept>
#include <string>

#include "recto/tensor/math.h"

namespace recto {
namespace {

double entropy(const std::vector<float>& probabilities) {
  double sum = 0;
  for (const float probability : probabilities) {
    if (probability > 0) sum -= probability * math::log(probability);
  }
  return sum;
}

double margin(const std::vector<float>& probabilities) {
  float best = 0;
  float second = 0;
  for (const float probability : probabilities) {
    second = std::max(second, std::min(best, probability));
    best = std::max(best, probability);
  }
  return best - second;
}

// The standard fixes both the seeding and the generator, so this is the same on every system.
double lot(std::string_view name, std::uint32_t seed) {
  std::vector<std::uint32_t> words{seed};
  for (const unsigned char byte : name) words.push_back(byte);
  std::seed_seq sequence(words.begin(), words.end());
  return static_cast<double>(std::mt19937(sequence)());
}

}  // namespace

Strategy parse_strategy(std::string_view name) {
  if (name == "entropy") return Strategy::kEntropy;
  if (name == "margin") return Strategy::kMargin;
  if (name == "random") return Strategy::kRandom;
  throw std::invalid_argument("\"" + std::string(name) + "\" is not entropy, margin or random");
}

double labelling_priority(Strategy strategy, const std::vector<float>& probabilities,
                          std::string_view page_name, std::uint32_t seed) {
  if (strategy == Strategy::kEntropy) return entropy(probabilities);
  if (strategy == Strategy::kMargin) return -margin(probabilities);
  return lot(page_name, seed);
}

}  // namespace recto

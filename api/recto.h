#pragma once

// recto inside another program: see docs/cpp.md. Failures are exceptions whose message is for the
// user. Both classes are immutable, so any number of threads may share one.

#include <cstdint>
#include <filesystem>
#include <functional>
#include <span>
#include <string>
#include <vector>

#include "recto/api/input.h"
#include "recto/api/runner.h"
#include "recto/models/formula/compare.h"
#include "recto/models/formula/mathml.h"
#include "recto/models/formula/reader.h"
#include "recto/models/layout/classifier.h"

namespace recto {

// What became of one page among many.
template <class Result>
struct Outcome {
  std::size_t input = 0;  // the index of the input that it came from
  std::string path;       // as given or found; empty for an image in memory
  int page = 0;           // from 1, or 0 in a file of one page
  std::string error;      // empty if the page was read
  Result result;
};

// Called in the order of the input, one call at a time, on any thread. If it throws, the run ends.
template <class Result>
using Receiver = std::function<void(const Outcome<Result>&)>;

// The activations that `recto trace` writes, under the same names.
struct Trace {
  NamedArrays arrays;
  std::vector<std::int32_t> tokens;  // empty for a layout
};

class FormulaModel {
 public:
  explicit FormulaModel(const std::filesystem::path& file, const ComputeOptions& options = {});

  // Throws unless the input is exactly one page.
  FormulaResult read(const Input& image, const FormulaOptions& options = {}) const;
  // Every page of every input, on all threads. A page that fails does not stop the others.
  void read_each(std::span<const Input> images, const Receiver<FormulaResult>& receive,
                 const FormulaOptions& options = {}) const;
  // A greedy run on the first page, of `steps` steps or else up to the end token.
  Trace trace(const Input& image, bool raw = false, int steps = 0) const;

 private:
  Runner runner_;
  FormulaReader reader_;
};

// Its functions are to pages what FormulaModel's are to formulas.
class LayoutModel {
 public:
  explicit LayoutModel(const std::filesystem::path& file, const ComputeOptions& options = {});

  // In the order of a result's probabilities.
  const std::vector<std::string>& labels() const { return classifier_.labels(); }

  LayoutResult read(const Input& page, bool raw = false) const;
  void read_each(std::span<const Input> pages, const Receiver<LayoutResult>& receive,
                 bool raw = false) const;
  Trace trace(const Input& page, bool raw = false) const;

 private:
  Runner runner_;
  LayoutClassifier classifier_;
};

}  // namespace recto

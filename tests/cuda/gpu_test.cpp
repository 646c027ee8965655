// For `make test-cuda`. Without a GPU these fail: they are never skipped.
#include <future>
#include <iostream>

#include "cuda/checks.h"
#include "recto/cuda/cuda.h"
#include "recto/models/formula/reader.h"
#include "recto/models/layout/classifier.h"
#include "support/test.h"

namespace recto {
namespace {

ModelFile shipped(const std::string& task) {
  return ModelFile::open(test::source_path("models/weights/" + task + ".recto"));
}

std::vector<std::filesystem::path> samples(const std::string& folder, const std::string& suffix) {
  std::vector<std::filesystem::path> paths;
  for (const auto& file : std::filesystem::directory_iterator(test::source_path(folder))) {
    if (file.path().extension() == suffix) paths.push_back(file.path());
  }
  REQUIRE_FALSE(paths.empty());
  return paths;
}

TEST_CASE("on the GPU, every kernel agrees with the reference") {
  const auto gpu = make_cuda_backend();
  std::cout << "GPU, largest relative error of a kernel: "
            << test::check_cases(*gpu, test::cuda_edge_cases()) << '\n';
}

TEST_CASE("the GPU reports a lack of memory, and takes odd inputs") {
  test::check_odd_inputs(*make_cuda_backend());
}

TEST_CASE("on the GPU, the HVT computes what its authors' code does") {
  const std::string folder = GENERATE("case0", "case1", "case2", "case3");
  std::cout << "GPU, largest difference in " << folder << ": "
            << test::check_reference_trace(*make_cuda_backend(), folder) << '\n';
}

TEST_CASE("on the GPU, batches change no result") {
  test::check_batched_reading(*make_cuda_backend());
}

TEST_CASE("the shipped formula model reads the same on the GPU, and on many streams at once") {
  const auto cpu = make_cpu_backend();
  const auto gpu = make_cuda_backend();
  const FormulaReader on_cpu(*cpu, shipped("formula"));
  const FormulaReader on_gpu(*gpu, shipped("formula"));
  for (const auto& path : samples("samples/formulas", ".png")) {
    INFO(path);
    const Image image = read_image(path);
    const auto read = [&](const Backend* backend, const FormulaReader* reader) {
      Context context(*backend);
      return read_one(*reader, context, image);
    };
    const FormulaResult expected = read(cpu.get(), &on_cpu);
    const FormulaResult alone = read(gpu.get(), &on_gpu);
    CHECK(alone.tokens == expected.tokens);
    CHECK(alone.confidence == test::Approx(expected.confidence).margin(1e-3));

    std::vector<std::future<FormulaResult>> workers(8);
    for (auto& worker : workers) worker = std::async(std::launch::async, read, gpu.get(), &on_gpu);
    for (auto& worker : workers) {
      const FormulaResult together = worker.get();
      CHECK(together.tokens == alone.tokens);
      CHECK(together.confidence == alone.confidence);
    }
  }
}

TEST_CASE("the shipped layout model classifies the same on the GPU") {
  const auto cpu = make_cpu_backend();
  const auto gpu = make_cuda_backend();
  const LayoutClassifier on_cpu(*cpu, shipped("layout"));
  const LayoutClassifier on_gpu(*gpu, shipped("layout"));
  Context cpu_context(*cpu);
  Context gpu_context(*gpu);
  for (const auto& path : samples("samples/pages", ".jpg")) {
    INFO(path);
    const Image page = read_image(path);
    const LayoutResult expected = read_one(on_cpu, cpu_context, page);
    const LayoutResult actual = read_one(on_gpu, gpu_context, page);
    CHECK(actual.label == expected.label);
    CHECK(test::max_difference(actual.probabilities, expected.probabilities) <= 1e-4);
  }
}

}  // namespace
}  // namespace recto

#include "cuda/checks.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <future>

#include "recto/cuda/cuda.h"
#include "recto/io/decode.h"
#include "recto/io/file.h"
#include "recto/io/json.h"
#include "recto/io/model_file.h"
#include "recto/io/npy.h"
#include "recto/models/formula/hvt.h"
#include "recto/models/formula/import.h"
#include "recto/tensor/reference.h"
#include "support/test.h"

namespace recto::test {
namespace {

std::filesystem::path reference() {
  return source_path("tests/data/reference/hvt");
}

Hvt reference_network(const Backend& backend) {
  const nlohmann::json config = parse_json(read_text(reference() / "config.json"));
  const ImportedModel model =
      import_doc2tex(reference() / "checkpoint.safetensors", config, reference() / "vocab.txt");
  return {ModelFile::from_bytes(model.bytes), backend};
}

HvtTrace trace_of(const Hvt& network, const Backend& backend, const std::string& folder,
                  int steps) {
  Context context(backend);
  return network.trace(context, read_image(reference() / folder / "image.png"), steps);
}

}  // namespace

std::vector<bench::Case> cuda_edge_cases() {
  std::vector<bench::Case> cases = bench::edge_cases();
  cases.insert(cases.end(), {{"self_attention", "131x2x70"},
                             {"gather_rows", "50x300x70"},
                             {"mean_pool", "21x70"},
                             {"softmax", "2x700"},
                             {"matmul_add", "40x132x50"},
                             {"compact_decoder", "13x3x3"}});
  return cases;
}

double check_cases(const Backend& backend, const std::vector<bench::Case>& cases) {
  double worst = 0;
  for (const bench::Case& which : cases) {
    INFO(which.name());
    const double error = bench::relative_error(
        bench::run_once(which, backend, 1), bench::run_once(which, *make_reference_backend(), 1));
    CHECK(error <= bench::tolerance(Precision::kFp32));
    worst = std::max(worst, error);
  }
  return worst;
}

float check_reference_trace(const Backend& backend, const std::string& folder) {
  constexpr int kSteps = 24;
  const HvtTrace trace = trace_of(reference_network(backend), backend, folder, kSteps);

  float worst = 0;
  const auto compare = [&](const std::string& name, const Array& actual) {
    INFO(folder << "/" << name);
    const Array expected = read_npy(reference() / folder / (name + ".npy"));
    const float difference = max_difference(actual.values, expected.values);
    CHECK(actual.shape == expected.shape);
    CHECK(difference <= 1e-3);
    worst = std::max(worst, difference);
  };
  compare("backbone", trace.backbone);
  compare("encoded", trace.encoded);
  compare("logits", trace.logits);
  compare("attention", trace.attention);
  compare("tokens", {{kSteps}, {trace.tokens.begin(), trace.tokens.end()}});
  return worst;
}

void check_odd_inputs(const Backend& backend) {
  CHECK_THROWS_WITH(backend.allocate(std::size_t{1} << 40), mentions("out of memory"));

  // The backend still works after that, and on an input that begins in the middle of a quad.
  Context context(backend);
  const Temporary values = context.upload({1, 1, 5}, std::vector<float>{9, 1, 2, 3, 4});
  const Temporary sum = context.take({1, 1, 1});
  const auto filter = backend.pack({4, 1}, std::vector<float>{1, 1, 1, 1}, std::vector<float>{5});
  backend.convolve(context, {{1, 1, 4}, values.data + 1}, *filter, {}, sum);
  CHECK(context.download(sum, {1}).values.front() == 15);

  // Beam search relies on seeing a score that is no number.
  Choice choice;
  backend.top_k(context, context.upload({1, 1, 2}, std::vector<float>{NAN, NAN}),
                std::vector<std::uint8_t>{0, 1}, {&choice, 1});
  CHECK(choice.column == 1);
  CHECK(std::isnan(choice.log_probability));
}

std::vector<bench::Case> batch_cases() {
  return {{"matmul_add", "70x19x65"},
          {"matmul_add", "130x5x70"},
          {"conv", "9x11x1x32x3x2"},
          {"conv", "5x7x4x17x3x1"},
          {"feed_forward", "9x5x33"},
          {"feed_forward", "40x8x60"},
          {"depthwise", "3x5x9"},
          {"depthwise", "9x9x17"},
          {"max_pool", "7x9x19x3x2"},
          {"max_pool", "12x12x9x2x2"},
          {"mean_pool", "3x70"},
          {"mean_pool", "21x5"},
          {"layer_norm", "3x40"},
          {"layer_norm", "20x9"},
          {"softmax", "3x40"},
          {"softmax", "1x300"},
          {"self_attention", "9x1x40"},
          {"self_attention", "7x3x5"},
          {"coverage_attention", "3x2x19x17x7"},
          {"coverage_attention", "2x9x40x5x5"},
          {"lstm_cell", "1x7"},
          {"lstm_cell", "5x70"},
          {"gather_rows", "5x300x2"},
          {"gather_rows", "5x19x7"},
          {"top_k", "4x3x5"},
          {"top_k", "1x301x2"}};
}

void check_batched_traces() {
  constexpr int kSteps = 4;
  const auto gpu = make_cuda_backend();
  const Hvt network = reference_network(*gpu);
  const auto make_backend = batch_on_gpu(2);
  const std::array folders{"case0", "case1", "case0", "case1"};
  std::array<std::future<HvtTrace>, folders.size()> batched;
  std::ranges::transform(folders, batched.begin(), [&](const char* folder) {
    return std::async(std::launch::async,
                      [&, folder] { return trace_of(network, *make_backend(), folder, kSteps); });
  });
  const std::array alone{trace_of(network, *gpu, folders[0], kSteps),
                         trace_of(network, *gpu, folders[1], kSteps)};
  for (std::size_t i = 0; i < folders.size(); ++i) {
    CHECK(batched[i].get().logits.values == alone[i % 2].logits.values);
  }
}

void check_together(std::span<const bench::Case> cases,
                    const std::function<std::unique_ptr<Backend>()>& make_backend) {
  std::vector<std::future<bench::Outputs>> together;
  together.reserve(cases.size());
  for (const bench::Case& which : cases) {
    const auto run = [&] { return bench::run_once(which, *make_backend(), 1); };
    together.push_back(std::async(std::launch::async, run));
  }
  for (std::size_t i = 0; i < cases.size(); ++i) {
    INFO(cases[i].name());
    CHECK(bench::checksum(together[i].get()) ==
          bench::checksum(bench::run_once(cases[i], *make_cuda_backend(), 1)));
  }
}

}  // namespace recto::test

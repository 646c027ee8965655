#include "cuda/checks.h"

#include <algorithm>
#include <cmath>

#include "recto/cuda/cuda.h"
#include "recto/io/decode.h"
#include "recto/io/file.h"
#include "recto/io/json.h"
#include "recto/io/model_file.h"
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

Image image_of(const std::string& folder) {
  return read_image(reference() / folder / "image.png");
}

}  // namespace

std::vector<bench::Case> cuda_edge_cases() {
  std::vector<bench::Case> cases = bench::edge_cases();
  cases.insert(cases.end(),
               {{"self_attention", "131x2x70"},
                {"gather_rows", "50x300x70"},
                {"mean_pool", "21x70"},
                {"softmax", "2x700"},
                {"matmul_add", "40x132x50"},
                {"matmul", "9x600x20"},
                {"compact_decoder", "13x3x3+4", "", source_path("models/weights/formula.recto")}});
  for (const bench::Case& batch : bench::batch_cases()) cases.push_back(batch);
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
  Context context(backend);
  const Trace trace = reference_network(backend).trace(context, image_of(folder), kSteps);

  float worst = 0;
  const auto compare = [&](const std::string& name, const Array& actual) {
    INFO(folder << "/" << name);
    const Array expected = test::read_npy(reference() / folder / (name + ".npy"));
    const float difference = max_difference(actual.values, expected.values);
    CHECK(actual.shape == expected.shape);
    CHECK(difference <= 1e-3);
    worst = std::max(worst, difference);
  };
  CHECK(trace.arrays.size() == 4);
  for (const auto& [name, array] : trace.arrays) compare(name, array);
  compare("tokens", {{kSteps}, {trace.tokens.begin(), trace.tokens.end()}});
  return worst;
}

void check_odd_inputs(const Backend& backend) {
  CHECK_THROWS_WITH(backend.allocate(std::size_t{1} << 40), mentions("out of memory"));

  // The backend still works after that, and on an input that begins in the middle of a quad.
  Context context(backend);
  const Batch values = context.upload({1, 1, 5}, std::vector<float>{9, 1, 2, 3, 4});
  const Temporary sum = context.take({1, 1, 1});
  const auto filter = backend.pack({4, 1}, std::vector<float>{1, 1, 1, 1}, std::vector<float>{5});
  backend.linear(context, {{1, 1, 4}, values.data + 1}, *filter, {}, sum);
  CHECK(context.download(sum).front() == 15);

  // Beam search relies on seeing a score that is no number.
  Choice choice;
  backend.top_k(context, context.upload({1, 1, 2}, std::vector<float>{NAN, NAN}),
                std::vector<std::uint8_t>{0, 1}, {&choice, 1});
  CHECK(choice.column == 1);
  CHECK(std::isnan(choice.log_probability));
}

void check_batched_reading(const Backend& backend) {
  const Hvt network = reference_network(backend);
  Context context(backend);
  const std::vector images{image_of("case0"), image_of("case1")};
  const std::vector<BeamOptions> options{{3, 2}, {2, 4}};
  const auto together = network.read(context, images, options);
  for (std::size_t i = 0; i < images.size(); ++i) {
    constexpr auto kScores = &Hypothesis::log_probabilities;
    CHECK(std::ranges::equal(together[i], network.read(context, images[i], options[i]), {}, kScores,
                             kScores));
  }
}

}  // namespace recto::test

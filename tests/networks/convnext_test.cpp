// tests/python/test_convnext.py compares the network with timm's and torchvision's.
#include "recto/models/layout/convnext.h"

#include <cmath>
#include <numeric>
#include <string>

#include <nlohmann/json.hpp>

#include "recto/bench/random.h"
#include "recto/models/layout/import.h"
#include "recto/tensor/cpu.h"
#include "support/test.h"

namespace recto {
namespace {

TEST_CASE("ConvNeXt takes an image of any size that survives its stages") {
  const auto backend = make_cpu_backend();
  Context context(*backend);
  const ConvNext network({{1, 1}, {5, 7}, 3}, bench::random_weights, *backend);
  const auto image = [](int height, int width, int channels) {
    return std::array{
        Array{{height, width, channels}, bench::Random(0).values(height * width * channels, 1)}};
  };

  ConvNextOutput output;
  const auto passes = context.watch(std::array<std::string_view, 1>{"logits"},
                                    [&] { output = network(context, image(8, 21, 3)).front(); });
  const std::vector<float>& logits = passes.at(0).at("logits").front().values;
  CHECK(output.features.size() == 7);
  CHECK(logits.size() == 3);
  const std::vector<float>& probabilities = output.probabilities;
  CHECK(std::accumulate(probabilities.begin(), probabilities.end(), 0.0) == test::Approx(1));
  CHECK(probabilities[0] / probabilities[1] == test::Approx(std::exp(logits[0] - logits[1])));

  CHECK_THROWS_WITH(network(context, image(7, 21, 3)), test::mentions("too small"));
  CHECK_THROWS_WITH(network(context, image(8, 8, 1)), test::mentions("[8, 8, 1]"));
}

TEST_CASE("a layer that is given the wrong shape names itself") {
  const auto backend = make_cpu_backend();
  Context context(*backend);
  const Weights weights = Weights(bench::random_weights, *backend)["blocks"][2];
  const Batch map = context.upload({4, 5, 3}, std::vector<float>(60));
  const Batch other = context.upload({4, 4, 3}, std::vector<float>(48));
  const auto convolution = [&](int inputs) {
    return Convolution(*backend, FilterWeights::convolution(weights, {inputs, 3, kSameSize3x3}));
  };
  const auto refusal = test::mentions("blocks.2 takes [4, 5, 8], not [4, 5, 3]");
  CHECK_THROWS_WITH(Linear(weights, 8, 3)(context, map), refusal);
  CHECK_THROWS_WITH(LayerNorm(weights, 8)(context, map), refusal);
  CHECK_THROWS_WITH(DepthwiseConvolution(weights, 8)(context, map), refusal);
  CHECK_THROWS_WITH(convolution(8)(context, map), refusal);
  CHECK_THROWS_WITH(FeedForward({weights, 8, 9}, {weights, 9, 3})(context, map, add_to(map)),
                    refusal);
  CHECK_THROWS_WITH(SelfAttention(weights, 8, 2)(context, map, add_to(map)),
                    test::mentions("blocks.2.qkv"));
  CHECK_THROWS_WITH(Linear(weights, 3, 3)(context, map, add_to(other)), test::mentions("blocks.2"));
  CHECK_THROWS_WITH(convolution(3)(context, map, Activation::kNone, &other),
                    test::mentions("blocks.2"));
}

TEST_CASE("a layout model with senseless sizes is refused, and the message says which") {
  const auto read = [](const std::vector<int>& depths, const std::vector<int>& widths) {
    const nlohmann::json header = {{"task", "layout"},
                                   {"architecture", {{"depths", depths}, {"widths", widths}}},
                                   {"labels", {"a", "b", "c"}}};
    return read_convnext_architecture(
        ModelFile::from_bytes(encode_model_file(header, {}, Storage::kFp32)));
  };
  CHECK(read({1, 2}, {8, 16}).classes == 3);
  CHECK_THROWS_WITH(read({}, {}), test::mentions("architecture.depths must"));
  CHECK_THROWS_WITH(read({1, 2}, {8}), test::mentions("widths must be a list of 2"));
  CHECK_THROWS_WITH(read({1, 1 << 30}, {8, 16}), test::mentions("depths[1]"));
  CHECK_THROWS_WITH(read({1, 2}, {8, 1 << 30}), test::mentions("widths[1]"));
}

TEST_CASE("a checkpoint of another network is not imported as a ConvNeXt") {
  CHECK_THROWS_WITH(
      import_convnext(test::source_path("tests/data/reference/hvt/checkpoint.safetensors")),
      test::mentions("not a timm ConvNeXt"));
}

}  // namespace
}  // namespace recto

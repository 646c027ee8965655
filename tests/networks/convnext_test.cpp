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
    return Array{{height, width, channels}, bench::Random(0).values(height * width * channels, 1)};
  };

  const ConvNextOutput output = network(context, image(8, 21, 3));
  CHECK(output.features.shape == Extents{7});
  CHECK(output.logits.shape == Extents{3});
  const std::vector<float>& probabilities = output.probabilities.values;
  CHECK(std::accumulate(probabilities.begin(), probabilities.end(), 0.0) == test::Approx(1));
  CHECK(probabilities[0] / probabilities[1] ==
        test::Approx(std::exp(output.logits.values[0] - output.logits.values[1])));

  CHECK_THROWS_WITH(network(context, image(7, 21, 3)), test::mentions("too small"));
  CHECK_THROWS_WITH(network(context, image(8, 8, 1)), test::mentions("[8, 8, 1]"));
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

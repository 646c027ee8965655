#include <cmath>
#include <numeric>
#include <random>

#include <nlohmann/json.hpp>

#include "layout/pages.h"
#include "recto/adapt/fit.h"
#include "recto/adapt/learner.h"
#include "recto/models/layout/classifier.h"
#include "recto/models/layout/views.h"
#include "recto/tensor/reference.h"
#include "support/test.h"

namespace recto::test {
namespace {

// Widths that are no multiple of a vector's.
const ConvNextArchitecture kSmall{.depths = {1, 1}, .widths = {6, 10}, .classes = 3};

Array noise(std::minstd_rand& chance, const Extents& shape, float reach, float middle = 0) {
  Array array{shape, std::vector<float>(element_count(shape))};
  for (float& value : array.values) {
    value = middle + reach * (static_cast<float>(chance() % 2001) / 1000 - 1);
  }
  return array;
}

NamedArrays random_tensors() {
  NamedArrays tensors;
  std::minstd_rand chance;
  const auto invent = [&](const std::string& name, const Extents& shape) {
    const bool is_scale = shape.size() == 1 && !name.ends_with("bias");
    return (tensors[name] = noise(chance, shape, 0.3F, is_scale ? 1 : 0)).values;
  };
  const auto backend = make_cpu_backend();
  const ConvNext network(kSmall, invent, *backend);
  return tensors;
}

std::vector<float> probabilities_of(const NamedArrays& tensors, const Array& input) {
  const auto backend = make_reference_backend();
  const ConvNext network(
      kSmall, [&](const std::string& name, const Extents&) { return tensors.at(name).values; },
      *backend);
  Context context(*backend);
  return network(context, {&input, 1}).front().probabilities;
}

ModelFile small_model() {
  const auto header = nlohmann::json::parse(R"({
    "task": "layout", "architecture": {"depths": [1, 1], "widths": [6, 10]},
    "labels": ["C", "C-mirror", "Y"], "average_with_mirror": true,
    "preparation": {"method": "otsu", "size": 32, "mean": [0.5, 0.5, 0.5], "std": [1, 1, 1]}})");
  return ModelFile::from_bytes(encode_model_file(header, random_tensors(), Storage::kFp32));
}

struct Fitter {
  ModelFile model = small_model();
  std::unique_ptr<Backend> backend = make_cpu_backend();
  Context context{*backend};
  FitPlan plan{true, {"even", "odd"}, std::vector<LabelRow>(20), {}};

  Fitter() {
    for (int row = 0; row < 20; ++row) plan.classes.push_back(row % 2);
  }

  FitResult fit(FitLayers layers, const std::function<Image(int row)>& page) {
    LayoutFit fitting(model, plan, layers, {*backend, best_isa(), 1});
    for (int row = 0; row < std::ssize(plan.rows); ++row) {
      fitting.add_page(row, fitting.job().compute(context, std::array{page(row)}).front());
    }
    return fitting.run([](const PagePreparation&) {});
  }
};

}  // namespace

TEST_CASE("The learner computes what the network does, and the true gradient of its loss") {
  std::minstd_rand chance(7);
  const Array input = noise(chance, {22, 29, 3}, 1);  // some rows and columns are in no patch
  const NamedArrays tensors = random_tensors();
  ConvNextLearner learner(kSmall, tensors, best_isa(), 1);
  const std::vector<float> seen = learner.learn(input, 1);
  const std::vector<float> expected = probabilities_of(tensors, input);
  for (int label = 0; label < 3; ++label)
    CHECK(seen[label] == Approx(expected[label]).margin(1e-4));

  CHECK(learner.gradients().size() == 14);
  for (const auto& [name, gradient] : learner.gradients()) {
    const Array direction = noise(chance, gradient.shape, 1);
    const auto loss_at = [&, &tensor = name](float distance) {
      NamedArrays moved = tensors;
      std::vector<float>& values = moved.at(tensor).values;
      for (std::size_t i = 0; i < values.size(); ++i) values[i] += distance * direction.values[i];
      const std::vector<float> p = probabilities_of(moved, input);
      return -0.98 * std::log(p[1]) - 0.02 / 3 * std::log(1.0 * p[0] * p[1] * p[2]);
    };
    const double slope = std::inner_product(direction.values.begin(), direction.values.end(),
                                            gradient.values.begin(), 0.0);
    INFO(name);
    CHECK(slope == Approx((loss_at(1e-3F) - loss_at(-1e-3F)) / 2e-3).epsilon(0.02).margin(1e-3));
  }
}

TEST_CASE("Training lowers the loss, with the same bytes on any threads and instruction set") {
  std::minstd_rand chance;
  const Array input = noise(chance, {128, 128, 3}, 1);
  const auto train = [&](Isa isa, int threads) {
    ConvNextLearner learner(kSmall, random_tensors(), isa, threads);
    const float before = learner.learn(input, 2)[2];
    learner.step(1e-3F, 1e-3F);
    CHECK(learner.learn(input, 2)[2] > before);
    learner.step(1e-3F, 1e-3F);
    return encode_model_file({{"task", "layout"}}, learner.tensors(), Storage::kFp32);
  };
  const std::string expected = train(best_isa(), 3);
  for (const Isa isa : supported_isas()) CHECK((train(isa, 1) == expected));
}

TEST_CASE("A shifted view repeats the edge") {
  const Array row{{1, 3, 3}, {1, 1, 1, 2, 2, 2, 3, 4, 5}};
  CHECK(shift(row, 5, -1).values == std::vector<float>{2, 2, 2, 3, 4, 5, 3, 4, 5});
}

TEST_CASE_METHOD(Fitter, "Classes that the model's preparation hides are learnt from a thumbnail") {
  const auto tinted = [](int row) {
    Image page = Image::filled(40, 50, 230, 3);
    for (std::size_t i = row % 2; i < page.pixels.size(); i += 3) page.pixels[i] = 100 + row;
    return page;
  };
  const FitResult result = fit(FitLayers::kAuto, tinted);
  REQUIRE(result.attempts.size() == 2);
  CHECK(result.attempts[0].fitted.cross_validated.accuracy == 0.5);
  REQUIRE(result.best == 1);

  const LayoutClassifier classifier(
      *backend, ModelFile::from_bytes(encode_fitted_model(model, plan, result.attempts[1])));
  CHECK_FALSE(classifier.decode_options().grey);
  CHECK(read_one(classifier, context, tinted(22)).label == "even");
  CHECK(read_one(classifier, context, tinted(23)).label == "odd");
  CHECK(fit(FitLayers::kHead, tinted).attempts.size() == 1);
}

TEST_CASE_METHOD(Fitter, "All layers are trained once the head has failed, given enough pages") {
  plan = {false, {"C", "C-mirror", "Y"}, plan.rows, plan.classes};
  const auto blank = [](int) { return Image::filled(40, 50, 230); };
  const FitResult result = fit(FitLayers::kAuto, blank);
  REQUIRE(result.attempts.size() == 2);
  CHECK(result.attempts[1].all_layers);
  CHECK(result.attempts[1].fitted.cross_validated.accuracy <= 0.5);
  CHECK(result.attempts[1].fitted.tensors.at("stem.0.weight").values !=
        random_tensors().at("stem.0.weight").values);

  plan.rows.resize(19);
  plan.classes.resize(19);
  CHECK(fit(FitLayers::kAuto, blank).attempts.size() == 1);
  plan.rows.resize(5001);
  CHECK_THROWS_WITH(fit(FitLayers::kAll, blank), mentions("at most 5000 pages"));
}

}  // namespace recto::test

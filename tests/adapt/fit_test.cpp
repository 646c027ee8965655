#include "recto/adapt/fit.h"

#include <random>

#include <nlohmann/json.hpp>

#include "recto/io/file.h"
#include "recto/models/layout/classes.h"
#include "support/test.h"

namespace recto::test {
namespace {

const std::vector<std::string> kLabels{"C", "C-mirror", "Y"};
constexpr int kFeatures = 24;

// A head that says "Y" of everything.
ModelFile biased_model() {
  const nlohmann::json header{{"task", "layout"}, {"labels", kLabels}, {kMirrorAverageKey, true}};
  const LinearHead head = LinearHead::zeros(3, kFeatures);
  return ModelFile::from_bytes(encode_model_file(
      header, {{"head.fc.weight", head.weight}, {"head.fc.bias", {{3}, {0, 0, 3}}}},
      Storage::kFp32));
}

LinearHead head_of(const Fitted& fitted) {
  return {fitted.tensors.at("head.fc.weight"), fitted.tensors.at("head.fc.bias")};
}

// Noise, with feature `axis` raised by `signal`.
std::vector<float> features(std::minstd_rand& chance, int axis, float signal) {
  std::vector<float> values(kFeatures);
  for (float& value : values) value = static_cast<float>(chance() % 1000) / 1000;
  values[axis] += signal;
  return values;
}

struct Table {
  TemporaryFolder folder;

  FitPlan plan(const std::string& text, bool new_classes = false) const {
    for (const char* name : {"a.png", "b.png", "c.png", "d.png"}) write_file(folder / name, "");
    write_file(folder / "labels.csv", text);
    return plan_fit(folder / "labels.csv", {kLabels, true}, new_classes);
  }
};

}  // namespace

TEST_CASE_METHOD(Table, "A table in the model's classes keeps them, in any letter case") {
  const FitPlan kept = plan("Page;Class\na.png;y\n\nb.png;c-MIRROR\n./a.png;Y\n");
  CHECK_FALSE(kept.new_classes);
  CHECK(kept.averages_with_mirror);
  CHECK(kept.labels == kLabels);
  CHECK(kept.classes == std::vector{2, 1});
}

TEST_CASE_METHOD(Table, "Wholly new names replace the classes, and mixed ones do when asked") {
  const FitPlan own = plan("a.png,stamp\nb.png,plain\nc.png,Stamp\nd.png,plain\n");
  CHECK(own.new_classes);
  CHECK(own.labels == std::vector<std::string>{"plain", "stamp"});
  CHECK(own.classes == std::vector{1, 0, 1, 0});
  CHECK(plan("a.png,Y\nb.png,map\nc.png,Y\nd.png,map\n", true).labels.size() == 2);
  CHECK_FALSE(plan("a.png,O\nb.png,O\nc.png,Y\nd.png,Y\n", true).reflections().mirrored[0]);
}

TEST_CASE_METHOD(Table, "A fault in the table is reported with its row") {
  CHECK_THROWS_WITH(plan("a.png,C\nb.png,C-miror\n"), mentions("row 2: \"C-miror\""));
  CHECK_THROWS_WITH(plan("a.png,C\n\ngone.png,Y\n"), mentions("row 3: there is no file"));
  CHECK_THROWS_WITH(plan("a.png,C\nb.png,Y\na.png,Y\n"), mentions("another label in row 1"));
  CHECK_THROWS_WITH(plan("a.png,map\nb.png,map\nc.png,mpa\n"), mentions("row 3: no other page"));
  CHECK_THROWS_WITH(plan("a.png,map\nb.png,r\xe9gle\n"), mentions("row 2: the class is not UTF-8"));
  CHECK_THROWS_WITH(plan("a.png,map\nb.png,map\n"), mentions("at least two"));
  CHECK_THROWS_WITH(plan("a.png,C\n"), mentions("two pages or more"));
}

TEST_CASE_METHOD(Table, "Rows may name the pages of one file") {
  const FitPlan pages = plan("a.png#page=1,C\na.png#page=12,Y\n");
  REQUIRE(pages.rows.size() == 2);
  CHECK((pages.rows[1].path == folder / "a.png" && pages.rows[1].page == 12));
}

TEST_CASE("Fitting corrects a head, and learns the mirrored class from reflections") {
  std::minstd_rand chance;
  FitPlan plan{.labels = kLabels,
               .rows = std::vector<LabelRow>(20),
               .classes = {},
               .averages_with_mirror = true};
  std::vector<PageFeatures> pages;
  for (int i = 0; i < 10; ++i) {
    pages.push_back({features(chance, 0, 3), features(chance, 1, 3), features(chance, 0, 3)});
    // Turned over, a Y may be of another class. Learning these as Y would undo the C-mirrors.
    pages.push_back({features(chance, 2, 3), features(chance, 2, 3), features(chance, 1, 3)});
    plan.classes.insert(plan.classes.end(), {0, 2});
  }
  const LinearHead start = LinearHead::read(biased_model());
  const Fitted result = fit_last_layer(start, plan, pages);
  CHECK(score_head(start, plan, pages).accuracy == 0.5);
  CHECK(result.cross_validated.accuracy == 1);
  CHECK(head_of(result).probabilities(features(chance, 1, 3))[1] > 0.95);
}

TEST_CASE("Cross-validation does not credit a head for noise that it has learnt by heart") {
  std::minstd_rand chance;
  FitPlan plan{true, {"even", "odd"}, std::vector<LabelRow>(20), {}};
  std::vector<PageFeatures> pages;
  for (int i = 0; i < 20; ++i) {
    pages.push_back({features(chance, 0, 0), {}, {}});
    plan.classes.push_back(i % 2);
  }
  const ModelFile model = biased_model();
  const Fitted result = fit_last_layer(LinearHead::zeros(2, kFeatures), plan, pages);
  for (int i = 0; i < 20; ++i) CHECK(likeliest(head_of(result).logits(pages[i].upright)) == i % 2);
  CHECK(result.cross_validated.accuracy < 0.8);

  const ModelFile fitted =
      ModelFile::from_bytes(encode_fitted_model(model, plan, {false, {}, result}));
  CHECK(fitted.header().at("labels").get<std::vector<std::string>>() == plan.labels);
  CHECK_FALSE(fitted.header().contains(kMirrorAverageKey));
  CHECK(fitted.floats("head.fc.weight", {2, kFeatures}) == head_of(result).weight.values);
}

TEST_CASE("Copies of one page under two classes give even odds") {
  const std::vector<float> page(kFeatures, 0.3F);
  const std::vector<HeadExample> examples{{page, 0}, {page, 1}};
  const LinearHead head = fit_head(LinearHead::zeros(2, kFeatures), examples);
  CHECK(head.probabilities(page)[0] == Approx(0.5));
}

}  // namespace recto::test

#include "recto/models/layout/classifier.h"

#include <numeric>

#include <nlohmann/json.hpp>

#include "pages.h"
#include "recto/api/label_table.h"
#include "recto/io/resample.h"
#include "recto/models/layout/classes.h"
#include "recto/nn/context.h"
#include "recto/tensor/cpu.h"
#include "support/test.h"

namespace recto::test {
namespace {

struct Shipped {
  std::unique_ptr<Backend> backend = make_cpu_backend(parse_isa("auto"));
  LayoutClassifier classifier{*backend,
                              ModelFile::open(source_path("models/weights/layout.recto"))};
  Context context{*backend};

  LayoutResult classify(const Image& page) { return read_one(classifier, context, page); }
};

Image sample(const std::string& label) {
  return read_image(source_path("samples/pages") / (label + ".jpg"), {.grey = true});
}

}  // namespace

TEST_CASE_METHOD(Shipped, "The shipped model gives every sample page its class") {
  const auto rows = read_label_table(source_path("samples/pages/labels.tsv"), LabelKind::kClass);
  for (const LabelRow& row : rows) {
    const LayoutResult result = classify(read_image(row.path, classifier.decode_options()));
    CHECK(result.label == row.label);
    CHECK(result.confidence == std::ranges::max(result.probabilities));
    CHECK(std::reduce(result.probabilities.begin(), result.probabilities.end()) == Approx(1));
  }
}

TEST_CASE_METHOD(Shipped, "A mirrored page gets the mirrored probabilities") {
  const LayoutResult upright = classify(sample("L"));
  const LayoutResult mirrored = classify(mirror_image(sample("L")));
  CHECK(mirrored.label == "L-mirror");
  const Reflections reflections = reflections_of(classifier.labels());
  for (std::size_t label = 0; label < upright.probabilities.size(); ++label) {
    CHECK(upright.probabilities[label] == mirrored.probabilities[*reflections.mirrored[label]]);
  }
}

TEST_CASE_METHOD(Shipped, "A page keeps its class at another size and as a negative") {
  Image page = sample("C");
  CHECK(classify(reduce_to_side(page, 500)).label == "C");
  CHECK(classify(resample(page, page.box(), 1500, 2100)).label == "C");
  for (std::uint8_t& pixel : page.pixels) pixel = 255 - pixel;
  CHECK(classify(page).label == "C");
}

TEST_CASE_METHOD(Shipped, "A batch may be empty, or larger than the network takes at once") {
  CHECK(classifier.read(context, {}).empty());
  std::vector pages(17, Image::filled(40, 60, 255));
  pages.back() = sample("U");
  CHECK(classifier.read(context, pages).at(16).probabilities ==
        classify(pages.back()).probabilities);
}

TEST_CASE_METHOD(Shipped, "A blank page and a book's spine are simple") {
  CHECK(classify(Image::filled(600, 800, 240)).label == "simple");
  Image spine = Image::filled(60, 3000, 200);
  write_lines(spine, {10, 400, 50, 1400}, 30, 40);
  CHECK(classify(spine).label == "simple");
}

TEST_CASE_METHOD(Shipped, "A trace shows the prepared page, or with raw the image itself") {
  const Image page = Image::filled(40, 64, 255);
  const NamedArrays prepared = classifier.trace(context, page).arrays;
  CHECK(prepared.at("input").shape == Extents{288, 224, 3});
  CHECK(prepared.at("logits").shape == Extents{9});
  CHECK(prepared.at("features").shape == Extents{320});
  CHECK(classifier.trace(context, page, true).arrays.at("input").shape == Extents{64, 40, 3});
  CHECK_THROWS_WITH(read_one(classifier, context, Image::filled(5000, 4000, 0), true),
                    mentions("4096"));
}

TEST_CASE("A fault in a header's classes is named") {
  const auto read = [](const char* text) {
    return ModelClasses::read(Field(nlohmann::json::parse(text)));
  };
  CHECK_FALSE(read(R"({"labels": ["a"]})").averages_with_mirror);
  CHECK_THROWS_WITH(read(R"({"labels": ["a", 2]})"), mentions("labels[1] must be a string"));
  CHECK_THROWS_WITH(read(R"({"labels": ["O"], "average_with_mirror": 1})"),
                    mentions("average_with_mirror must be true or false"));
  CHECK_THROWS_WITH(read(R"({"labels": ["C"], "average_with_mirror": true})"),
                    mentions("no mirror images"));
}

TEST_CASE("Reflections are known for the layout classes alone") {
  using Labels = std::vector<std::optional<int>>;
  const Reflections known = reflections_of({"L", "L-mirror", "Y", "U"});
  CHECK(known.mirrored == Labels{1, 0, 2, 3});
  CHECK(known.flipped == Labels{2, 2, std::nullopt, std::nullopt});
  CHECK(reflections_of({"O", "stamp"}).mirrored == Labels(2));
}

}  // namespace recto::test

#include "recto/models/formula/hvt.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <string>

#include <nlohmann/json.hpp>

#include "recto/io/decode.h"
#include "recto/io/file.h"
#include "recto/io/resample.h"
#include "recto/models/formula/decoder.h"
#include "recto/models/formula/encoder.h"
#include "recto/models/formula/import.h"
#include "recto/tensor/cpu.h"
#include "recto/tensor/reference.h"
#include "support/test.h"

namespace recto {
namespace {

std::filesystem::path reference(const std::string& name) {
  return test::source_path("tests/data/reference/hvt") / name;
}

const ModelFile& reference_model() {
  static const ModelFile file = [] {
    const auto config = nlohmann::json::parse(read_text(reference("config.json")));
    return ModelFile::from_bytes(
        import_doc2tex(reference("checkpoint.safetensors"), config, reference("vocab.txt")).bytes);
  }();
  return file;
}

std::vector<Array> trace_of(const Backend& backend, int threads, const Image& image) {
  Context context(backend, threads);
  const Trace trace = Hvt(reference_model(), backend).trace(context, image, 24);
  const NamedArrays& arrays = trace.arrays;
  const Array tokens{{24}, {trace.tokens.begin(), trace.tokens.end()}};
  return {arrays.at("backbone"), arrays.at("encoded"), arrays.at("logits"), arrays.at("attention"),
          tokens};
}

TEST_CASE("the HVT computes what its authors' code does, in the same bytes everywhere") {
  const std::string folder = GENERATE("case0/", "case1/", "case2/", "case3/");
  const Image image = read_image(reference(folder + "image.png"));
  const std::vector<std::string> names = {"backbone", "encoded", "logits", "attention", "tokens"};

  const std::vector<Array> fast = trace_of(*make_cpu_backend(), 1, image);
  for (const std::vector<Array>& trace : {fast, trace_of(*make_reference_backend(), 1, image)}) {
    for (std::size_t i = 0; i < names.size(); ++i) {
      INFO(folder << names[i]);
      const Array expected = test::read_npy(reference(folder + names[i] + ".npy"));
      CHECK(trace[i].shape == expected.shape);
      CHECK(test::max_difference(trace[i].values, expected.values) <= 1e-3);
    }
  }
  for (const Isa isa : supported_isas()) {
    const std::vector<Array> trace = trace_of(*make_cpu_backend(isa), 3, image);
    for (std::size_t i = 0; i < names.size(); ++i) {
      INFO(folder << names[i] << " on " << isa_name(isa));
      CHECK(test::max_difference(trace[i].values, fast[i].values) == 0);
    }
  }
}

TEST_CASE("a hypothesis scores the same in a beam as it does alone") {
  const auto backend = make_cpu_backend(best_isa(), GENERATE(Precision::kFp32, Precision::kInt8));
  Context context(*backend);
  const Image image = read_image(reference("case2/image.png"));
  const std::vector<Hypothesis> found =
      Hvt(reference_model(), *backend).read(context, image, {7, 15});
  REQUIRE(found.size() > 1);

  const HvtArchitecture architecture = read_hvt_architecture(reference_model());
  const Weights weights(weights_in(reference_model()), *backend);
  const HvtEncoder encoder(weights, architecture);
  const HvtDecoder decoder(weights["decoder"], architecture);
  for (const Hypothesis& hypothesis : found) {
    DecoderState alone = decoder.start(context, encoder(context, {&image, 1})).front();
    Choice choice{kStartToken};
    for (std::size_t step = 0; step < hypothesis.tokens.size(); ++step) {
      const std::array beam{BeamEntry{0, choice.column}};
      const Batch logits = decoder.step(context, std::array{HvtDecoder::Input{&alone, beam}});
      std::vector<std::uint8_t> only(logits.size());
      only[hypothesis.tokens[step]] = 1;
      backend->top_k(context, logits, only, {&choice, 1});
      REQUIRE(choice.log_probability == hypothesis.log_probabilities[step]);
    }
  }
}

TEST_CASE("images score the same in a batch as alone, also those that wait for a place") {
  const auto backend = make_cpu_backend(best_isa(), GENERATE(Precision::kFp32, Precision::kInt8));
  Context context(*backend, GENERATE(1, 2));
  const Hvt network(reference_model(), *backend);
  std::vector<Image> images;
  std::vector<BeamOptions> options;
  for (int i = 0; i < 7; ++i) {
    const Image small = read_image(reference("case" + std::to_string(i % 4) + "/image.png"));
    images.push_back(i % 2 == 0 ? small : resample(small, small.box(), 900 + i, 220));
    options.push_back({1 + i % 4, 3 + 5 * i % 11});
  }
  const auto together = network.read(context, images, options);
  for (std::size_t i = 0; i < images.size(); ++i) {
    const std::vector<Hypothesis> alone = network.read(context, images[i], options[i]);
    constexpr auto kScores = &Hypothesis::log_probabilities;
    CHECK(std::ranges::equal(together[i], alone, {}, kScores, kScores));
  }
}

TEST_CASE("reading an image again takes no more memory") {
  const auto backend = make_cpu_backend();
  Context context(*backend);
  const Hvt network(reference_model(), *backend);
  const Image image = Image::filled(960, 224, 255);
  network.read(context, image, {5, 10});
  const std::size_t capacity = context.arena().capacity();
  for (int i = 0; i < 5; ++i) network.read(context, image, {5, 10});
  CHECK(context.arena().capacity() == capacity);
}

TEST_CASE("an image that the HVT cannot take is refused") {
  const auto backend = make_cpu_backend();
  Context context(*backend, 2);
  const Hvt network(reference_model(), *backend);
  CHECK_THROWS_WITH(network.read(context, Image::filled(64, 8, 0), {}),
                    test::mentions("too small"));
  CHECK_THROWS_WITH(network.read(context, Image::filled(2048, 512, 0), {}),
                    test::mentions("the limit is 847"));
  CHECK_THROWS_WITH(network.read(context, Image::filled(64, 64, 0, 3), {}), test::mentions("grey"));
}

TEST_CASE("grid positions hold the column's waves and then the row's") {
  const std::vector<float> positions = grid_positions({3, 5}, 8);
  const std::vector<float> row_2_column_4 = {std::sin(4.F),  std::sin(.04F), std::cos(4.F),
                                             std::cos(.04F), std::sin(2.F),  std::sin(.02F),
                                             std::cos(2.F),  std::cos(.02F)};
  CHECK(test::max_difference(std::span(positions).subspan(14 * 8), row_2_column_4) < 1e-6);
}

TEST_CASE("a formula model with senseless sizes is refused, and the message says which") {
  const auto refusal = [](const std::string& place, const nlohmann::json& value) -> std::string {
    nlohmann::json header = reference_model().header();
    header[nlohmann::json::json_pointer(place)] = value;
    const std::string bytes =
        encode_model_file(header, reference_model().all_floats(), Storage::kFp32);
    try {
      const auto backend = make_cpu_backend();
      const Hvt network(ModelFile::from_bytes(bytes), *backend);
    } catch (const std::runtime_error& error) {
      return error.what();
    }
    return "accepted";
  };
  using test::mentions;
  CHECK(refusal("/card", "anything") == "accepted");
  CHECK_THAT(refusal("/task", "layout"), mentions("a layout model, not a formula model"));
  CHECK_THAT(refusal("/architecture", 7), mentions("architecture.backbone is missing"));
  for (const nlohmann::json& width : {nlohmann::json(-1), nlohmann::json(0), nlohmann::json(1.5),
                                      nlohmann::json("32"), nlohmann::json((1LL << 32) + 32)}) {
    CHECK_THAT(refusal("/architecture/width", width), mentions("architecture.width must be"));
  }
  CHECK_THAT(refusal("/architecture/width", 64), mentions("where the architecture needs"));
  CHECK_THAT(refusal("/architecture/depth", 3), mentions("blocks.2"));
  CHECK_THAT(refusal("/architecture/heads", 5), mentions("divide the width"));
  CHECK_THAT(refusal("/architecture/backbone/2/stride", {0, 1}), mentions("backbone[2].stride[0]"));
  CHECK_THAT(refusal("/architecture/backbone/2/padding", {2, 0}), mentions("half the kernel"));
  CHECK_THAT(refusal("/architecture/backbone/0/type", "fft"), mentions(R"("conv" or "block")"));
  CHECK_THAT(refusal("/architecture/decoder/location_taps", 4), mentions("be odd"));
  CHECK_THAT(refusal("/vocabulary", {"a"}), mentions("vocabulary must be a list"));
}

TEST_CASE("the doc2tex importer refuses unless its three files fit together") {
  const test::TemporaryFolder folder;
  std::string config = read_text(reference("config.json"));
  std::string vocabulary = read_text(reference("vocab.txt"));
  const auto run = [&] {
    write_file(folder / "vocab.txt", vocabulary);
    import_doc2tex(reference("checkpoint.safetensors"), nlohmann::json::parse(config),
                   folder / "vocab.txt");
  };
  const auto edit_config = [&](const std::string& from, const std::string& to) {
    config.replace(config.find(from), from.size(), to);
  };

  SECTION("a token too many") {
    vocabulary += "\nextra\n";
    CHECK_THROWS_WITH(run(), test::mentions("38 names, where the checkpoint needs 37"));
  }
  SECTION("another kind of attention") {
    edit_config("coverage", "luong");
    CHECK_THROWS_WITH(run(), test::mentions("attn_type"));
  }
  SECTION("heads that do not fit") {
    edit_config("\"num_heads\": 4", "\"num_heads\": 5");
    CHECK_THROWS_WITH(run(), test::mentions("heads must divide"));
  }
}

}  // namespace
}  // namespace recto

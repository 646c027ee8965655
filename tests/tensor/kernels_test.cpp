#include <cmath>
#include <set>
#include <string>

#include "recto/bench/cases.h"
#include "recto/tensor/cpu.h"
#include "recto/tensor/reference.h"
#include "recto/tensor/winograd.h"
#include "support/test.h"

namespace recto::bench {
namespace {

// Returns the checksum that every instruction set and every number of threads has agreed on.
std::uint64_t check_everywhere(const Case& which, Precision precision) {
  INFO(which.name() << " in " << precision_name(precision));
  const Outputs first = run_once(which, *make_cpu_backend(best_isa(), precision), 1);
  CHECK(relative_error(first, run_once(which, *make_reference_backend(), 1)) <=
        tolerance(precision));
  for (const Isa isa : supported_isas()) {
    for (const int threads : {1, 2, 5}) {
      if (isa == Isa::kScalar && threads != 5) continue;  // slow, and blocked like the others
      INFO(isa_name(isa) << " on " << threads << " threads");
      CHECK(checksum(run_once(which, *make_cpu_backend(isa, precision), threads)) ==
            checksum(first));
    }
  }
  return checksum(first);
}

std::uint64_t check_all(const std::vector<Case>& cases, Precision precision) {
  std::uint64_t combined = 0;
  for (const Case& which : cases) combined = combined * 31 + check_everywhere(which, precision);
  return combined;
}

// The recorded checksums hold every CPU and compiler to the same bytes. A change to the arithmetic
// that alters them alters users' results too, and belongs in the changelog.
TEST_CASE("every kernel agrees with the reference, and gives the same bytes everywhere") {
  CHECK(check_all(edge_cases(), Precision::kFp32) == 0xa55415dc5e6bdb7dU);
  CHECK(check_all(edge_cases(), Precision::kInt8) == 0x3cadc4bef6b6f626U);
}

TEST_CASE("every kernel agrees with the reference on batches of mixed sizes") {
  check_all(batch_cases(), GENERATE(Precision::kFp32, Precision::kInt8));
}

TEST_CASE("whole networks agree with the reference, and give the same bytes everywhere") {
  const auto shipped = test::source_path("models/weights/formula.recto");
  const std::vector<Case> cases = {{"compact_encoder", "23x50+16x9", "", shipped},
                                   {"compact_decoder", "13x4x3+5", "", shipped},
                                   {"convnext_atto", "45x70+32x33"}};
  CHECK(check_all(cases, Precision::kFp32) == 0xfa6c3f8aaab6317dU);
  CHECK(check_all(cases, Precision::kInt8) == 0x37157beaf7950c74U);
}

// The noise of quantising could hide a small fault, so this uses values that quantise exactly.
TEST_CASE("int8 is as exact as fp32 on whole numbers, even the largest") {
  const Window window = GENERATE(Window{}, kSameSize3x3, Window{{2, 2}, {2, 1}, {0, 1}});
  const float lowest = GENERATE(0.F, -100.F, -254.F);
  const Shape image{4, 5, 37};
  const FilterShape shape{image.channels, 21, window};

  // Runs of extremes, which would saturate a 16-bit sum, between other values.
  Random random(0);
  const auto whole_numbers = [&](std::size_t count, float least, float most) {
    std::vector<float> values(count);
    for (std::size_t i = 0; i < count; ++i) {
      const std::size_t channel = i % image.channels;
      const float any = std::round((least + most) / 2 + random.next((most - least) / 2));
      values[i] = channel < 8 ? most : channel < 16 ? least : any;
    }
    return values;
  };
  const std::vector<float> pixels = whole_numbers(image.size(), lowest, lowest + 254);
  const std::vector<float> weights = whole_numbers(shape.depth() * shape.outputs, -127, 127);
  const std::vector<float> bias = random.values(shape.outputs, 1000);

  const auto convolve = [&](const Backend& backend) {
    Context context(backend);
    const Temporary output = context.take(window.output_shape(image, shape.outputs));
    backend.convolve(context, context.upload(image, pixels).images(),
                     *backend.pack(shape, weights, bias), {}, batch_of_one(output));
    return Outputs{context.download(output)};
  };
  for (const Isa isa : supported_isas()) {
    CHECK(relative_error(convolve(*make_cpu_backend(isa, Precision::kInt8)),
                         convolve(*make_reference_backend())) < 1e-6);
  }
}

bool has_integer_winograd(Isa isa) {
  return isa == Isa::kAvx2 || isa == Isa::kAvx512;
}

// The first image is convolved directly, and later ones by Winograd's method, where it is faster.
TEST_CASE("in int8, Winograd's method gives the bytes of the direct one") {
  // Parts of tiles and of vectors, several panels, and blocks for each thread or for all.
  const Case which =
      GENERATE(Case{"conv_add", "23x31x96x35x3x1"}, Case{"conv", "15x20x128x81x3x1"},
               Case{"conv", "44x48x64x3x3x1"}, Case{"conv_add", "12x16x128x20x3x1+20x24+1x3"});
  for (const Isa isa : supported_isas()) {
    for (const int threads : {1, 2}) {
      if (isa == Isa::kScalar) continue;
      INFO(which.name() << ", " << isa_name(isa) << " on " << threads << " threads");
      const auto backend = make_cpu_backend(isa, Precision::kInt8);
      Trial trial(*backend, threads);
      const Step step = prepare(trial, which);
      step();
      const std::uint64_t direct = checksum(trial.outputs());
      trial.rewind();
      Profile profile;
      trial.context().record_in(&profile);
      step();
      CHECK(profile.contains(kWinogradOperation) == has_integer_winograd(isa));
      CHECK(checksum(trial.outputs()) == direct);
    }
  }
}

TEST_CASE("in int8, Winograd's method stays exact on the largest values and sums") {
  // Flat for the largest sum; the signs of the input transform's heaviest rows for its largest
  // value.
  const std::string signs = GENERATE("++++++", "++--++", "+---++");
  const Shape image{16, 16, GENERATE(1536, 1568)};  // at the limit of channels, and past it
  const auto sign = [&](int index) { return signs[(index + 1) % 8 % 6] == '+' ? 1 : -1; };
  std::vector<float> pixels;
  for (int pixel = 0; pixel < image.rows(); ++pixel) {
    const bool is_lit = sign(pixel / image.width) == sign(pixel % image.width);
    pixels.insert(pixels.end(), image.channels, is_lit ? 254 : 0);
  }
  const FilterShape shape{image.channels, 2, kSameSize3x3};
  std::vector<float> weights(shape.depth(), 127);
  weights.insert(weights.end(), shape.depth(), -127);

  for (const Isa isa : supported_isas()) {
    if (isa == Isa::kScalar) continue;
    const auto backend = make_cpu_backend(isa, Precision::kInt8);
    Context context(*backend);
    const auto filter = backend->pack(shape, weights, std::vector<float>(2));
    const auto convolve = [&] {
      const Temporary output = context.take({image.height, image.width, 2});
      backend->convolve(context, context.upload(image, pixels).images(), *filter, {},
                        batch_of_one(output));
      return context.download(output);
    };
    const std::vector<float> direct = convolve();
    Profile profile;
    context.record_in(&profile);
    CHECK(convolve() == direct);
    CHECK(profile.contains(kWinogradOperation) ==
          (has_integer_winograd(isa) && image.channels == 1536));
  }
}

TEST_CASE("in int8, an input of zeros gives the bias") {
  const auto backend = make_cpu_backend(best_isa(), Precision::kInt8);
  Context context(*backend);
  const std::vector<float> bias = {1.5F, -2};
  const Temporary output = context.take({1, 1, 2});
  backend->linear(context, context.upload({1, 1, 16}, std::vector<float>(16)),
                  *backend->pack({16, 2}, std::vector<float>(32), bias), {}, output);
  CHECK(context.download(output) == bias);
}

TEST_CASE("the edge cases leave no operation out") {
  std::set<std::string> tried;
  for (const Case& which : edge_cases()) tried.insert(which.op);
  for (const Operation& operation : backend_operations()) {
    CHECK(tried.contains(std::string(operation.name)));
  }
}

TEST_CASE("the comparison notices a wrong value, a NaN and a stray write") {
  CHECK(relative_error({{1, 2}, {4, 1}}, {{1, 2}, {4, 0}}) == 0.25);
  CHECK(relative_error({{std::nanf("")}}, {{1}}) > 1);
  CHECK(relative_error({{1}}, {{1, 1}}) > 1);

  const auto backend = make_cpu_backend();
  Trial trial(*backend, 1);
  trial.output(Shape{1, 1, 3}).data[3] = 0;
  CHECK_THROWS_WITH(trial.outputs(), test::mentions("outside"));
}

}  // namespace
}  // namespace recto::bench

#include "recto/models/layout/prepare.h"

#include <nlohmann/json.hpp>

#include "pages.h"
#include "recto/models/layout/ink.h"
#include "recto/models/layout/otsu.h"
#include "support/test.h"

namespace recto::test {
namespace {

constexpr Box kText{100, 120, 500, 660};
const PagePreparation kInk{.method = PagePreparation::Method::kInk, .width = 224, .height = 288};

Image plain_page() {
  Image page = Image::filled(600, 800, 230);
  write_lines(page, kText);
  return page;
}

double mean_difference(const Image& a, const Image& b) {
  REQUIRE(a.pixels.size() == b.pixels.size());
  double sum = 0;
  for (std::size_t i = 0; i < a.pixels.size(); ++i) sum += std::abs(a.pixels[i] - b.pixels[i]);
  return sum / static_cast<double>(a.pixels.size());
}

double distance_from_plain(const Image& scan) {
  return mean_difference(prepare_page(scan, kInk).image, prepare_page(plain_page(), kInk).image);
}

}  // namespace

TEST_CASE("Otsu's threshold maximises the variance between the two sides") {
  // In the first, 4 x 4 x (210 - 37.5)^2 at 100 beats 3 x 5 x (188 - 16.7)^2 at 20.
  CHECK(otsu_threshold({8, 1, 1, {10, 20, 20, 100, 200, 210, 210, 220}}) == 100);
  CHECK(otsu_threshold({8, 1, 1, {10, 20, 20, 140, 200, 210, 210, 220}}) == 20);
  CHECK(binarise({3, 1, 1, {90, 91, 140}}).pixels == std::vector<std::uint8_t>{0, 0, 255});
  CHECK(binarise(Image::filled(2, 1, 0)).pixels == std::vector<std::uint8_t>{255, 255});
}

TEST_CASE("The paper's preparation is the whole page in black and white") {
  Image scan = Image::filled(448, 896, 180);
  paint(scan, {0, 0, 224, 448}, 70);
  const Image page = prepare_page(scan, {}).image;
  REQUIRE((page.width == 224 && page.height == 224 && page.channels == 3));
  CHECK(mean_level(page, {0, 0, 112, 112}) == 0);
  CHECK(mean_level(page, {112, 0, 224, 224}) == 255);
}

TEST_CASE("The written area is found within the margins and the scanner's border") {
  Image scan = plain_page();
  paint(scan, {0, 0, 40, 800}, 10);
  paint(scan, {0, 750, 600, 800}, 10);
  paint(scan, {570, 0, 572, 800}, 60);  // the edge of a leaf
  const Image ink = find_page_ink(scan);
  CHECK(mean_level(ink, {0, 0, 40, 800}) == 0);
  const Box area = find_written_area(ink);
  CHECK((area.left <= kText.left && area.left > kText.left - 30));
  CHECK((area.right >= kText.right && area.right < kText.right + 30));
  CHECK((area.top <= kText.top && area.top > kText.top - 30));
  CHECK((area.bottom >= kText.bottom && area.bottom < kText.bottom + 30));
}

TEST_CASE("A few words in a corner are not enlarged into a page") {
  Image scan = Image::filled(600, 800, 230);
  write_lines(scan, {10, 10, 70, 34});
  const Box area = find_written_area(find_page_ink(scan));
  CHECK((area.left == 0 && area.top == 0 && area.width() >= 300 && area.height() >= 400));
}

TEST_CASE("A solid picture is ink, though it is far wider than a stroke") {
  Image scan = Image::filled(600, 800, 230);
  paint(scan, {200, 200, 350, 350}, 40);
  CHECK(mean_level(find_page_ink(scan), {200, 200, 350, 350}) > 200);
}

TEST_CASE("Light, ink and polarity hardly change the prepared page") {
  Image scan = plain_page();
  SECTION("a shadow across the page") {
    for (int y = 0; y < scan.height; ++y) {
      for (int x = 0; x < scan.width; ++x) scan.row(y)[x] = scan.row(y)[x] * (900 + x) / 1500;
    }
  }
  SECTION("faded ink") {
    std::ranges::replace(scan.pixels, 30, 170);
  }
  SECTION("white ink on a transparent ground") {
    Image ink = Image::filled(scan.width, scan.height, 255, 2);
    for (std::size_t i = 0; i < scan.pixels.size(); ++i) {
      ink.pixels[2 * i + 1] = scan.pixels[i] < 128 ? 255 : 0;
    }
    scan = ink;
  }
  SECTION("a negative") {
    for (std::uint8_t& pixel : scan.pixels) pixel = 255 - pixel;
  }
  CHECK(distance_from_plain(scan) < 3);
  CHECK(distance_from_plain(Image::filled(600, 800, 230)) > 50);
}

TEST_CASE("In colour too, white ink on a transparent ground is dark ink") {
  Image scan = Image::filled(32, 32, 255, 2);
  for (int pixel = 0; pixel < 32 * 32; ++pixel)
    scan.pixels[2 * pixel + 1] = pixel % 8 == 0 ? 255 : 0;
  const Image page =
      prepare_page(scan, {.method = PagePreparation::Method::kColour, .width = 32, .height = 32})
          .image;
  CHECK(page.pixels.front() == 0);
  CHECK(page.pixels.back() == 255);
}

TEST_CASE("A separator narrower than a pixel of the input stays visible") {
  const int offset = GENERATE(0, 1, 2, 3);
  Image scan = Image::filled(1000, 1000, 255);
  write_lines(scan, {0, 0, 1000, 1000});
  paint(scan, {500 + offset, 0, 504 + offset, 1000}, 255);
  const Image page = prepare_page(scan, kInk).image;
  const auto column = [&](int x) { return mean_level(page, {x, 0, x + 1, page.height}, 1); };
  CHECK(std::max({column(111), column(112), column(113)}) > 225);
  CHECK(mean_level(page, {20, 0, 100, page.height}, 1) < 150);
}

TEST_CASE("Preparing a mirrored scan gives the mirrored page") {
  Image scan = plain_page();
  paint(scan, {300, 200, 600, 400}, 230);
  const Image mirrored = to_grey(prepare_page(mirror_image(scan), kInk).image);
  CHECK(mirror_image(mirrored).pixels == to_grey(prepare_page(scan, kInk).image).pixels);
}

TEST_CASE("A featureless scan of any shape and shade comes out white") {
  const auto [width, height] = GENERATE(std::pair{1, 1}, std::pair{3, 5000}, std::pair{5000, 2});
  const Image page = prepare_page(Image::filled(width, height, GENERATE(0, 255)), kInk).image;
  CHECK(page.pixels == Image::filled(224, 288, 255, 3).pixels);
}

TEST_CASE("A header's preparation is read, applied and checked") {
  const auto settings = nlohmann::json::parse(
      R"({"method": "ink", "size": [64, 32], "mean": [0, 0.5, 1], "std": [1, 0.25, 2]})");
  const PagePreparation preparation = PagePreparation::read(Field(settings));
  CHECK((preparation.height == 64 && preparation.width == 32));
  CHECK(normalise_page({1, 1, 3, {255, 255, 0}}, preparation).values ==
        std::vector{1.F, 2.F, -.5F});

  const auto refusal_of = [&](const char* key, const nlohmann::json& value) {
    nlohmann::json changed = settings;
    changed[key] = value;
    return PagePreparation::read(Field(changed));
  };
  CHECK_THROWS_WITH(refusal_of("method", "sauvola"), mentions("method"));
  CHECK_THROWS_WITH(refusal_of("size", 100000), mentions("size"));
  CHECK_THROWS_WITH(refusal_of("std", {1, 0, 1}), mentions("std"));
}

}  // namespace recto::test

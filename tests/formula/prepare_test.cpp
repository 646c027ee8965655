#include "recto/models/formula/prepare.h"

#include <algorithm>
#include <random>

#include "recto/models/formula/blobs.h"
#include "variants.h"

namespace recto::test {
namespace {

constexpr double kGlyphHeight = 11;

Image prepared(const Image& image) {
  return prepare_formula(image, kGlyphHeight).value().image;
}

int largest_difference(const Image& first, const Image& second) {
  if (first.width != second.width || first.height != second.height) return 255;
  int largest = 0;
  for (std::size_t i = 0; i < first.pixels.size(); ++i) {
    largest = std::max(largest, std::abs(first.pixels[i] - second.pixels[i]));
  }
  return largest;
}

TEST_CASE("Ink and ground of any colour are prepared as black on white") {
  const auto [ink, ground] = GENERATE(table<Rgba, Rgba>({
      {{255, 255, 255, 255}, {0, 0, 0, 255}},
      {{220, 220, 210, 255}, {30, 32, 40, 255}},
      {{200, 0, 0, 255}, {255, 250, 200, 255}},
      {{255, 0, 0, 255}, {0, 130, 0, 255}},  // equally bright
      {{0, 0, 0, 255}, {0, 0, 0, 0}},
      {{255, 255, 255, 255}, {255, 255, 255, 0}},
  }));
  const Image grey = sample_formula("quadratic");
  CHECK(largest_difference(prepared(painted(grey, ink, ground)), prepared(grey)) <= 3);
}

TEST_CASE("Margins do not matter, white or transparent") {
  const Image grey = sample_formula("quadratic");
  CHECK(prepared(with_margin(grey, 700, 255)).pixels == prepared(grey).pixels);
  const Image card = painted(grey, {255, 255, 255, 255}, {0, 0, 0, 255});
  CHECK(prepared(with_margin(card, 300, 0)).pixels == prepared(grey).pixels);
}

TEST_CASE("Any zoom gives glyphs of nearly one size") {
  const Image grey = sample_formula("quadratic");
  const double factor = GENERATE(0.5, 0.75, 1.5, 4.0);
  CHECK(prepared(zoomed(grey, factor)).width == Approx(prepared(grey).width).epsilon(0.15));
}

Image with_patch(Image grey, Box box, std::uint8_t value) {
  for (int y = box.top; y < box.bottom; ++y) {
    for (int x = box.left; x < box.right; ++x) grey.row(y)[x] = std::min(grey.row(y)[x], value);
  }
  return grey;
}

TEST_CASE("A frame, or a dark page around a card, is no part of the formula") {
  const Image grey = sample_formula("quadratic");
  const Image framed = with_margin(grey, GENERATE(1, 3, 10, 200), 30);
  CHECK(prepared(with_margin(framed, GENERATE(0, 15), 255)).pixels == prepared(grey).pixels);
  CHECK_FALSE(prepare_formula(with_margin(Image::filled(200, 50, 255), 2, 0), kGlyphHeight));
}

TEST_CASE("A window's edge and distant dust are no part of the formula") {
  const Image grey = with_margin(sample_formula("quadratic"), 150, 255);
  const Box patch =
      GENERATE_COPY(Box{0, 0, grey.width, 30}, Box{0, 0, 2, grey.height},
                    Box{0, grey.height - 1, grey.width, grey.height}, Box{9, 9, 11, 11});
  CHECK(prepared(with_patch(grey, patch, 0)).pixels == prepared(grey).pixels);
}

TEST_CASE("The bars of a tightly cropped absolute value stay") {
  Image bars = with_patch(Image::filled(60, 30, 255), {0, 0, 2, 30}, 0);
  for (const Box& box : {Box{58, 0, 60, 30}, Box{7, 10, 27, 24}, Box{33, 10, 53, 24}}) {
    bars = with_patch(bars, box, 0);
  }
  CHECK(prepared(bars).pixels == prepared(with_margin(bars, 20, 255)).pixels);
}

TEST_CASE("Many dots or one large sign do not set the glyph size") {
  Image image = with_patch(Image::filled(900, 120, 255), {10, 10, 50, 100}, 0);
  for (int x = 60; x < 360; x += 30) image = with_patch(image, {x, 40, x + 20, 70}, 0);
  for (int x = 400; x < 640; x += 20) image = with_patch(image, {x, 62, x + 8, 70}, 0);
  CHECK(30 * prepare_formula(image, kGlyphHeight).value().scale_y ==
        Approx(kGlyphHeight).epsilon(0.1));
}

TEST_CASE("A highlight is not ink") {
  const Image grey = sample_formula("quadratic");
  const Image marked = with_patch(grey, {0, 0, grey.width / 3, grey.height}, 225);
  const Image result = prepared(marked);
  CHECK(result.width == Approx(prepared(grey).width).epsilon(0.1));
  CHECK(result.row(result.height / 4)[5] == 255);
}

TEST_CASE("Uneven light is neither ink nor hides it") {
  const auto shaded = [](Image image) {
    for (std::size_t i = 0; i < image.pixels.size(); ++i) {
      image.pixels[i] = 90 + image.pixels[i] / 3 + 70 * (i % image.width) / image.width;
    }
    return image;
  };
  const Image grey = with_margin(sample_formula("wide"), 40, 255);
  CHECK(prepared(shaded(grey)).height == prepared(grey).height);
  CHECK(prepared(shaded(grey)).width == Approx(prepared(grey).width).epsilon(0.1));
  CHECK_FALSE(prepare_formula(shaded(Image::filled(600, 100, 255)), kGlyphHeight));
}

TEST_CASE("The stated mapping leads from the original's ink to the prepared ink") {
  Image image = Image::filled(1600, 100, 255);
  for (int y = 40; y < 70; ++y) std::fill_n(image.row(y) + 120, 20, 0);
  for (int y = 40; y < 70; ++y) std::fill_n(image.row(y) + 1500, 20, 0);
  const FoundFormula found = find_formula(image).value();
  const PreparedFormula result = found.scaled_to(kGlyphHeight);
  CHECK(30 * result.scale_y == Approx(kGlyphHeight).epsilon(0.05));
  // The gap of 45 glyph heights is narrowed.
  CHECK(result.image.width < 11 * kGlyphHeight);
  const auto at = [&](double x, double y) {
    const Point point = found.locate({x, y}, result);
    return result.image.row(static_cast<int>(point.y))[static_cast<int>(point.x)];
  };
  CHECK(at(130, 55) == 0);
  CHECK(at(148, 55) > 240);
  CHECK(at(1490, 55) > 240);
  CHECK(at(1510, 55) == 0);
}

TEST_CASE("An image with no ink gives nothing") {
  const auto value = static_cast<std::uint8_t>(GENERATE(0, 128, 255));
  const int channels = GENERATE(1, 2, 3, 4);
  CHECK_FALSE(prepare_formula(Image::filled(80, 30, value, channels), kGlyphHeight));
  CHECK_FALSE(prepare_formula(Image::filled(1, 1, value, channels), kGlyphHeight));
}

TEST_CASE("The grain of blank paper is not ink") {
  std::mt19937 random(2);
  Image paper = Image::filled(400, 120, 0);
  for (std::uint8_t& pixel : paper.pixels) pixel = 200 + random() % 16 + random() % 16;
  CHECK_FALSE(prepare_formula(paper, kGlyphHeight));
}

TEST_CASE("A page full of type is refused") {
  Image page = Image::filled(1500, 1500, 255);
  for (int y = 0; y < page.height; ++y) {
    for (int x = 0; x < page.width; ++x) page.row(y)[x] = x % 12 < 6 && y % 20 < 9 ? 0 : 255;
  }
  CHECK_THROWS_WITH(prepare_formula(page, kGlyphHeight), mentions("`recto page`"));
}

TEST_CASE("A paragraph is refused, and as many numbers in a matrix are not") {
  const auto letters = [](int advance) {
    Image page = Image::filled(60 * advance, 120, 255);
    for (int y = 0; y < page.height; ++y) {
      for (int x = 0; x < page.width; ++x)
        page.row(y)[x] = x % advance < 7 && y % 24 > 13 ? 0 : 255;
    }
    return with_margin(page, 10, 255);
  };
  CHECK_THROWS_WITH(find_formula(letters(10)), mentions("this is text"));
  CHECK(find_formula(letters(40)));
}

TEST_CASE("A formula that would be too large at reading size is refused") {
  const FoundFormula found = find_formula(tiled(sample_formula("quadratic"), 4, 4)).value();
  CHECK_THROWS_WITH(found.scaled_to(100), mentions("too large for one formula"));
}

TEST_CASE("Slivers of the lines above and below are taken away") {
  const Image two = sample_formula("two-lines");
  const Image three = tiled(two, 3, 1);
  const int reach = two.height / 5;
  const Image cut = crop(three, {0, two.height - reach, two.width, 2 * two.height + reach});
  REQUIRE(*std::min_element(cut.row(0), cut.row(1)) < 100);
  CHECK(largest_difference(prepared(cut), prepared(two)) < 10);
}

TEST_CASE("What touches the edge of a tight crop stays") {
  const Image grey = sample_formula(GENERATE("quadratic", "series", "two-lines", "matrix"));
  const FoundFormula whole = find_formula(grey).value();
  const int side = GENERATE(0, 6);
  const Box tight{whole.columns.front() + 2 - side, whole.rows.front() + 2,
                  whole.columns.back() - 1 + side, whole.rows.back() - 1};
  CHECK(find_formula(crop(grey, tight)).value().ink.height >= whole.ink.height - 2);
}

TEST_CASE("A sloping formula is levelled, and a level one is left alone") {
  Image ink = sample_formula(GENERATE("quadratic", "wide", "two-lines", "series"));
  const double glyph_height = find_formula(ink).value().glyph_height;
  for (std::uint8_t& value : ink.pixels) value = 255 - value;
  CHECK(find_skew(ink, find_blobs(ink), glyph_height) == 0);
  const double slope = GENERATE(-0.2, 0.08, 0.12);
  const Image sloping = Levelling(ink.box(), -slope).apply(ink);
  CHECK(std::abs(find_skew(sloping, find_blobs(sloping), glyph_height) - slope) < 0.015);
}

TEST_CASE("Faint ink is found, and known to be faint") {
  const Image grey = sample_formula("quadratic");
  CHECK_FALSE(find_formula(grey).value().is_faint);
  CHECK(find_formula(painted(grey, {243, 243, 243, 255}, {255, 255, 255, 255})).value().is_faint);

  Image pale_term = grey;
  for (int y = 0; y < grey.height; ++y) {
    for (int x = 0; x < grey.width / 8; ++x) pale_term.row(y)[x] = 204 + grey.row(y)[x] / 5;
  }
  CHECK(find_formula(pale_term).value().is_faint);

  Image pale_line = tiled(grey, 2, 1);
  for (auto& value : std::span(pale_line.pixels).last(grey.pixels.size())) value = 204 + value / 5;
  CHECK(find_formula(pale_line).value().is_faint);
}

TEST_CASE("Blobs join at corners and where arms meet further down") {
  Image ink{7, 3, 1, {9, 0, 9, 0, 0, 0, 9,  //
                      9, 0, 9, 0, 0, 0, 0,  //
                      0, 9, 0, 0, 9, 9, 0}};
  for (std::uint8_t& pixel : ink.pixels) pixel *= 20;
  std::vector<Blob> blobs = find_blobs(ink);
  std::ranges::sort(blobs, {}, &Blob::area);
  REQUIRE(blobs.size() == 3);
  CHECK(blobs[2].area == 5);
  CHECK(blobs[2].box.width() == 3);
  CHECK(blobs[2].box.height() == 3);
}

}  // namespace
}  // namespace recto::test

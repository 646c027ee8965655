#include "recto/io/decode.h"

#include <fcntl.h>

#include <random>

#include "recto/io/codecs/codecs.h"
#include "recto/io/codecs/page_builder.h"
#include "recto/io/light_ink.h"
#include "support/test.h"

namespace recto {
namespace {

using namespace std::string_literals;
using Pixels = std::vector<std::uint8_t>;
using test::mentions;

std::filesystem::path fixture(const std::string& name) {
  return test::source_path("tests/data/images") / name;
}

// The files named PICTURE[~TOLERANCE].FORM.EXTENSION that this build reads.
std::vector<std::string> forms() {
  std::vector<std::string> names;
  for (const auto& entry : std::filesystem::directory_iterator(fixture(""))) {
    const std::string extension = entry.path().extension();
    const bool readable =
        !kMinimalBuild || !(extension.starts_with(".tif") || extension == ".jp2" ||
                            extension == ".j2k" || extension == ".webp");
    if (entry.path().stem().has_extension() && readable) names.push_back(entry.path().filename());
  }
  std::ranges::sort(names);
  return names;
}

Image picture_in(const std::string& form, const DecodeOptions& options = {}) {
  return read_image(fixture(form.substr(0, form.find_first_of("~.")) + ".png"), options);
}

double mean_error(const Image& a, const Image& b) {
  REQUIRE(a.width == b.width);
  REQUIRE(a.height == b.height);
  const Pixels first = to_rgb(a).pixels;
  const Pixels second = to_rgb(b).pixels;
  double sum = 0;
  for (std::size_t i = 0; i < first.size(); ++i) sum += std::abs(first[i] - second[i]);
  return sum / static_cast<double>(first.size());
}

Image decode(std::string_view bytes) {
  const File file = File::in_memory();
  file.write(bytes);
  return read_image("/proc/self/fd/" + std::to_string(file.descriptor()));
}

std::optional<Image> try_to_decode(std::string_view bytes) {
  try {
    return decode(bytes);
  } catch (const std::runtime_error&) {
    return std::nullopt;
  }
}

TEST_CASE("PNG gives the pixels that were written") {
  const Image image = read_image(fixture("alpha.png"));
  CHECK(std::array{image.width, image.height, image.channels} == std::array{45, 34, 4});
  const std::uint8_t* pixel = image.row(20) + 10 * 4;
  CHECK(Pixels(pixel, pixel + 4) == Pixels{50, 140, 175, 225});
}

TEST_CASE("every form of a picture decodes to that picture") {
  REQUIRE(forms().size() >= 20);
  for (const std::string& name : forms()) {
    INFO(name);
    const std::size_t mark = name.find('~');
    const int tolerance = mark == std::string::npos ? 0 : name[mark + 1] - '0';
    CHECK(mean_error(read_image(fixture(name)), picture_in(name)) <= tolerance);

    const Image grey = read_image(fixture(name), {.grey = true});
    CHECK(grey.channels <= 2);
    CHECK(mean_error(grey, to_grey(picture_in(name))) <= tolerance + 0.5);
  }
}

TEST_CASE("every decoder halves a page that has more pixels than are wanted") {
  for (const std::string& name : forms()) {
    INFO(name);
    const DecodeOptions options{.max_pixels = 1024};
    const Image half = read_image(fixture(name), options);
    CHECK(std::array{half.width, half.height} == std::array{23, 17});
    // Libraries that reduce as they decode sample up to half a pixel away.
    CHECK(mean_error(half, picture_in(name, options)) <= 5);
  }
}

TEST_CASE("stb_image, which a minimal build relies on, reads PNG and JPEG") {
  for (const char* name : {"colour.16-bit.png", "colour~4.progressive.jpg", "colour~4.cmyk.jpg"}) {
    INFO(name);
    const Image image = codecs::read_with_stb(File(fixture(name), O_RDONLY), {});
    CHECK(mean_error(image, picture_in(name)) <= 4);
  }
}

TEST_CASE("with stb_image too, a PNG that fails its checksum is an error") {
  std::string bytes = read_file(fixture("grey.png"));
  bytes[bytes.size() - 14] ^= 1;
  const File file = File::in_memory();
  file.write(bytes);
  CHECK_THROWS_WITH(codecs::read_with_stb(file, {}), mentions("checksum"));
}

TEST_CASE("a truncated file is an error, never part of a page") {
  for (const std::string& name : forms()) {
    // The last digits of a plain PPM can be lost with no trace.
    if (name == "colour.plain.ppm") continue;
    const std::string bytes = read_file(fixture(name));
    const Pixels whole = decode(bytes).pixels;
    for (std::size_t size = 0; size < bytes.size(); size += bytes.size() / 61 + 1) {
      INFO(name << " cut to " << size << " bytes");
      const std::optional<Image> image = try_to_decode(bytes.substr(0, size));
      CHECK((!image || image->pixels == whole));
    }
  }
  CHECK_THROWS_WITH(decode(read_file(fixture("colour~4.baseline.jpg")).substr(0, 400)),
                    mentions("ends after 400 bytes"));
}

TEST_CASE("a damaged file gives an error or a well-formed image") {
  std::mt19937 random(1);
  for (const std::string& name : forms()) {
    const std::string bytes = read_file(fixture(name));
    for (int trial = 0; trial < 10; ++trial) {
      INFO(name << ", trial " << trial);
      std::string damaged = bytes;
      damaged[random() % damaged.size()] ^= static_cast<char>(1 << random() % 8);
      const std::optional<Image> image = try_to_decode(damaged);
      CHECK((!image || image->pixels.size() == image->height * image->row_size()));
    }
  }
}

TEST_CASE("a page beyond the limits is refused from its header") {
  CHECK_THROWS_WITH(decode("P5 20001 20000 255\n"), mentions("400 megapixels"));
  CHECK_THROWS_WITH(decode("P5 1000001 1 255\n"), mentions("1000000 pixels a side"));
  std::string jpeg = read_file(fixture("colour~4.baseline.jpg"));
  jpeg.replace(jpeg.find("\xff\xc0") + 5, 4, "\x4e\x21\x4e\x21");
  CHECK_THROWS_WITH(decode(jpeg), mentions("too large"));
}

TEST_CASE("run-length BMP with four bits, literal pixels and a jump") {
  const std::string header =
      "BM\0\0\0\0\0\0\0\0\x3e\0\0\0\x28\0\0\0\5\0\0\0\2\0\0\0\1\0\4\0\2\0\0\0"s;
  const std::string palette = "\0\0\0\0\xff\xff\xff\0"s;
  const std::string runs = "\0\3\x10\x10\2\x01\0\0\0\2\3\0\2\x11\0\1"s;
  CHECK(to_grey(decode(header + std::string(20, '\0') + palette + runs)).pixels ==
        Pixels{0, 0, 0, 255, 255, 255, 0, 255, 0, 255});
}

TEST_CASE("the frames of a GIF are the same in any order of reading") {
  const auto in_order = open_document(fixture("pages.gif"));
  const auto shuffled = open_document(fixture("pages.gif"));
  REQUIRE(in_order->page_count() == 3);
  const std::array pages{in_order->read(0, {}), in_order->read(1, {}), in_order->read(2, {})};
  CHECK(mean_error(pages[2], picture_in("bilevel.png")) == 0);
  for (const int index : {1, 0, 2, 1, 1, 2, 0}) {
    CHECK(shuffled->read(index, {}).pixels == pages.at(index).pixels);
  }
}

TEST_CASE("a damaged frame of a GIF does not spoil a later one that hides it") {
  std::string bytes = read_file(fixture("pages.gif"));
  const std::size_t data = bytes.find("\x2c\0\0\0\0\x2d\0\x22\0"s) + 12;
  bytes.replace(data, 8, 8, '\xff');
  File file = File::in_memory();
  file.write(bytes);
  const auto gif = open_document(std::move(file));
  CHECK_THROWS_WITH(gif->read(0, {}), mentions("GIF is damaged"));
  CHECK(mean_error(gif->read(2, {}), picture_in("bilevel.png")) == 0);
}

TEST_CASE("halving does not mix in the colour of transparent pixels") {
  codecs::PageBuilder<std::uint8_t> page(64, 64, 2, {.max_pixels = 1024});
  Pixels row;
  for (int x = 0; x < 32; ++x) row.insert(row.end(), {10, 255, 200, 0});
  for (int y = 0; y < 64; ++y) page.add_row(row.data());
  const Pixels pixels = std::move(page).finish().pixels;
  CHECK(Pixels(pixels.begin(), pixels.begin() + 2) == Pixels{10, 128});
}

TEST_CASE("light ink on a transparent ground is told from a leaf that was cut out") {
  const auto grey_and_alpha = [](Pixels pixels) { return Image{4, 1, 2, std::move(pixels)}; };
  const Image ink = grey_and_alpha({255, 255, 0, 0, 0, 0, 240, 200});
  CHECK(has_light_ink(ink));
  CHECK(alpha_as_ink(ink).pixels == Pixels{0, 255, 255, 55});
  CHECK_FALSE(has_light_ink(grey_and_alpha({0, 255, 255, 0, 255, 0, 0, 200})));
  CHECK_FALSE(has_light_ink(grey_and_alpha({0, 0, 255, 255, 150, 255, 255, 255})));
  CHECK_FALSE(has_light_ink(grey_and_alpha(Pixels(8, 0))));
}

TEST_CASE("what is no image, or not one that we read, is named as such") {
  CHECK_THROWS_WITH(decode(""), mentions("empty"));
  CHECK_THROWS_WITH(decode("P1 is the first page\n"), mentions("not an image"));
  CHECK_THROWS_WITH(decode("\0\0\0\x18"s + "ftypheic"), mentions("does not read HEIF"));
  CHECK_THROWS_WITH(decode("8BPS"), mentions("does not read Photoshop"));
  CHECK(has_image_extension("scan.PCX"));
  CHECK_THROWS_WITH(read_image(fixture("absent.png")), mentions("No such file"));
}

#ifndef RECTO_MINIMAL
TEST_CASE("a palette is not averaged when JPEG 2000 is read at a reduced size") {
  const Image half = read_image(fixture("grey.palette.jp2"), {.max_pixels = 1024});
  CHECK(mean_error(half, picture_in("grey.png", {.max_pixels = 1024})) <= 0.5);
}

TEST_CASE("TIFF and PDF give each of their pages") {
  const auto tiff = open_document(fixture("pages.tif"));
  const auto pdf = open_document(fixture("pages.pdf"));
  REQUIRE(tiff->page_count() == 3);
  REQUIRE(pdf->page_count() == 3);
  int index = 0;
  for (const char* name : {"grey.png", "colour.png", "bilevel.png"}) {
    CHECK(mean_error(tiff->read(index++, {}), picture_in(name)) == 0);
  }
  const Image page = pdf->read(1, {});
  CHECK(std::abs(page.width - 45) + std::abs(page.height - 34) <= 2);
  CHECK(std::abs(page.row(20)[10 * 3 + 1] - 140) < 12);
}

TEST_CASE("bytes before a PDF and padding after it change nothing") {
  const std::string pdf = read_file(fixture("pages.pdf"));
  const std::string padding(5000, '\0');
  const Pixels page = decode(pdf).pixels;
  CHECK(decode("\xef\xbb\xbf\r\n" + pdf).pixels == page);
  CHECK(decode(pdf + padding).pixels == page);
  CHECK_THROWS_WITH(decode(pdf.substr(0, 900) + padding), mentions("PDF ends after"));
}

TEST_CASE(
    "a TIFF that is cut in its last directory is an error, unless the page needs nothing lost") {
  const std::string palette = read_file(fixture("grey.palette.tif"));
  const std::string fax = read_file(fixture("bilevel.g4.tif"));
  // The chromaticities come last, after the palette.
  constexpr std::size_t kUnneeded = 64;
  CHECK(decode(palette.substr(0, palette.size() - kUnneeded)).pixels == decode(palette).pixels);
  for (std::size_t lost = 1; lost < 40; ++lost) {
    CHECK_THROWS_WITH(decode(palette.substr(0, palette.size() - kUnneeded - lost)),
                      mentions("TIFF"));
    CHECK_THROWS_WITH(decode(fax.substr(0, fax.size() - lost)), mentions("TIFF"));
  }
}

TEST_CASE("pages lost from the end of a file do not go unnoticed") {
  const test::TemporaryFolder folder;
  const std::string tiff = read_file(fixture("pages.tif"));
  write_file(folder / "cut.tif", tiff.substr(0, tiff.size() / 2));
  const auto document = open_document(folder / "cut.tif");
  REQUIRE(document->page_count() == 3);
  CHECK(mean_error(document->read(0, {}), picture_in("grey.png")) == 0);
  CHECK_THROWS_WITH(document->read(1, {}), mentions("cannot decode TIFF"));
  CHECK_THROWS_WITH(document->read(2, {}), mentions("cut short"));
  CHECK_THROWS_WITH(decode(read_file(fixture("pages.pdf")).substr(0, 900)),
                    "PDF ends after 900 bytes");
}
#endif

}  // namespace
}  // namespace recto

#include "recto/io/bytes.h"
#include "recto/io/encode.h"
#include "recto/io/file.h"
#include "recto/io/half.h"
#include "recto/io/npy.h"
#include "recto/io/safetensors.h"
#include "support/test.h"

namespace recto {
namespace {

using namespace std::string_literals;
using test::mentions;

std::string safetensors(const std::string& header, const std::string& data) {
  std::string bytes;
  append<std::uint64_t>(bytes, header.size());
  return bytes + header + data;
}

TEST_CASE("every finite half survives the trip through float") {
  int wrong = 0;
  for (int bits = 0; bits < 0x10000; ++bits) {
    const bool finite = (bits & 0x7c00) != 0x7c00;
    const float value = from_half(bits);
    if (std::isfinite(value) != finite || (finite && to_half(value) != bits)) ++wrong;
  }
  CHECK(wrong == 0);
  CHECK(from_half(0xc100) == -2.5F);
  CHECK(from_half(1) == 0x1p-24F);
  CHECK(to_half(1 + 0x1p-11F) == 0x3c00);
  CHECK(to_half(1 + 0x3p-11F) == 0x3c02);
}

TEST_CASE("safetensors of each floating type become floats") {
  const NamedArrays arrays = parse_safetensors(safetensors(
      R"({"__metadata__":{"format":"pt"},
          "half":{"dtype":"F16","shape":[1,2],"data_offsets":[0,4]},
          "brain":{"dtype":"BF16","shape":[],"data_offsets":[4,6]},
          "single":{"dtype":"F32","shape":[1],"data_offsets":[6,10]},
          "double":{"dtype":"F64","shape":[1],"data_offsets":[10,18]},
          "counter":{"dtype":"I8","shape":[1],"data_offsets":[18,19]}})",
      "\0\x3c\0\xc1\x40\x40\0\0\0\x3f\0\0\0\0\0\0\x10\x40\7"s));
  CHECK(arrays.size() == 4);
  CHECK(arrays.at("half").shape == Extents{1, 2});
  CHECK(arrays.at("half").values == std::vector{1.0F, -2.5F});
  CHECK(arrays.at("brain").values == std::vector{3.0F});
  CHECK(arrays.at("single").values == std::vector{0.5F});
  CHECK(arrays.at("double").values == std::vector{4.0F});
}

TEST_CASE("safetensors whose sizes do not add up are refused") {
  const auto parse = [](const std::string& shape, const std::string& offsets) {
    parse_safetensors(safetensors(
        R"({"w":{"dtype":"F32","shape":)" + shape + R"(,"data_offsets":)" + offsets + "}}",
        "12345678"));
  };
  CHECK_NOTHROW(parse("[2]", "[0,8]"));
  CHECK_THROWS_WITH(parse("[3]", "[0,12]"), mentions("ends within the tensor w"));
  CHECK_THROWS_WITH(parse("[3]", "[0,8]"), mentions("does not match its shape"));
  CHECK_THROWS_WITH(parse("[3]", "[-4,8]"), mentions("-4 is no valid size"));
  CHECK_THROWS_WITH(parse("[65536,65536,65536,65536]", "[0,0]"), mentions("impossible"));
  CHECK_THROWS_WITH(parse(std::string(100000, '['), ""), mentions("nested too deeply"));
  CHECK_THROWS_WITH(parse_safetensors("PK\3\4 a zipped pickle"), mentions("pth_to_safetensors"));
}

TEST_CASE(".npy files are read back as written") {
  const test::TemporaryFolder folder;
  const Array matrix{{2, 3}, {1, 2, 3, 4, 5, -6.5}};
  write_file(folder / "a.npy", encode_npy(matrix));
  CHECK(test::read_npy(folder / "a.npy").shape == matrix.shape);
  CHECK(test::read_npy(folder / "a.npy").values == matrix.values);
  CHECK(read_file(folder / "a.npy").size() == 128 + 6 * sizeof(float));

  write_file(folder / "b.npy", encode_npy(std::vector<std::int32_t>{7, -1}));
  CHECK(test::read_npy(folder / "b.npy").values == std::vector{7.0F, -1.0F});
}

TEST_CASE("Base64 matches the examples of RFC 4648") {
  CHECK(encode_base64("").empty());
  CHECK(encode_base64("f") == "Zg==");
  CHECK(encode_base64("fo") == "Zm8=");
  CHECK(encode_base64("foobar") == "Zm9vYmFy");
}

TEST_CASE("writing to a link replaces its file, and keeps the link") {
  const test::TemporaryFolder folder;
  write_file(folder / "file", "old");
  std::filesystem::create_symlink("file", folder / "link");
  write_file(folder / "link", "new");
  CHECK(std::filesystem::is_symlink(folder / "link"));
  CHECK(read_file(folder / "file") == "new");
}

}  // namespace
}  // namespace recto

#include "recto/io/model_file.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

#include <nlohmann/json.hpp>
#include <random>

#include "recto/io/bytes.h"
#include "recto/io/file.h"
#include "support/test.h"

namespace recto {
namespace {

using test::mentions;

// Row r of the matrix reaches 127 * 2^-r, so each row needs a scale of its own.
NamedArrays tensors() {
  Array matrix{{8, 512}, std::vector<float>(8 * 512)};
  for (int i = 0; i < 8 * 512; ++i) matrix.values[i] = std::ldexp(i % 255 - 127, -(i / 512));
  return {{"bias", {{3}, {0.1F, -0.2F, 1e-9F}}}, {"matrix", matrix}};
}

std::string encode(Storage storage, const NamedArrays& arrays = tensors()) {
  return encode_model_file({{"task", "layout"}, {"labels", {"ש", "b"}}}, arrays, storage);
}

// A file that a faulty writer made has a checksum that matches.
std::string with_new_checksum(std::string bytes) {
  bytes.resize(bytes.size() - 8);
  append<std::uint64_t>(bytes, XXH3_64bits(bytes.data(), bytes.size()));
  return bytes;
}

TEST_CASE("a model file gives back what was written") {
  const auto [storage, bytes_per_value] = GENERATE(
      table<Storage, int>({{Storage::kFp32, 4}, {Storage::kFp16, 2}, {Storage::kInt8, 1}}));
  const test::TemporaryFolder folder;
  write_file(folder / "m.recto", encode(storage));
  const ModelFile file = ModelFile::open(folder / "m.recto");
  CHECK(file.task() == "layout");
  CHECK(file.header().at("labels").at(0) == "ש");
  CHECK(file.file_size() / 4096 == static_cast<std::size_t>(bytes_per_value));
  CHECK(file.floats("matrix", {8, 512}) == tensors()["matrix"].values);
  CHECK(file.floats("bias", {3}) == tensors()["bias"].values);
  CHECK_FALSE(file.has("weight"));
  CHECK_THROWS_WITH(file.floats("weight", {3}), mentions("no tensor weight"));
  CHECK_THROWS_WITH(file.floats("bias", {4}),
                    mentions("bias is [3] where the architecture needs [4]"));
}

TEST_CASE("the bytes of format version 1 never change") {
  CHECK(ModelFile::from_bytes(encode(Storage::kFp16)).checksum() == "9cdc165434e25ae3");
  CHECK(ModelFile::from_bytes(encode(Storage::kInt8)).checksum() == "963f4377420df392");
}

TEST_CASE("values that a storage cannot hold are not lost") {
  NamedArrays arrays = tensors();
  arrays["matrix"].values[0] = 1e6;
  CHECK(ModelFile::from_bytes(encode(Storage::kFp16, arrays)).floats("matrix", {8, 512})[0] == 1e6);
  arrays["matrix"].values[0] = NAN;
  CHECK_THROWS_WITH(encode(Storage::kInt8, arrays), mentions("matrix holds an infinity or a NaN"));
}

TEST_CASE("a damaged model file is refused with the cause") {
  const std::string bytes = encode(Storage::kInt8);
  const auto changed = [&](std::size_t at, char value) {
    return std::string(bytes).replace(at, 1, 1, value);
  };
  CHECK_THROWS_WITH(ModelFile::from_bytes(changed(0, 'x')), mentions("not a .recto file"));
  CHECK_THROWS_WITH(ModelFile::from_bytes(changed(8, 2)), mentions("format version 2"));
  CHECK_THROWS_WITH(ModelFile::from_bytes(changed(2000, 1)), mentions("checksum"));
  CHECK_THROWS_WITH(ModelFile::from_bytes(bytes.substr(0, 999)), mentions("it has 999 bytes"));
  CHECK_THROWS_WITH(ModelFile::from_bytes(bytes.substr(0, 10)), mentions("ends after 10 bytes"));
  CHECK_THROWS_WITH(ModelFile::from_bytes(with_new_checksum(changed(bytes.find("512"), '9'))),
                    mentions("matrix is out of order or out of bounds"));
}

TEST_CASE("no header makes the reader leave the file") {
  const std::string bytes = encode(Storage::kInt8);
  std::mt19937 random(1);
  int refused = 0;
  for (int trial = 0; trial < 2000; ++trial) {
    std::string changed = bytes;
    changed[8 + random() % 230] = "0199-.,e[]\xff"[random() % 12];
    try {
      ModelFile::from_bytes(with_new_checksum(changed)).all_floats();
    } catch (const std::runtime_error&) {
      ++refused;
    }
  }
  CHECK(refused > 1000);
}

}  // namespace
}  // namespace recto

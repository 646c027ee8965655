// libFuzzer's entry to the parsers that we wrote. $RECTO_FUZZ chooses one; see tests/fuzz/run.sh.
// A parser may refuse its input with a runtime_error. Anything else is a finding.

#define XXH_INLINE_ALL
#include <xxhash.h>

#include <cstdlib>
#include <fstream>
#include <map>

#include "recto/io/bytes.h"
#include "recto/io/codecs/codecs.h"
#include "recto/io/codecs/orientation.h"
#include "recto/io/label_table.h"
#include "recto/io/model_file.h"
#include "recto/io/result_file.h"
#include "recto/io/safetensors.h"

namespace recto {
namespace {

File file_of(std::string_view bytes) {
  File file = File::in_memory();
  file.write(bytes);
  return file;
}

std::string path_of(const File& file) {
  return "/proc/self/fd/" + std::to_string(file.descriptor());
}

// The input is the JSON. No fuzzer would guess the sizes and the checksum around it.
void fuzz_model(std::string_view json) {
  const std::size_t body_size = (24 + json.size() + 63) / 64 * 64 + 256;
  std::string bytes = "\x89RECTO\r\n";
  append<std::uint32_t>(bytes, 1);
  append<std::uint32_t>(bytes, json.size());
  append<std::uint64_t>(bytes, body_size + 8);
  bytes.append(json).resize(body_size, '\x3c');
  append<std::uint64_t>(bytes, XXH3_64bits(bytes.data(), bytes.size()));
  ModelFile::from_bytes(bytes).all_floats();
}

void fuzz_safetensors(std::string_view json) {
  std::string bytes;
  append<std::uint64_t>(bytes, json.size());
  parse_safetensors(bytes.append(json).append(64, '\x3c'));
}

void fuzz_table(std::string_view text) {
  read_label_table(path_of(file_of(text)),
                   text.size() % 2 == 0 ? LabelKind::kClass : LabelKind::kFormula);
}

// The input is what an earlier run left in the file "results".
void fuzz_resume(std::string_view earlier) {
  const Record record{"a.png", 0, {{"label", std::string("U")}}, {}};
  const RecordFormat format(static_cast<RecordStyle>(earlier.size() % 4), record.fields);
  // Neither write_file() nor finish(), since both wait for the disk.
  std::ofstream("results.run.json") << "{}";
  std::ofstream("results") << earlier;
  ResultFile results("results", format, {}, true);
  for (int page = 0; page < 3; ++page) {
    if (!results.already_has(record.path, page)) results.write(record);
  }
}

void fuzz_image(std::string_view bytes) {
  const File file = file_of(bytes);
  codecs::exif_orientation(file);
  // The other formats are read by libraries, which have fuzzers of their own.
  if (bytes.starts_with("P")) read_image(path_of(file));
  const bool run_length = bytes.size() > 34 && load<std::uint32_t>(bytes, 14) >= 40 &&
                          load<std::uint32_t>(bytes, 30) - 1 < 2;
  // A few bytes may well describe a blank page of 400 megapixels, which is slow but right.
  if (run_length && (load<std::uint32_t>(bytes, 18) | load<std::uint32_t>(bytes, 22)) < 512) {
    codecs::read_bmp(file, {});
  }
}

}  // namespace
}  // namespace recto

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  static const auto parser = std::map<std::string, void (*)(std::string_view)>{
      {"image", recto::fuzz_image},
      {"model", recto::fuzz_model},
      {"resume", recto::fuzz_resume},
      {"safetensors", recto::fuzz_safetensors},
      {"table",
       recto::fuzz_table}}.at(std::getenv("RECTO_FUZZ"));
  try {
    parser({reinterpret_cast<const char*>(data), size});
  } catch (const std::runtime_error&) {
    return 0;
  }
  return 0;
}

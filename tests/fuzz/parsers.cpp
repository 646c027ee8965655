// libFuzzer's entry to the parsers that we wrote. $RECTO_FUZZ chooses one; see tests/fuzz/run.sh.
// A parser may refuse its input with a runtime_error. Anything else is a finding.

#include <csignal>
#include <cstdlib>
#include <fstream>
#include <map>

#include "recto/api/label_table.h"
#include "recto/api/result_file.h"
#include "recto/io/bytes.h"
#include "recto/io/checksum.h"
#include "recto/io/codecs/chunks.h"
#include "recto/io/codecs/jpeg2000_check.h"
#include "recto/io/codecs/metadata.h"
#include "recto/io/codecs/pdf_pages.h"
#include "recto/io/codecs/scanner.h"
#include "recto/io/model_file.h"
#include "recto/io/safetensors.h"
#include "recto/io/utf8.h"

namespace recto {
namespace {

File file_of(std::string_view bytes) {
  File file = File::in_memory();
  file.write(bytes);
  return file;
}

// The input is the JSON, or else the start of a file. No fuzzer would guess a size or a checksum.
void fuzz_model(std::string_view input) {
  std::string bytes(input);
  if (input.starts_with('{')) {
    bytes = "\x89RECTO\r\n";
    append<std::uint32_t>(bytes, 1);
    append<std::uint32_t>(bytes, input.size());
    append<std::uint64_t>(bytes, 0);
    bytes.append(input).resize((bytes.size() + 63) / 64 * 64 + 256, '\x3c');
  }
  if (bytes.size() >= 24) {
    std::string size;
    append<std::uint64_t>(size, bytes.size() + 8);
    bytes.replace(16, 8, size);
    append<std::uint64_t>(bytes, checksum_of(bytes));
  }
  for (const auto& [name, array] : ModelFile::from_bytes(bytes).all_floats()) {
    if (array.values.size() != element_count(array.shape)) std::abort();
  }
}

// The input is the JSON, or else a whole file.
void fuzz_safetensors(std::string_view input) {
  std::string bytes;
  if (input.starts_with('{')) append<std::uint64_t>(bytes, input.size());
  for (const auto& [name, array] : parse_safetensors(bytes.append(input).append(64, '\x3c'))) {
    if (array.values.size() != element_count(array.shape)) std::abort();
  }
}

// Whether a row might name a file outside the table's folder, and so depend on the machine.
bool leaves_folder(std::string_view text) {
  bool in_word = false;
  for (const unsigned char c : text) {
    if (!in_word && (c == '/' || c == '\\')) return true;
    in_word = c != '\n' && (in_word || std::isalnum(c) != 0);
  }
  return text.find("..") != std::string_view::npos;
}

void fuzz_table(std::string_view text) {
  const std::string table = "scans/table";
  std::ofstream(table) << text;
  if (leaves_folder(read_text(table))) return;
  const std::vector<std::string> classes{"C", "U", "simple"};
  for (const LabelRow& row :
       read_label_table(table, static_cast<LabelKind>(text.size() % 3), classes)) {
    if (!is_utf8(row.label) || row.page < 0) std::abort();
  }
}

// The input is a digit for the style, then what an earlier run left in its result file, then
// perhaps a zero byte and what it left as provenance.
void fuzz_resume(std::string_view input) {
  if (input.size() < 2 || input[1] == '\0') return;
  const auto style = static_cast<RecordStyle>(input[0] & 3);
  const std::size_t end = std::min(input.find('\0', 1), input.size());
  const std::string_view earlier = input.substr(1, end - 1);
  std::ofstream("results") << earlier;
  std::ofstream("results.run.json")
      << (end < input.size() ? input.substr(end + 1) : "\"version\": \"0.3.0\"\n\"m\": \"1\"");

  // No whole line is ever lost, whether the run is refused or not. In CSV, only the last record's
  // path may have several, and so be half written.
  std::string_view lines = earlier.substr(0, earlier.find_last_of("\r\n") + 1);
  if (style == RecordStyle::kCsv) lines = lines.substr(0, lines.rfind(R"("c/"")"));
  const auto check_lines = [&] {
    if (!read_file("results").starts_with(lines)) std::abort();
  };
  try {
    Record record{{}, 0, {{"label", std::string("U")}}, {}};
    ResultFile results("results", RecordFormat(style, record.fields),
                       {{"version", "1"}, {"m", "1"}}, true);
    for (const auto& [path, page] :
         {std::pair{"a.png", 0}, {"b.tif", 1}, {"b.tif", 2}, {"c/d.png", 0}, {"c/\"\n\xff", 0}}) {
      record.path = path;
      record.page = page;
      if (!results.already_has(path, page)) results.write(record);
    }
    results.finish();
  } catch (const std::runtime_error&) {
    return check_lines();
  }
  check_lines();
}

// A few bytes may well describe a blank page of 400 megapixels, which is slow but right. Such a
// page is cut off by refusing its memory.
std::size_t largest_allocation = SIZE_MAX;

// libjpeg takes its memory before we do.
bool is_large_jpeg(const File& file) {
  return std::ranges::any_of(codecs::marker_segments(file, 2, '\xda'), [&](const auto& segment) {
    const std::string size = file.read_at(segment.offset + 1, 4);
    return (segment.type[0] & 0xf4) == 0xc0 &&
           codecs::number_at(size, 0, 2) * codecs::number_at(size, 2, 2) > 1 << 18;
  });
}

// What is read here without Poppler, OpenJPEG or stb_image, which have fuzzers of their own.
void read_pages(std::string_view bytes) {
  File file = file_of(bytes);
  codecs::metadata_of(file);
  if (bytes.substr(0, 1024).find("%PDF-") != std::string_view::npos) {
#ifndef RECTO_MINIMAL
    for (const codecs::PdfPage& page : codecs::find_pdf_pages(file)) {
      for (const codecs::EmbeddedStream& stream : page.streams) {
        if (stream.codec == codecs::EmbeddedStream::Codec::kDeflate) check_embedded(file, stream);
      }
    }
#endif
    return;
  }
  if (bytes.starts_with('\0') || bytes.starts_with("\xff\x4f")) {
#ifndef RECTO_MINIMAL
    codecs::check_codestream(file, std::min(bytes.find("\xff\x4f"), bytes.size()));
#endif
    return;
  }
  const bool is_jpeg = bytes.starts_with("\xff\xd8");
  if (kMinimalBuild ? is_jpeg || bytes.starts_with("\x89PNG") : is_jpeg && is_large_jpeg(file))
    return;
  const auto document = open_document(std::move(file));
  for (int index = 0; index < std::min(document->page_count(), 4); ++index) {
    const Image page = document->read(index, {.grey = bytes.size() % 2 == 0});
    if (page.pixels.empty() || page.pixels.size() != page.height * page.row_size()) std::abort();
  }
}

void fuzz_image(std::string_view bytes) {
  const std::unique_ptr<std::size_t, void (*)(std::size_t*)> lift(
      &largest_allocation, [](std::size_t* limit) { *limit = SIZE_MAX; });
  largest_allocation = 1 << 19;
  try {
    read_pages(bytes);
  } catch (const std::bad_alloc&) {
    return;
  }
}

}  // namespace
}  // namespace recto

void* operator new(std::size_t size, const std::nothrow_t& /*tag*/) noexcept {
  return size <= recto::largest_allocation ? std::malloc(size) : nullptr;
}
void* operator new(std::size_t size) {
  void* memory = operator new(size, std::nothrow);
  if (memory == nullptr) throw std::bad_alloc();
  return memory;
}
void operator delete(void* memory) noexcept {
  std::free(memory);
}
void operator delete(void* memory, std::size_t /*size*/) noexcept {
  std::free(memory);
}

// libFuzzer has no limit on CPU time, but ends in good order on SIGUSR1.
extern "C" int LLVMFuzzerInitialize(int* /*count*/, char*** /*arguments*/) {
  std::signal(SIGXCPU, [](int) { std::raise(SIGUSR1); });
  return 0;
}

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

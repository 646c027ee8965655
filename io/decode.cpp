#include "recto/io/decode.h"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdio>

#include "recto/io/codecs/codecs.h"
#include "recto/io/codecs/metadata.h"

namespace recto {
namespace {

using namespace std::string_view_literals;
using Open = std::unique_ptr<Document> (*)(File);

template <Image (*Read)(const File&, const DecodeOptions&)>
class SinglePage : public Document {
 public:
  explicit SinglePage(File file) : file_(std::move(file)), metadata_(codecs::metadata_of(file_)) {}
  static std::unique_ptr<Document> open(File file) {
    return std::make_unique<SinglePage>(std::move(file));
  }

  // Later images are counted, so that each gets an error and none is missed in silence.
  int page_count() const override { return 1 + metadata_.later_images; }

  Image read(int index, const DecodeOptions& options) const override {
    if (index > 0)
      throw std::runtime_error("only the first image of a file in this format is read");
    errno = 0;
    return codecs::as_displayed(Read(file_, options), metadata_.geometry, options);
  }

 private:
  File file_;
  codecs::Metadata metadata_;
};

#ifdef RECTO_MINIMAL
constexpr Open kPng = SinglePage<codecs::read_with_stb>::open, kJpeg = kPng;
constexpr Open kTiff = nullptr, kJpeg2000 = nullptr, kWebp = nullptr, kPdf = nullptr;
#else
constexpr Open kPng = SinglePage<codecs::read_png>::open;
constexpr Open kJpeg = SinglePage<codecs::read_jpeg>::open;
constexpr Open kTiff = codecs::open_tiff;
constexpr Open kJpeg2000 = SinglePage<codecs::read_jpeg2000>::open;
constexpr Open kWebp = SinglePage<codecs::read_webp>::open;
constexpr Open kPdf = codecs::open_pdf;
#endif

struct Format {
  std::string_view name;
  // How such a file may start. A '?' stands for any byte.
  std::vector<std::string_view> signatures;
  std::vector<std::string_view> extensions;
  // Null for an image that this build cannot read, which must not be passed over in silence.
  Open open;
};

const std::vector<Format>& formats() {
  static const std::vector<Format> all{
      {"PNG", {"\x89PNG"}, {".png"}, kPng},
      {"JPEG", {"\xff\xd8\xff"}, {".jpg", ".jpeg", ".jpe", ".jfif"}, kJpeg},
      {"TIFF", {"II*\0"sv, "MM\0*"sv, "II+\0"sv, "MM\0+"sv}, {".tif", ".tiff"}, kTiff},
      {"JPEG 2000",
       {"\0\0\0\x0cjP  "sv, "\xff\x4f\xff\x51"},
       {".jp2", ".j2k", ".j2c", ".jpf", ".jpx"},
       kJpeg2000},
      {"WebP", {"RIFF????WEBP"}, {".webp"}, kWebp},
      {"PDF", {"%PDF-"}, {".pdf"}, kPdf},
      {"BMP", {"BM?????????????\0\0\0"sv}, {".bmp"}, SinglePage<codecs::read_bmp>::open},
      {"GIF", {"GIF87a", "GIF89a"}, {".gif"}, codecs::open_gif},
      {"PNM", {}, {".pbm", ".pgm", ".ppm", ".pnm"}, codecs::open_pnm},
      {"HEIF",
       {"????ftyphei", "????ftypmif1", "????ftypavif"},
       {".heic", ".heif", ".avif"},
       nullptr},
      {"JPEG XL", {"\0\0\0\x0cJXL "sv}, {".jxl"}, nullptr},
      {"DjVu", {"AT&TFORM"}, {".djvu", ".djv"}, nullptr},
      {"Photoshop", {"8BPS"}, {".psd", ".psb"}, nullptr},
      {"PAM", {"P7\nWIDTH"}, {".pam"}, nullptr},
      {"PCX", {}, {".pcx", ".dcx"}, nullptr},
      {"TGA", {}, {".tga"}, nullptr},
      {"JBIG2", {"\x97JB2"}, {".jb2", ".jbig2", ".jbg"}, nullptr},
      {"JPEG XR", {"II\xbc"}, {".jxr", ".wdp"}, nullptr},
      {"MrSID", {}, {".sid"}, nullptr},
      {"camera raw",
       {"????ftypcrx ", "FUJIFILM", "IIRO"},
       {".cr3", ".raf", ".orf", ".rw2"},
       nullptr}};
  return all;
}

bool matches(std::string_view head, std::string_view signature) {
  return std::ranges::equal(head.substr(0, signature.size()), signature,
                            [](char byte, char wanted) { return wanted == '?' || byte == wanted; });
}

// Two letters are too weak a signature: a note may well start with "P1".
bool is_pnm(const std::string& head) {
  if (head.size() < 4 || head[0] != 'P' || head[1] < '1' || head[1] > '6') return false;
  const std::size_t next = head.find_first_not_of(" \t\r\n", 2);
  unsigned size = 0;
  return next > 2 && next < head.size() &&
         (head[next] == '#' || std::sscanf(&head[next], "%9u %9u", &size, &size) == 2);
}

const Format* format_by_content(const File& file) {
  const std::string head = file.read_at(0, 64);
  for (const Format& format : formats()) {
    const auto matches_head = [&](std::string_view signature) { return matches(head, signature); };
    if (format.name == "PNM" ? is_pnm(head)
                             : std::ranges::any_of(format.signatures, matches_head)) {
      return &format;
    }
  }
  return nullptr;
}

// PDF readers allow a kilobyte before the signature. That is too weak a sign to pick files from a
// folder by: notes and archives may have it too.
const Format* format_by_late_signature(const File& file) {
  if (file.read_at(0, 1024).find("%PDF-") == std::string::npos) return nullptr;
  return &*std::ranges::find(formats(), "PDF", &Format::name);
}

// Decoders need to seek, so what comes through a pipe is copied first.
File open_seekable(const std::filesystem::path& path) {
  File file = path == "-" ? File(::dup(STDIN_FILENO)) : File(path, O_RDONLY);
  if (::lseek(file.descriptor(), 0, SEEK_CUR) == 0) return file;
  File copy = File::in_memory();
  copy.write(file.read_rest());
  return copy;
}

}  // namespace

std::unique_ptr<Document> open_document(const std::filesystem::path& path) {
  return open_document(open_seekable(path));
}

std::unique_ptr<Document> open_document(File file) {
  const Format* format = format_by_content(file);
  if (format == nullptr) format = format_by_late_signature(file);
  if (format == nullptr) {
    throw std::runtime_error(file.size() == 0 ? "the file is empty"
                                              : "not an image in any format that recto reads");
  }
  if (format->open == nullptr) {
    throw std::runtime_error("this build of recto does not read " + std::string(format->name));
  }
  return format->open(std::move(file));
}

Image read_image(const std::filesystem::path& path, const DecodeOptions& options) {
  return open_document(path)->read(0, options);
}

bool has_image_extension(const std::filesystem::path& path) {
  std::string extension = path.extension();
  // Not by tolower, which in a Turkish locale leaves the I of ".TIF".
  for (char& c : extension) c = c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c;
  return std::ranges::any_of(formats(), [&](const Format& format) {
    return std::ranges::count(format.extensions, extension) > 0;
  });
}

bool claims_to_be_image(const std::filesystem::path& path) {
  // macOS leaves a "._NAME" of metadata beside each file that it copies to a foreign disk.
  const std::string name = path.filename();
  const bool may_be_metadata = name.starts_with("._");
  if (has_image_extension(path) && !may_be_metadata) return true;
  try {
    return format_by_content(File(path, O_RDONLY)) != nullptr;
  } catch (const std::system_error&) {
    return name.find('.') == std::string::npos;
  }
}

std::vector<std::string_view> readable_formats() {
  std::vector<std::string_view> names;
  for (const Format& format : formats()) {
    if (format.open != nullptr) names.push_back(format.name);
  }
  return names;
}

}  // namespace recto

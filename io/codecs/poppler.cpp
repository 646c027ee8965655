#include "recto/io/codecs/poppler.h"

#include <sys/resource.h>
#include <sys/wait.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <csignal>
#include <cstdio>
#include <cstring>
#include <optional>
#include <sstream>

#include "recto/io/codecs/codecs.h"
#include "recto/io/codecs/subprocess.h"
#include "recto/io/machine_error.h"

namespace recto::codecs {
namespace {

using Phrases = std::initializer_list<std::string_view>;

bool mentions(std::string_view text, Phrases phrases) {
  return std::ranges::any_of(
      phrases, [&](std::string_view phrase) { return text.find(phrase) != std::string::npos; });
}

std::vector<std::string> lines_of(const std::string& text) {
  std::vector<std::string> lines;
  std::istringstream stream(text);
  for (std::string line; std::getline(stream, line);) lines.push_back(line);
  return lines;
}

// Poppler draws around what it cannot read, and succeeds. Its errors are taken for damage, except
// those that sloppy writers cause and that cost no ink; its warnings only where a codec gives them.
bool means_damage(std::string_view message) {
  if (message.starts_with("Corrupt JPEG data")) {
    return !mentions(message, {"extraneous"}) ||
           mentions(message, {"0xd0", "0xd1", "0xd2", "0xd3", "0xd4", "0xd5", "0xd6", "0xd7"});
  }
  if (message.starts_with("Syntax Warning")) {
    return mentions(message, {"Stream too short", "segment too long", "EPH marker",
                              "inconsistent with stream length"});
  }
  const bool is_error = message.starts_with("Syntax Error") || message.starts_with("I/O Error") ||
                        message.starts_with("Internal Error") ||
                        message.starts_with("Bogus memory");
  // clang-format off
  return is_error && !mentions(message, {
      // The file's structure, which is repaired, and JPEG 2000 with no boxes, which is tried again.
      "xref", "XRef", "'Length'", "'endstream'", "name token is longer",
      "Dictionary key must be", "first box must be",
      // What is not drawn.
      "Annot", "annot", "Page transition", "Page duration", "Page thumb", "additional action",
      "Marked", "MC Type", "DID NOT find", "destination", "NameTree", "form field", "FormField",
      // Operators that have nothing to do, or too much to do it with.
      "No path in", "No current point", "state guard", "more q than Q", "Too many (",
      "Singular matrix", "ExtGState", "trying to use it",
      // Fonts and colours for which it has a stand-in.
      "Embedded font", "identity encoding", "widths", "font encoding", "ToUnicode", "CMap entry",
      "ICCBased", "Can't create transform", "Can't create Lab"});
  // clang-format on
}

bool has_memory_limit() {
  return std::ranges::any_of(std::array{RLIMIT_AS, RLIMIT_DATA}, [](auto resource) {
    rlimit limit{};
    return ::getrlimit(resource, &limit) == 0 && limit.rlim_cur != RLIM_INFINITY;
  });
}

// OpenJPEG says the same of a size that no machine has, which without a limit is the likelier
// cause.
bool means_no_memory(std::string_view messages) {
  return mentions(messages, {"Out of memory", "bad_alloc", "Cannot allocate memory"}) ||
         (has_memory_limit() && mentions(messages, {"enough memory", "exceeds system limits",
                                                    "Cannot decode tile, memory error"}));
}

// The file goes in as a descriptor, so that no name is ever taken for an option.
Subprocess start(std::vector<std::string> arguments, const File& pdf) {
  arguments.emplace_back("/dev/stdin");
  try {
    return {std::move(arguments), pdf};
  } catch (const MachineError& error) {
    throw MachineError(std::string("PDF needs Poppler (package poppler-utils): ") + error.what());
  }
}

bool reads_a_sound_pdf(const std::string& program) {
  const File pdf = File::in_memory();
  pdf.write(
      "%PDF-1.4\n1 0 obj <</Type/Catalog/Pages 2 0 R>> endobj\n"
      "2 0 obj <</Type/Pages/Kids[3 0 R]/Count 1>> endobj\n"
      "3 0 obj <</Type/Page/Parent 2 0 R/MediaBox[0 0 9 9]>> endobj\n"
      "trailer <</Root 1 0 R>>\n%%EOF\n");
  Subprocess process = start({program}, pdf);
  return !process.read_rest().empty() && process.wait() == 0;
}

// Throws unless the program succeeded and gave all that it should.
void finish(Subprocess& process, const std::string& program, bool output_is_whole) {
  const int status = process.wait();
  const std::string name = "Poppler's " + program;
  if (means_no_memory(process.messages())) throw MachineError(name + " has not enough memory");
  if (status == 0 && output_is_whole) return;

  // A wrapper script passes on a signal as 128 more than its number.
  const int signal =
      WIFSIGNALED(status) ? WTERMSIG(status) : std::max(WEXITSTATUS(status) - 128, 0);
  const std::vector<std::string> messages = lines_of(process.messages().substr(0, 200));
  const std::string cause = signal > 0          ? ::strsignal(signal)
                            : !messages.empty() ? messages[0]
                                                : "status " + std::to_string(WEXITSTATUS(status));
  const bool crashed =
      signal == SIGSEGV || signal == SIGABRT || signal == SIGFPE || signal == SIGILL;
  if (signal > 0 && !crashed) throw MachineError(name + " was ended by a signal: " + cause);
  // A file on which it fails would stop every later run too, so that file takes the blame.
  if (!reads_a_sound_pdf(program)) throw MachineError(name + " does not work: " + cause);
  throw BadImage("cannot read PDF: " + (crashed ? name + " crashed: " : "") + cause);
}

// Not by scanf or to_string, which follow the host program's locale.
Poppler::Size size_in(std::string_view text) {
  Poppler::Size size;
  for (double* side : {&size.width, &size.height}) {
    text.remove_prefix(std::min(text.find_first_not_of(" x"), text.size()));
    text.remove_prefix(std::from_chars(text.begin(), text.end(), *side).ptr - text.begin());
  }
  return size;
}

std::string text_of(double number) {
  std::array<char, 64> text{};
  return {text.data(),
          std::to_chars(text.begin(), text.end(), number, std::chars_format::fixed).ptr};
}

// pdftoppm writes each page as a raw PNM of 8 bits, with a header of three lines.
std::optional<Image> read_page(Subprocess& process) {
  std::string header;
  for (char c = 0; std::ranges::count(header, '\n') < 3; header += c) {
    if (header.size() > 32 || process.read(&c, 1) == 0) return std::nullopt;
  }
  int kind = 0;
  int width = 0;
  int height = 0;
  if (std::sscanf(header.c_str(), "P%1d %7d %7d", &kind, &width, &height) != 3 || width < 1 ||
      height < 1 || std::int64_t{width} * height > 2 * kPixelLimit) {
    return std::nullopt;
  }
  Image page = Image::filled(width, height, 0, kind == 6 ? 3 : 1);
  if (process.read(page.pixels.data(), page.pixels.size()) < page.pixels.size())
    return std::nullopt;
  return page;
}

}  // namespace

Poppler::Poppler(const File& pdf) : pdf_(pdf) {
  Subprocess process = start({"pdfinfo", "-l", "1000000"}, pdf);
  const std::string report = '\n' + process.read_rest();
  // The title and the like come first, and may hold anything.
  const std::size_t pages = report.rfind("\nPages:");
  finish(process, "pdfinfo", pages != std::string::npos);
  for (const std::string& line : lines_of(report.substr(pages))) {
    int length = 0;
    std::sscanf(line.c_str(), "Page %*d size:%n", &length);
    if (length > 0) sizes_.push_back(size_in(std::string_view(line).substr(length)));
  }
  if (sizes_.empty()) throw std::runtime_error("the PDF has no pages");
  for (const std::string& message : lines_of(process.messages())) {
    // When it passes over a page, those that follow are drawn under the wrong numbers.
    if (!mentions(message, {"Kid object", "Kids object"})) opening_messages_.insert(message);
  }
}

std::vector<Image> Poppler::draw(int first, int count, double resolution, bool grey) const {
  std::vector<std::string> arguments{
      "pdftoppm", "-f", std::to_string(first + 1), "-l", std::to_string(first + count),
      "-cropbox", "-r", text_of(resolution)};
  if (grey) arguments.emplace_back("-gray");
  Subprocess process = start(std::move(arguments), pdf_);
  std::vector<Image> pages;
  while (std::optional<Image> page = read_page(process)) pages.push_back(std::move(*page));
  finish(process, "pdftoppm", std::ssize(pages) == count);
  for (const std::string& message : lines_of(process.messages())) {
    if (means_damage(message) && !opening_messages_.contains(message)) {
      throw damaged("PDF", message.substr(0, 200));
    }
  }
  return pages;
}

}  // namespace recto::codecs

// PDF, through Poppler's programs.

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <sstream>

#include "recto/io/codecs/codecs.h"
#include "recto/io/codecs/page_builder.h"

namespace recto::codecs {
namespace {

constexpr int kDotsPerInch = 300;

// Runs a program on the PDF and gives its output. The file goes in as a descriptor, so that no
// name is ever taken for an option.
File run_poppler(std::vector<std::string> arguments, const File& pdf) {
  arguments.emplace_back("/dev/stdin");
  std::vector<char*> pointers(arguments.size() + 1);
  std::ranges::transform(arguments, pointers.begin(),
                         [](std::string& text) { return text.data(); });
  File output = File::in_memory();
  const File messages = File::in_memory();
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, pdf.descriptor(), STDIN_FILENO);
  posix_spawn_file_actions_adddup2(&actions, output.descriptor(), STDOUT_FILENO);
  posix_spawn_file_actions_adddup2(&actions, messages.descriptor(), STDERR_FILENO);
  pid_t child = 0;
  const int error = posix_spawnp(&child, pointers[0], &actions, nullptr, pointers.data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  if (error != 0) {
    throw std::system_error(error, std::generic_category(),
                            "PDF needs Poppler's " + arguments[0] + " (package poppler-utils)");
  }
  int status = -1;
  while (waitpid(child, &status, 0) < 0) {
    if (errno != EINTR)
      throw std::system_error(errno, std::generic_category(), "cannot wait for Poppler");
  }
  if (status != 0) {
    const std::string text = messages.read_at(0, 200);
    throw std::runtime_error("cannot read PDF: " + text.substr(0, text.find('\n')));
  }
  return output;
}

// Whether the end mark is near the end, not counting what pads the file to a size of block.
bool has_end_mark(const File& file) {
  constexpr std::uint64_t kReach = 1024;
  constexpr std::string_view kPadding("\0 \t\r\n\x1a\xff", 7);
  const auto text_before = [&](std::uint64_t end) {
    const std::uint64_t size = std::min(end, kReach);
    return file.read_at(end - size, size);
  };
  for (std::uint64_t end = file.size(); end > 0; end -= std::min(end, kReach)) {
    const std::string text = text_before(end);
    const std::size_t last = text.find_last_not_of(kPadding);
    if (last == std::string::npos) continue;
    return text_before(end - text.size() + last + 1).find("%%EOF") != std::string::npos;
  }
  return false;
}

class Pdf : public Document {
 public:
  explicit Pdf(File file) : file_(std::move(file)) {
    // Poppler would repair a file that is cut short, and draw what is left of its pages.
    if (!has_end_mark(file_)) throw truncated("PDF", file_);
    const File report = run_poppler({"pdfinfo", "-l", "1000000"}, file_);
    const std::string text = report.read_at(0, report.size());
    // The title and the like come first, and may hold anything.
    std::istringstream lines(text.substr(text.rfind("\nPages:") + 1));
    for (std::string line; std::getline(lines, line);) {
      Size size{};
      if (std::sscanf(line.c_str(), "Page %*d size: %lf x %lf", &size.width, &size.height) == 2) {
        sizes_.push_back(size);
      }
    }
    if (sizes_.empty()) throw std::runtime_error("the PDF has no pages");
  }

  int page_count() const override { return static_cast<int>(sizes_.size()); }

  Image read(int index, const DecodeOptions& options) const override {
    const auto dots = [](double points) {
      if (!(points > 0 && points < 1e6)) throw std::runtime_error("the page's size is impossible");
      return static_cast<int>(points * kDotsPerInch / 72) + 1;
    };
    const Size size = sizes_.at(index);
    const double reduction = reduction_for(dots(size.width), dots(size.height), options);
    const std::string page = std::to_string(index + 1);
    std::vector<std::string> arguments{
        "pdftoppm", "-f",       page, "-l",
        page,       "-cropbox", "-r", std::to_string(kDotsPerInch / reduction)};
    if (options.grey) arguments.emplace_back("-gray");
    // Poppler rounds sizes up, which must not cause one more halving.
    Image image = read_pnm(run_poppler(std::move(arguments), file_), {options.grey, kPixelLimit});
    // With too little memory for the page, pdftoppm succeeds and gives one pixel.
    if (image.width == 1 && image.height == 1) throw std::runtime_error("Poppler drew no page");
    return image;
  }

 private:
  struct Size {  // in points
    double width;
    double height;
  };

  File file_;
  std::vector<Size> sizes_;
};

}  // namespace

std::unique_ptr<Document> open_pdf(File file) {
  return std::make_unique<Pdf>(std::move(file));
}

}  // namespace recto::codecs

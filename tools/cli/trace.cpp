#include "recto/io/file.h"
#include "recto/io/npy.h"
#include "tasks.h"

namespace recto::cli {

int run(const TraceCommand& command) {
  if (std::filesystem::is_directory(command.image)) {
    throw std::runtime_error(command.image + " is a folder: name one image");
  }
  const Trace trace = find_task(ModelFile::open(command.engine.model).task()).trace(command);
  const std::filesystem::path folder = command.folder;
  std::error_code error;
  std::filesystem::create_directories(folder, error);
  if (error) throw std::system_error(error, command.folder);
  // All are claimed before any is written, so that a refusal leaves no part of a trace.
  std::vector<std::pair<OutputFile, std::string>> files;
  const auto claim = [&](const std::string& name, std::string bytes) {
    files.emplace_back(OutputFile(folder / (name + ".npy"), command.force), std::move(bytes));
  };
  for (const auto& [name, array] : trace.arrays) claim(name, encode_npy(array));
  if (!trace.tokens.empty()) claim("tokens", encode_npy(trace.tokens));
  for (const auto& [file, bytes] : files) file.write(bytes);
  return kAllRead;
}

}  // namespace recto::cli

#include "recto/models/formula/import.h"

#include <nlohmann/json.hpp>

#include "commands.h"
#include "config.h"
#include "jobs.h"
#include "recto/models/layout/import.h"

namespace recto::cli {
namespace {

ImportedModel import_hvt(const ImportCommand& command, Storage storage) {
  if (command.config.empty() || command.vocabulary.empty() || !command.labels.empty() ||
      !command.preparation.empty()) {
    throw std::runtime_error(
        "--from doc2tex takes --config and --vocab, and no --labels or --preparation");
  }
  return import_doc2tex(command.checkpoint, read_config(command.config), command.vocabulary,
                        storage);
}

ImportedModel import_classifier(const ImportCommand& command, Storage storage) {
  if (!command.vocabulary.empty()) throw std::runtime_error("--vocab is for --from doc2tex");
  const nlohmann::json config =
      command.config.empty() ? nlohmann::json() : read_config(command.config);
  return import_convnext(
      command.checkpoint,
      {.source = command.source == "timm" ? ConvNextSource::kTimm : ConvNextSource::kTorchvision,
       .config = command.config.empty() ? nullptr : &config,
       .labels = command.labels,
       .binarises = command.preparation == "otsu",
       .storage = storage});
}

}  // namespace

int run(const ImportCommand& command) {
  const OutputFile output(command.output, command.force);
  const Storage storage = parse_storage(command.storage);
  const ImportedModel model = command.source == "doc2tex" ? import_hvt(command, storage)
                                                          : import_classifier(command, storage);
  output.write(model.bytes);
  for (const std::string& assumption : model.assumptions) complain("assumed " + assumption);
  return kAllRead;
}

}  // namespace recto::cli

#include "recto/models/formula/import.h"
#include "commands.h"
#include "engine.h"
#include "recto/models/layout/import.h"

namespace recto::cli {

int run(const ImportCommand& command) {
  refuse_to_replace(command.output, command.force);
  const Storage storage = parse_storage(command.storage);
  if (command.source == "doc2tex") {
    if (command.config.empty() || command.vocabulary.empty() || !command.labels.empty()) {
      throw std::runtime_error("--from doc2tex takes --config and --vocab, and no --labels");
    }
    import_doc2tex(command.checkpoint, command.config, command.vocabulary, command.output, storage);
    return kAllRead;
  }
  if (!command.config.empty() || !command.vocabulary.empty()) {
    throw std::runtime_error("--config and --vocab are for --from doc2tex");
  }
  const auto source =
      command.source == "timm" ? ConvNextSource::kTimm : ConvNextSource::kTorchvision;
  import_convnext(command.checkpoint, source, command.labels, command.output, storage);
  return kAllRead;
}

}  // namespace recto::cli

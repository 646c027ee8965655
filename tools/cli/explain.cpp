#include "recto/explain/explain.h"

#include "commands.h"
#include "engine.h"

namespace recto::cli {
namespace {

template <class Explain>
std::string about_image(const ExplainCommand& command, const Engine& engine,
                        const DecodeOptions& decoding, const Explain& explain) {
  return about_file(command.image, [&] {
    const auto document = open_document(command.image);
    const int pages = document->page_count();
    if (command.page > pages) {
      throw std::runtime_error("the file ends at page " + std::to_string(pages));
    }
    std::string name = std::filesystem::path(command.image).filename();
    if (pages > 1) name += ", page " + std::to_string(command.page);
    return explain({name, document->read(command.page - 1, decoding), engine.file()});
  });
}

std::string page_for(const ExplainCommand& command) {
  const Engine engine(command.engine, command.task);
  Context context(engine.backend(), command.engine.threads);
  const bool raw = command.reading.raw;
  if (command.task == "formula") {
    const auto reader = engine.load<FormulaReader>();
    return about_image(command, engine, FormulaReader::decode_options(raw),
                       [&](const explain::Subject& subject) {
                         return explain::formula_page(subject, reader, context, command.reading);
                       });
  }
  const auto classifier = engine.load<LayoutClassifier>();
  return about_image(command, engine, classifier.decode_options(raw),
                     [&](const explain::Subject& subject) {
                       return explain::layout_page(subject, classifier, context, raw);
                     });
}

}  // namespace

int run(const ExplainCommand& command) {
  const OutputFile output(command.output, command.force);
  output.write(page_for(command));
  return kAllRead;
}

}  // namespace recto::cli

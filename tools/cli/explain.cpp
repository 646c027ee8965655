#include "recto/explain/explain.h"

#include "commands.h"
#include "engine.h"

namespace recto::cli {
namespace {

template <class Explain>
std::string about_image(const ExplainCommand& command, const Engine& engine,
                        const DecodeOptions& decoding, const Explain& explain) {
  return about_file(command.image, [&] {
    const InputFile file = named_file(command.image);
    if (!file.error.empty()) throw std::runtime_error(file.error);
    const int page = file.first_page > 0 ? file.first_page : command.page;
    if (file.last_page > page || (command.page != 1 && command.page != page)) {
      throw std::runtime_error("an explanation is of one page");
    }
    const auto document = open_document(file.path);
    const int pages = document->page_count();
    if (page > pages) throw std::runtime_error("the file ends at page " + std::to_string(pages));
    std::string name = std::filesystem::path(file.path).filename();
    if (pages > 1) name += ", page " + std::to_string(page);
    return explain({name, document->read(page - 1, decoding), engine.file()});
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

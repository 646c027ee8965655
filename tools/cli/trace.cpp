#include "commands.h"
#include "engine.h"
#include "recto/io/npy.h"

namespace recto::cli {
namespace {

struct Trace {
  NamedArrays arrays;
  std::optional<std::vector<std::int32_t>> tokens;
};

Image first_page(const TraceCommand& command, const DecodeOptions& options) {
  return about_file(command.image, [&] { return read_image(command.image, options); });
}

Trace trace_formula(const TraceCommand& command, const Engine& engine, Context& context) {
  const auto reader = engine.load<FormulaReader>();
  const Image image = first_page(command, FormulaReader::decode_options(command.raw));
  const HvtTrace trace = reader.trace(context, image, command.raw, command.steps);
  return {{{"backbone", trace.backbone},
           {"encoded", trace.encoded},
           {"logits", trace.logits},
           {"attention", trace.attention}},
          trace.tokens};
}

Trace trace_layout(const TraceCommand& command, const Engine& engine, Context& context) {
  if (command.steps > 0) throw std::runtime_error("--steps is for formula models");
  const auto classifier = engine.load<LayoutClassifier>();
  const Image page = first_page(command, classifier.decode_options(command.raw));
  return {classifier.trace(context, page, command.raw), std::nullopt};
}

}  // namespace

int run(const TraceCommand& command) {
  const Engine engine(command.engine, "");
  Context context(engine.backend(), command.engine.threads);
  const Trace trace = engine.file().task() == "formula" ? trace_formula(command, engine, context)
                                                        : trace_layout(command, engine, context);
  const std::filesystem::path folder = command.folder;
  std::error_code error;
  std::filesystem::create_directories(folder, error);
  if (error) throw std::system_error(error, command.folder);
  for (const auto& [name, array] : trace.arrays) write_npy(folder / (name + ".npy"), array);
  if (trace.tokens) write_npy(folder / "tokens.npy", *trace.tokens);
  return kAllRead;
}

}  // namespace recto::cli

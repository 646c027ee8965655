#include "commands.h"
#include "records.h"

namespace recto::cli {

Record::Fields formula_fields(const FormulaResult& result) {
  return {{"latex", result.latex}, {"tokens", result.tokens}, {"confidence", result.confidence}};
}

int run(const FormulaCommand& command) {
  const Engine engine(command.engine, "formula");
  const auto reader = engine.load<FormulaReader>();
  const FormulaOptions& options = command.reading;
  return write_records(engine, command.input, command.output,
                       {.settings = {{"raw", options.raw ? "true" : "false"},
                                     {"beam", std::to_string(options.beam)},
                                     {"max_tokens", std::to_string(options.max_tokens)},
                                     {"readings", std::to_string(options.readings)}},
                        .example = formula_fields({}),
                        .decoding = FormulaReader::decode_options(options.raw),
                        .read = [&](Context& context, const Image& image) {
                          return formula_fields(reader.read(context, image, options));
                        }});
}

}  // namespace recto::cli

#include <algorithm>
#include <cmath>
#include <map>
#include <mutex>

#include "commands.h"
#include "records.h"
#include "recto/io/checksum.h"
#include "recto/models/formula/mathml.h"
#include "recto/models/formula/review_sheet.h"
#include "recto/models/formula/tidy.h"

namespace recto::cli {
namespace {

void check_options(const FormulaCommand& command) {
  const OutputOptions& output = command.output;
  if (std::isnan(command.review_below)) throw std::runtime_error("--review-below needs a number");
  if (command.sheet.empty()) {
    if (command.review_below == 0 || output.json || output.csv) return;
    throw std::runtime_error("--review-below shows only with --json, --csv or --sheet");
  }
  if (output.resume) {
    throw std::runtime_error("--sheet cannot go with --resume: it would miss the earlier formulas");
  }
  const auto file_of = [](const std::string& name) { return named_file(name).path; };
  if (std::ranges::count(command.input.paths, "-", file_of) > 0) {
    throw std::runtime_error("--sheet needs files that a table can name, not standard input");
  }
  const auto real = [](const std::string& path) {
    return std::filesystem::weakly_canonical(std::filesystem::current_path() / path);
  };
  if (real(command.sheet) == real(output.file)) {
    throw std::runtime_error(command.sheet + " is taken: give the sheet another name");
  }
}

Provenance settings_of(const FormulaCommand& command) {
  const FormulaOptions& options = command.reading;
  Provenance settings{{"raw", options.raw ? "true" : "false"},
                      {"beam", std::to_string(options.beam)},
                      {"max_tokens", std::to_string(options.max_tokens)},
                      {"readings", std::to_string(options.readings)}};
  if (command.mathml) settings.emplace_back("mathml", "true");
  if (command.review_below > 0) {
    settings.emplace_back("review_below", std::to_string(command.review_below));
  }
  return settings;
}

Record::Fields fields_for(const FormulaCommand& command, const FormulaResult& result) {
  if (!command.output.json && !command.output.csv) {
    // Anything after MathML would keep it from being pasted.
    return {
        {"answer", command.mathml ? mathml(result.latex) : with_tag(result.latex, result.number)}};
  }
  Record::Fields fields = formula_fields(result);
  if (command.mathml) fields.emplace_back("mathml", mathml(result.latex));
  if (command.review_below > 0) {
    fields.emplace_back("review", result.confidence < command.review_below);
  }
  return fields;
}

// A sheet takes a second pass for its pictures, which finds each result again by its image.
class Readings {
 public:
  Readings(const FormulaReader& reader, const FormulaOptions& options)
      : reader_(reader), options_(options) {}

  FormulaResult of(Context& context, const Image& image) {
    const std::string_view pixels(reinterpret_cast<const char*>(image.pixels.data()),
                                  image.pixels.size());
    const Key key{image.width, image.height, checksum_of(pixels)};
    std::unique_lock lock(mutex_);
    if (results_.contains(key)) return results_.at(key);
    lock.unlock();
    FormulaResult result = reader_.read(context, image, options_);
    lock.lock();
    return results_[key] = std::move(result);
  }

 private:
  using Key = std::tuple<int, int, std::uint64_t>;

  const FormulaReader& reader_;
  const FormulaOptions& options_;
  std::mutex mutex_;
  std::map<Key, FormulaResult> results_;
};

int write_records_and_sheet(const FormulaCommand& command, const Engine& engine, Readings& readings,
                            RecordJob job, const OutputFile& sheet) {
  std::vector<LabelRow> rows;
  job.read = [&](Context& context, const Image& image) {
    return fields_for(command, readings.of(context, image));
  };
  job.observe = [&](const Record& record) {
    if (!record.error.empty()) return;
    // The browser saves the table wherever it likes, so the sheet has absolute paths.
    const std::filesystem::path file = std::filesystem::absolute(record.path);
    rows.push_back(
        {.name = row_name(file, record.page), .path = file, .label = {}, .page = record.page});
  };
  const int status = write_records(engine, command.input, command.output, job);

  std::vector<SheetFormula> formulas(rows.size());
  const auto show = [&](Context& context, const Page& page, const Image& image) -> Delivery {
    formulas[page.file_index] = {rows[page.file_index].name, readings.of(context, image),
                                 sheet_picture(image)};
    return [] {};
  };
  const int failures = engine.for_each_page(pages_of(rows), {job.decoding, show, complain_of_page});
  std::erase_if(formulas, [](const SheetFormula& formula) { return formula.name.empty(); });
  if (formulas.empty()) {
    complain("no sheet was written: there is no formula to put on it");
  } else {
    sheet.write(review_sheet(std::move(formulas), command.review_below));
  }
  return failures > 0 ? kSomeFailed : status;
}

}  // namespace

Record::Fields formula_fields(const FormulaResult& result) {
  Record::Fields fields{
      {"latex", result.latex}, {"tokens", result.tokens}, {"confidence", result.confidence}};
  if (!result.number.empty()) fields.emplace_back("number", result.number);
  return fields;
}

int run(const FormulaCommand& command) {
  check_options(command);
  std::optional<OutputFile> sheet;
  if (!command.sheet.empty()) sheet.emplace(command.sheet, command.force);
  const Engine engine(command.engine, "formula");
  const auto reader = engine.load<FormulaReader>();
  const RecordJob job{.settings = settings_of(command),
                      .example = fields_for(command, {.latex = "", .tokens = {}, .number = "1"}),
                      .decoding = FormulaReader::decode_options(command.reading.raw),
                      .read = [&](Context& context, const Image& image) {
                        return fields_for(command, reader.read(context, image, command.reading));
                      }};
  if (!sheet) return write_records(engine, command.input, command.output, job);
  Readings readings(reader, command.reading);
  return write_records_and_sheet(command, engine, readings, job, *sheet);
}

}  // namespace recto::cli

// Reads the images in selftest/, beside the shipped models, and compares with recorded results.

#include <algorithm>
#include <iostream>
#include <map>

#include "commands.h"
#include "engine.h"
#include "recto/io/checksum.h"

namespace recto::cli {
namespace {

struct Check {
  std::string name;
  std::function<std::string()> result;
  bool applies = true;
};

std::filesystem::path selftest_file(const std::string& name) {
  return shipped_model("layout").parent_path() / "selftest" / name;
}

// What `--json` would print. Its numbers have as many digits as tell one float from the next.
std::string record_of(const Engine& engine, const std::string& name, const DecodeOptions& decoding,
                      const std::function<Record::Fields(Context&, const Image&)>& read) {
  Record record{name, 0, {}, {}};
  engine.run(pages_of(InputFiles({selftest_file(name).string()})),
             {decoding,
              [&](Context& context, const Page&, const Image& image) -> Delivery {
                return [&, fields = read(context, image)] { record.fields = fields; };
              },
              [&](const Page&, const std::string& cause) { record.error = cause; }});
  if (!record.error.empty()) throw std::runtime_error(record.error);
  std::string text = RecordFormat(RecordStyle::kJson, record.fields).text(record);
  text.pop_back();
  return text;
}

std::string formula_record(const EngineOptions& options, const std::string& name) {
  const Engine engine(options, "formula");
  const auto reader = engine.load<FormulaReader>();
  return record_of(engine, name, FormulaReader::decode_options(),
                   [&](Context& context, const Image& image) {
                     return formula_fields(reader.read(context, image));
                   });
}

std::string layout_record(const EngineOptions& options, const std::string& name) {
  const Engine engine(options, "layout");
  const auto classifier = engine.load<LayoutClassifier>();
  return record_of(engine, name, classifier.decode_options(false),
                   [&](Context& context, const Image& image) {
                     return layout_fields(classifier, classifier.classify(context, image, false));
                   });
}

// Whole, and then grey and halved, which most decoders do by another route.
std::string pixel_checksums(const std::string& name) {
  const auto checksum = [&](const DecodeOptions& options) {
    const Image image = read_image(selftest_file(name), options);
    const auto* bytes = reinterpret_cast<const char*>(image.pixels.data());
    return checksum_text(checksum_of({bytes, image.pixels.size()}));
  };
  DecodeOptions reduced;
  reduced.grey = true;
  reduced.max_pixels = 1024;
  return checksum({}) + " " + checksum(reduced);
}

std::vector<Check> all_checks(const EngineOptions& chosen) {
  std::vector<Check> checks;
  for (const std::string task : {"formula", "layout"}) {
    checks.push_back(
        {task + " model", [task] { return ModelFile::open(shipped_model(task)).checksum(); }});
  }
  for (const std::string name :
       {"g4.tif", "lzw.tif", "deflate.tif", "colour.jpg", "colour.jp2", "colour.webp"}) {
    // A minimal build reads none of these but the JPEG, and rounds that differently.
    checks.push_back({"pixels " + name, [name] { return pixel_checksums(name); }, !kMinimalBuild});
  }
  for (const std::string precision : {"fp32", "int8"}) {
    const bool applies = chosen.precision.empty() || chosen.precision == precision;
    EngineOptions options = chosen;
    options.precision = precision;
    const auto add = [&](const char* task, auto record, const std::string& name) {
      checks.push_back({std::string(task).append(" ").append(precision).append(" ").append(name),
                        [=] { return record(options, name); }, applies});
    };
    add("formula", formula_record, "quadratic.png");
    add("formula", formula_record, "dark-mode.png");
    add("layout", layout_record, "page.png");
  }
  return checks;
}

std::map<std::string, std::string> recorded_results() {
  std::map<std::string, std::string> results;
  for (const std::string& line : read_lines(selftest_file("results.tsv"))) {
    const std::size_t tab = line.find('\t');
    results[line.substr(0, tab)] = line.substr(tab + 1);
  }
  return results;
}

std::string result_or_error(const Check& check) {
  try {
    return check.result();
  } catch (const std::exception& error) {
    return "error: " + cause_of(error);
  }
}

void record(const std::vector<Check>& checks) {
  if (!std::ranges::all_of(checks, &Check::applies)) {
    throw std::runtime_error("--record needs a full build, and both precisions");
  }
  std::string table;
  for (const Check& check : checks) table += check.name + '\t' + check.result() + '\n';
  std::cout << table;
}

bool compare(const std::vector<Check>& checks, std::string_view isa) {
  std::map<std::string, std::string> recorded = recorded_results();
  int run = 0;
  int failed = 0;
  for (const Check& check : checks) {
    if (!check.applies) {
      std::cout << "skipped  " << check.name << std::endl;
      continue;
    }
    ++run;
    const std::string result = result_or_error(check);
    const std::string& expected = recorded[check.name];
    std::cout << (result == expected ? "ok       " : "FAILED   ") << check.name << std::endl;
    if (result == expected) continue;
    ++failed;
    std::cout << "  recorded: " << printable(expected) << "\n  now:      " << printable(result)
              << '\n';
  }
  std::cout << (failed == 0 ? "passed: " : "FAILED: ") << run - failed << " of " << run
            << " results are as recorded (recto " RECTO_VERSION ", " << isa << ")\n";
  return failed == 0;
}

}  // namespace

int run(const SelftestCommand& command) {
  const std::string_view isa = isa_name(parse_isa(command.engine.isa));
  const std::vector<Check> checks = all_checks(command.engine);
  if (!command.record) return compare(checks, isa) ? kAllRead : kSomeFailed;
  record(checks);
  return kAllRead;
}

}  // namespace recto::cli

// Reads the images in selftest/, beside the shipped models, and compares with recorded results.

#include <algorithm>
#include <iostream>
#include <map>

#include "jobs.h"
#include "recto/api/record.h"
#include "recto/io/checksum.h"
#include "tasks.h"

namespace recto::cli {
namespace {

struct Check {
  std::string name;
  std::function<std::string()> result;
  bool applies = true;
};

std::filesystem::path selftest_file(const std::string& name) {
  return shipped_model(tasks().front()->about.name).parent_path() / "selftest" / name;
}

// What `--json` would print. Its numbers have as many digits as tell one float from the next.
std::string record_of(const Task& task, const EngineOptions& options, const std::string& name) {
  const Record record{name, 0, task.describe(options, selftest_file(name)), {}};
  std::string text = RecordFormat(RecordStyle::kJson, record.fields).text(record);
  text.pop_back();
  return text;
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
  for (const auto& each : tasks()) {
    const std::string& task = each->about.name;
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
    for (const auto& task : tasks()) {
      for (const std::string& name : task->about.selftest_images) {
        checks.push_back({std::string(task->about.name).append(" " + precision + " ").append(name),
                          [=, &task] { return record_of(*task, options, name); }, applies});
      }
    }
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

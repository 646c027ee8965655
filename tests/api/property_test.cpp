// Seeded properties of the parsers that tests/fuzz/ explores at length.

#include <algorithm>
#include <random>

#include "recto/api/label_table.h"
#include "recto/api/result_file.h"
#include "recto/io/bytes.h"
#include "recto/io/safetensors.h"
#include "support/test.h"

namespace recto {
namespace {

std::string awkward_name(std::mt19937& random) {
  static const std::vector<std::string> pieces{"a", " ", ",", ";", "\"", "'", "=", "|", "דף", "#"};
  std::string name = "=";
  for (unsigned left = random() % 8; left > 0; --left) name += pieces[random() % pieces.size()];
  return name + ".tif";
}

std::vector<Record> random_records(std::mt19937& random) {
  std::vector<Record> records;
  while (records.size() < 6) {
    const std::string name = awkward_name(random) + std::to_string(records.size()) + ".tif";
    const int pages = static_cast<int>(random() % 3);
    for (int page = std::min(pages, 1); page <= pages; ++page) {
      records.push_back({name, page, {{"label", std::string(1, "CLU"[random() % 3])}}, {}});
    }
  }
  return records;
}

void write_records(const std::filesystem::path& path, RecordStyle style,
                   const std::vector<Record>& records) {
  ResultFile results(path, RecordFormat(style, {{"label", std::string()}}), {}, true);
  for (const Record& record : records) {
    if (!results.already_has(record.path, record.page)) results.write(record);
  }
}

TEST_CASE("any records that are cut anywhere resume to the same file") {
  std::mt19937 random(1);
  const test::TemporaryFolder folder;
  for (int trial = 0; trial < 60; ++trial) {
    std::vector<Record> records = random_records(random);
    records.back().path += "\n\xff";
    records[random() % records.size()].error = awkward_name(random) + "\n";
    const auto style = static_cast<RecordStyle>(1 + trial % 3);
    const std::filesystem::path path = folder / std::to_string(trial);
    write_records(path, style, records);
    const std::string whole = read_file(path);
    std::filesystem::resize_file(path, random() % whole.size());
    write_records(path, style, records);
    REQUIRE(read_file(path) == whole);
  }
}

TEST_CASE("any records in CSV read back as a label table") {
  std::mt19937 random(1);
  const test::TemporaryFolder folder;
  for (int trial = 0; trial < 60; ++trial) {
    const std::vector<Record> records = random_records(random);
    const std::filesystem::path path = folder / std::to_string(trial);
    write_records(path, RecordStyle::kCsv, records);
    INFO(read_file(path));
    const std::vector<LabelRow> rows = read_label_table(path, LabelKind::kClass);
    REQUIRE(rows.size() == records.size());
    for (std::size_t i = 0; i < rows.size(); ++i) {
      REQUIRE(rows[i].name == row_name(records[i].path, records[i].page));
      REQUIRE(rows[i].label == std::get<std::string>(records[i].fields[0].value));
    }
  }
}

TEST_CASE("changed safetensors are refused, or give arrays that fill their shapes") {
  const std::string json = R"({"a":{"dtype":"F16","shape":[2,3],"data_offsets":[0,12]},)"
                           R"("b":{"dtype":"F32","shape":[5],"data_offsets":[12,32]}})";
  std::string bytes;
  append<std::uint64_t>(bytes, json.size());
  bytes.append(json).append(32, '\x3c');
  std::mt19937 random(1);
  int refused = 0;
  for (int trial = 0; trial < 2000; ++trial) {
    std::string changed = bytes;
    changed[random() % changed.size()] = "0199-.,e[]\xff"[random() % 12];
    try {
      for (const auto& [name, array] : parse_safetensors(changed)) {
        REQUIRE(array.values.size() == element_count(array.shape));
      }
    } catch (const std::runtime_error&) {
      ++refused;
    }
  }
  CHECK((refused > 1000 && refused < 2000));
}

}  // namespace
}  // namespace recto

#include "recto/io/result_file.h"

#include "support/test.h"

namespace recto {
namespace {

using test::mentions;

struct Job {
  // Gives the number of errors, this run's and the earlier one's.
  int run(bool resume) const {
    ResultFile results(path, RecordFormat(style, records[0].fields), provenance, resume);
    int errors = 0;
    for (const Record& record : records) {
      if (results.already_has(record.path, record.page)) continue;
      results.write(record);
      errors += record.error.empty() ? 0 : 1;
    }
    results.finish();
    return errors + results.earlier_errors();
  }

  test::TemporaryFolder folder;
  std::filesystem::path path = folder / "results";
  RecordStyle style = RecordStyle::kJson;
  Provenance provenance{{"model", "1234"}, {"beam", "5"}};
  Record::Fields fields{{"label", std::string("U")}};
  std::vector<Record> records{{"a\n\"b\".png", 0, fields, {}},
                              {"bad.jpg", 0, {}, "cut short"},
                              {"book.tif", 1, fields, {}},
                              {"book.tif", 2, fields, {}}};
};

TEST_CASE("a run that stopped at any byte resumes to the same file") {
  Job job;
  job.style = GENERATE(RecordStyle::kPlain, RecordStyle::kJson, RecordStyle::kCsv);
  job.run(false);
  const std::string whole = read_file(job.path);
  for (std::size_t size = 0; size <= whole.size(); ++size) {
    std::filesystem::resize_file(job.path, size);
    CHECK(job.run(true) == 1);
    REQUIRE(read_file(job.path) == whole);
  }
  CHECK(read_file(job.folder / "results.run.json") ==
        "{\n  \"model\": \"1234\",\n  \"beam\": \"5\"\n}\n");
}

TEST_CASE("a run that would spoil a result file is refused, and leaves it as it was") {
  Job job;
  job.run(true);
  const std::string whole = read_file(job.path);
  SECTION("without --resume") {
    CHECK_THROWS_WITH(job.run(false), mentions("exists: add --resume"));
  }
  SECTION("with other settings") {
    job.provenance[1].second = "50";
    CHECK_THROWS_WITH(job.run(true), mentions("beam is now 50"));
  }
  SECTION("with other input") {
    job.records[1].path = "bad.jp";
    CHECK_THROWS_WITH(job.run(true), mentions("the input has changed"));
  }
  SECTION("with less input") {
    job.records.pop_back();
    CHECK_THROWS_WITH(job.run(true), mentions("more records"));
  }
  SECTION("with no provenance") {
    std::filesystem::remove(job.folder / "results.run.json");
    CHECK_THROWS_WITH(job.run(true), mentions("cannot resume without"));
    CHECK_THROWS_WITH(job.run(false), mentions("exists: choose another name"));
  }
  SECTION("beside another run") {
    const ResultFile other(job.path, RecordFormat(job.style, job.fields), job.provenance, true);
    CHECK_THROWS_WITH(job.run(true), mentions("another run"));
  }
  CHECK(read_file(job.path) == whole);
}

TEST_CASE("what did not open keeps its one record when it opens on resuming") {
  Job job;
  job.style = GENERATE(RecordStyle::kPlain, RecordStyle::kJson, RecordStyle::kCsv);
  const Record last{"disk2.png", 0, job.fields, {}};
  job.records = {{"a.png", 0, job.fields, {}},
                 {"b.pdf", 0, {}, "no Poppler"},
                 {GENERATE("disk", "disk/"), 0, {}, "not there"}};
  job.run(false);
  const std::string earlier = read_file(job.path);
  job.records = {job.records[0],
                 {"b.pdf", 1, job.fields, {}},
                 {"b.pdf", 2, job.fields, {}},
                 {"disk/c/d.png", 0, job.fields, {}},
                 {"disk/e.tif", 1, job.fields, {}},
                 last};
  CHECK(job.run(true) == 2);
  CHECK(read_file(job.path) == earlier + RecordFormat(job.style, job.fields).text(last));
}

TEST_CASE("a book that no longer opens keeps its records, if they are known to be all") {
  Job job;
  job.style = GENERATE(RecordStyle::kPlain, RecordStyle::kJson, RecordStyle::kCsv);
  const bool finished = GENERATE(true, false);
  if (finished) job.records.push_back({"last.png", 0, job.fields, {}});
  job.run(false);
  const std::string earlier = read_file(job.path);
  job.records[2] = {"book.tif", 0, {}, "not there"};
  job.records.erase(job.records.begin() + 3);
  if (finished) {
    CHECK(job.run(true) == 1);
  } else {
    CHECK_THROWS_WITH(job.run(true), mentions("the run stopped in book.tif"));
  }
  CHECK(read_file(job.path) == earlier);
}

}  // namespace
}  // namespace recto

#include "recto/api/result_file.h"

#include "support/test.h"

namespace recto {
namespace {

using test::mentions;

struct Job {
  // Gives the number of errors, this run's and the earlier one's.
  int run(bool resume) const {
    ResultFile results(path, RecordFormat(style, records[0].fields), provenance, resume);
    for (const Record& record : records) {
      if (results.already_has(record.path, record.page)) continue;
      results.write(record);
    }
    results.finish();
    return results.new_errors() + results.earlier_errors();
  }

  test::TemporaryFolder folder;
  std::filesystem::path path = folder / "results";
  RecordStyle style = RecordStyle::kJson;
  Provenance provenance{{"model", "1234"}, {"beam", "5"}};
  Object fields{{"label", std::string("U")}};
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

// Three pages, whose labels are all "U" when they are computed.
struct Table : Job {
  Table() {
    style = RecordStyle::kCsv;
    fields.push_back({"confidence", 0.5F});
    records = {{"a.png", 0, fields, {}}, {"b.tif", 1, fields, {}}, {"b.tif", 2, fields, {}}};
    run(false);
  }

  // The file after a resume that finds no error record.
  std::string resumed(const std::string& saved) const {
    write_file(path, saved);
    CHECK(run(true) == 0);
    return read_file(path);
  }

  const std::string heading = "path,page,label,confidence,error";
};

TEST_CASE_METHOD(Table, "corrections survive a resume, however they were saved") {
  const std::string end = GENERATE("\n", "\r\n", "\r");
  const std::string start =
      GENERATE("", "\xef\xbb\xbf") + heading + end + "a.png,,C,0.5," + end +
      GENERATE("b.tif,1,Y,0.5,", "b.tif,1,Y\",0.5,", R"("b.tif","1.0","Y","0.5","")");
  const std::string whole = start + end + "b.tif,2,O,0.5,";
  CHECK(resumed(whole + end) == whole + end);
  CHECK(resumed(whole) == whole + end);
  CHECK(resumed(whole + end + end + ",,,," + end) == whole + end + end + ",,,," + end);
  CHECK(resumed(start) == start + end + "b.tif,2,U,0.5," + end);
  CHECK(resumed(start + end + "b.tif,2,U,0") == start + end + "b.tif,2,U,0.5," + end);
}

TEST_CASE_METHOD(Table, "a resume keeps to the columns that a user has added") {
  const std::string saved = "path,page,note,label,confidence,error\na.png,,torn,C,0.5,\n";
  CHECK(resumed(saved) == saved + "b.tif,1,,U,0.5,\nb.tif,2,,U,0.5,\n");
}

TEST_CASE_METHOD(Table, "a table that cannot be followed is refused by its line, and left alone") {
  const std::vector<std::pair<std::string, std::string>> cases{
      {heading + "\na.png,,\"C,0.5,\nb.tif,1,Y,0.5,\nb.tif,2,O,0.5,\n", "line 2"},
      {heading + "\na.png,,C,0.5,\nb.tif,1,Y,0.5,\"\nb.tif,2,O,0.5,\"\n", "line 3"},
      {heading + "\na.png,,C,0.5,\nb.tif,1,Y,0.5,\nb.tif,2,\"O,0.5,\n", "line 4"},
      {heading + "\na.png,,C,0.5,\nb.tif,1,Y,0.5,\nb.tif,2,O", "line 4"},
      {heading + "\na.png,,C,0.5,\nchecked up to here", "line 3"},
      {heading + "\rb.tif,1,Y,0.5,\r", "line 2"},
      {"\"" + heading + "\na.png,,C,0.5,\n", "line 1"},
      {"path;page;label;confidence;error\na.png;;C;0,5;\n", "line 1"}};
  for (const auto& [saved, line] : cases) {
    write_file(path, saved);
    CHECK_THROWS_WITH(run(true), mentions(line + " of"));
    CHECK(read_file(path) == saved);
  }
}

TEST_CASE("a corrected last line with no ending is kept in every style") {
  Job job;
  job.style = GENERATE(RecordStyle::kPlain, RecordStyle::kJson);
  job.run(false);
  std::string saved = read_file(job.path);
  saved[saved.rfind('U')] = 'C';
  write_file(job.path, saved.substr(0, saved.size() - 1));
  CHECK(job.run(true) == 1);
  CHECK(read_file(job.path) == saved);
}

TEST_CASE_METHOD(Table, "a half-written record may have other digits, or end in zeros") {
  const std::string whole = read_file(path);
  CHECK(resumed(heading + "\na.png,,U,0.5,\nb.t" + std::string(9, '\0')) == whole);

  Job job;
  job.run(false);
  const std::string lines = read_file(job.path);
  write_file(job.path, lines.substr(0, lines.rfind('U')) + "C\",\"confid");
  job.run(true);
  CHECK(read_file(job.path) == lines);
}

TEST_CASE("a run of release 0.3.0 goes on in its own columns, and loses no new field") {
  Job job;
  job.style = RecordStyle::kCsv;
  job.provenance = {{"version", "9.0.0"}, {"beam", "5"}, {"mathml", "false"}};
  const Object numbered{{"latex", std::string("y")}, {"number", std::string("3")}};
  job.records = {{"a", 0, numbered, {}}, {"b", 0, {numbered[0]}, {}}, {"c", 0, numbered, {}}};
  const std::string earlier = "path,page,latex,error\na,,x,\n";
  const std::filesystem::path beside = job.folder / "results.run.json";
  write_file(job.path, earlier);
  write_file(beside, "{\n  \"version\": \"0.2.9\",\n  \"beam\": \"5\"\n}\n");
  CHECK_THROWS_WITH(job.run(true), mentions("version is now 9.0.0"));
  write_file(beside, "{\n  \"version\": \"0.3.0\",\n  \"beam\": \"5\"\n}\n");
  for (int time = 0; time < 2; ++time) {
    CHECK(job.run(true) == 0);
    CHECK(read_file(job.path) == earlier + "b,,y,\nc,,y,,3\n");
    CHECK(read_file(beside) ==
          "{\n  \"version\": \"0.3.0\",\n  \"beam\": \"5\",\n  \"resumed_by_version\": "
          "\"9.0.0\"\n}\n");
  }
  job.provenance[2].second = "true";
  CHECK_THROWS_WITH(job.run(true), mentions("mathml is now true"));
  job.provenance = {job.provenance[0]};
  CHECK_THROWS_WITH(job.run(true), mentions("beam is now not set"));
}

TEST_CASE("a new run's provenance replaces no file") {
  Job job;
  const std::filesystem::path beside = job.folder / "results.run.json";
  write_file(beside, "{\n  \"mine\": \"1\"\n}\n");
  CHECK_THROWS_WITH(job.run(GENERATE(false, true)), mentions("results.run.json exists"));
  CHECK(read_file(beside) == "{\n  \"mine\": \"1\"\n}\n");
  CHECK_FALSE(std::filesystem::exists(job.path));

  std::filesystem::remove(beside);
  job.run(false);
  const std::string first = read_file(beside);
  std::filesystem::rename(job.path, job.folder / "moved");
  job.provenance[1].second = "50";
  job.run(false);
  CHECK(read_file(job.folder / "results.run.json.~1~") == first);
}

}  // namespace
}  // namespace recto

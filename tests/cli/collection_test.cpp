// The commands for a collection of pages: fit, suggest, and layout's review and summary.

#include <nlohmann/json.hpp>

#include "cli/program.h"
#include "recto/io/decode.h"
#include "recto/io/file.h"

namespace recto::test {
namespace {

using nlohmann::json;

constexpr const char* kCopySamples = "mkdir book; cp samples/pages/*.jpg book; ";

TEST_CASE("fit replaces the classes, gives the same file on any threads, and replaces no file") {
  const Shell shell;
  write_file(shell / "own.csv",
             "\ufeffFile;Kind\r\n\r\nbook/C.jpg;side\r\nbook/L.jpg;Side\r\n"
             "book/O.jpg;middle\r\nbook/U.jpg;middle\r\n");
  const json report = json::parse(shell.output_of(
      std::string(kCopySamples) + "recto fit own.csv -o own.recto --threads 1 --json"));
  CHECK(report.at("pages_by_class") == json{{"middle", 2}, {"side", 2}});
  CHECK(shell.output_of("recto layout book/L.jpg --model own.recto") == "side\n");
  CHECK(shell.output_of("recto layout book/U.jpg --model own.recto") == "middle\n");
  shell.output_of("recto fit own.csv -o again.recto --threads 3; cmp own.recto again.recto");
  CHECK_THAT(shell.run("recto fit own.csv -o own.recto").err, mentions("--force"));
}

TEST_CASE("fit says which layers it fitted, and looks for the output's folder first") {
  const Shell shell;
  const std::string fit = "recto fit samples/pages/labels.tsv --layers head --json -o ";
  CHECK(json::parse(shell.output_of(fit + "m")).at("layers") == "head");
  CHECK_THAT(shell.run(fit + "nowhere/m").err, mentions("there is no folder"));
}

TEST_CASE("fit writes nothing if a labelled page cannot be read") {
  const Shell shell;
  write_file(shell / "labels.tsv", "book/C.jpg\tC\ncut.jpg\tL\nbook/U.jpg#page=2\tU\n");
  const Outcome outcome = shell.run(std::string(kCopySamples) +
                                    "head -c 5000 book/L.jpg > cut.jpg; recto fit labels.tsv -o m");
  CHECK(outcome.status == 2);
  CHECK_THAT(outcome.err, mentions("row 2: cut.jpg") && mentions("ends at page 1"));
  CHECK_FALSE(std::filesystem::exists(shell / "m"));
}

TEST_CASE("suggest gives the layout records of unlabelled pages, and goes on past a bad file") {
  const Shell shell;
  write_file(shell / "done.tsv", "book/C.jpg\tC\n./book/../book/Y.jpg\tY\nbook/O.jpg\tO\n");
  const std::string all = shell.output_of(std::string(kCopySamples) + "recto layout book --json");
  const Outcome outcome =
      shell.run("echo > book/bad.jpg; recto suggest book --labelled done.tsv --json --strategy " +
                GENERATE(as<std::string>{}, "margin", "random"));
  CHECK(outcome.status == 1);
  CHECK_THAT(outcome.err, mentions("bad.jpg"));
  CHECK(outcome.lines().size() == 3);
  for (const std::string& line : outcome.lines()) {
    CHECK_THAT(all, mentions(line));
    CHECK_THAT(line, mentions("L.jpg") || mentions("U.jpg") || mentions("simple.jpg"));
  }
}

TEST_CASE("A short list of suggestions is the start of a longer one") {
  const Shell shell;
  const std::string suggest =
      "recto suggest samples/pages --strategy " + GENERATE(as<std::string>{}, "entropy", "random");
  CHECK(shell.output_of(suggest + " -n 2") == shell.output_of(suggest + " -n 9 | sed 3,9d"));
}

TEST_CASE("layout marks pages for review and sums them up by book") {
  const Shell shell;
  const Outcome outcome = shell.run(
      "mkdir a b; cp samples/pages/[CL].jpg a; echo > b/bad.jpg;"
      "recto layout a b --json --review-below 1 --summary books.csv");
  CHECK(json::parse(outcome.lines().at(0)).at("review") == true);
  CHECK(read_file(shell / "books.csv") ==
        "book,pages,errors,review,C,C-mirror,L,L-mirror,U,U-inverted,O,Y,simple\n"
        "a,2,0,2,1,0,1,0,0,0,0,0,0\n"
        "b,1,1,0,0,0,0,0,0,0,0,0,0\n");
  const std::string sure = shell.output_of("recto layout a/C.jpg --json --review-below 0.1");
  CHECK(json::parse(sure).at("review") == false);
  CHECK(shell.run("recto layout a --summary books.csv").status == 2);
  CHECK(shell.run("recto layout a --summary both.csv -o both.csv").status == 2);
  CHECK(shell.run("recto layout a --review-below 0.5").status == 2);
}

TEST_CASE("layout's own output, corrected, is a table to fit on") {
  const Shell shell;
  const std::string book = kMinimalBuild ? "" : "cp data/images/pages.tif book; ";
  const json report = json::parse(shell.output_of(
      kCopySamples + book + "recto layout book " + GENERATE("", "--csv") +
      R"( | sed -E '/jpg/s/([,\t])L(,|$)/\1Y\2/' > table; recto fit table -o m --json 2>log)"));
  CHECK(report.at("pages") == (kMinimalBuild ? 6 : 9));
  CHECK(report.at("pages_by_class").at("L") == 0);
}

TEST_CASE("suggest offers a page whose label is blank, and names a row that has no file") {
  const Shell shell;
  write_file(shell / "part.tsv", "book/L.jgp\tL\nbook/C.jpg\tC\nbook/U.jpg\t\n");
  const Outcome outcome =
      shell.run(std::string(kCopySamples) + "recto suggest book/[CU].jpg --labelled part.tsv");
  CHECK(outcome.out == "book/U.jpg\tU\n");
  CHECK_THAT(outcome.err, mentions("row 1: book/L.jgp"));
}

TEST_CASE("fit keeps the model's weights if every fit does worse") {
  const Shell shell;
  write_file(shell / "labels.tsv", "book/C.jpg\tC\ntwin.jpg\tO\nbook/L.jpg\tL\nbook/U.jpg\tU\n");
  const Outcome outcome = shell.run(std::string(kCopySamples) +
                                    "cp book/C.jpg twin.jpg; recto fit labels.tsv -o m --json");
  CHECK_THAT(outcome.err, mentions("m has that model's weights"));
  const json report = json::parse(outcome.out);
  CHECK(report.at("layers") == "none");
  CHECK(report.at("also_tried").at(0).at("cross_validated_accuracy") <
        report.at("accuracy_before"));
  CHECK(shell.output_of("recto layout book --json --model m") ==
        shell.output_of("recto layout book --json"));
}

TEST_CASE("fit learns the column that the header calls the label") {
  const Shell shell;
  write_file(shell / "t.csv",
             "file,book,label\nbook/C.jpg,a,C\nbook/L.jpg,a,L\nbook/O.jpg,b,O\nbook/U.jpg,b,U\n");
  const std::string report =
      shell.output_of(std::string(kCopySamples) + "recto fit t.csv -o m --json");
  CHECK(json::parse(report).at("pages_by_class").at("O") == 1);
}

}  // namespace
}  // namespace recto::test

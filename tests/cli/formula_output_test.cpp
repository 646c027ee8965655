#include <nlohmann/json.hpp>

#include "program.h"
#include "recto/io/file.h"

namespace recto::test {
namespace {

std::string formula(const std::string& options) {
  return "recto formula samples/formulas/symbol.png " + options;
}

TEST_CASE("--mathml adds to a record, and takes the place of LaTeX in plain output") {
  const Shell shell;
  const std::string xml =
      R"(<math xmlns="http://www.w3.org/1998/Math/MathML" display="block"><mi>&#x3BB;</mi></math>)";
  CHECK(shell.output_of(formula("--mathml")) == xml + "\n");
  const auto record = nlohmann::json::parse(shell.output_of(formula("--mathml --json")));
  CHECK(record.at("mathml") == xml);
  CHECK(record.at("latex") == R"(\lambda)");
  CHECK_FALSE(record.contains("number"));
}

TEST_CASE("A formula's new columns come after the old ones") {
  const Shell shell;
  const std::string old = "path,page,latex,tokens,confidence,error";
  CHECK(shell.run(formula("--csv")).lines().at(0) == old + ",number");
  CHECK(shell.run(formula("--csv --mathml --review-below 0.5")).lines().at(0) ==
        old + ",number,mathml,review");
}

TEST_CASE("--review-below marks formulas of a lower confidence") {
  const Shell shell;
  CHECK_THAT(shell.output_of(formula("--json --review-below 1")), mentions(R"("review":true)"));
  CHECK_THAT(shell.output_of(formula("--json --review-below 1e-3")), mentions(R"("review":false)"));
  CHECK_THAT(shell.run(formula("--review-below 0.5")).err, mentions("shows only with"));
}

TEST_CASE("A table whose labels are all blank is not scored") {
  const Outcome outcome = Shell().run(
      "printf 'file\\tlabel\\nsamples/formulas/symbol.png\\t\\n' > t; recto eval formula t");
  CHECK(outcome.status == 2);
  CHECK_THAT(outcome.err, mentions("no label in any row"));
}

TEST_CASE("A formula sheet is refused before any work") {
  const Shell shell;
  write_file(shell / "taken.html", "mine");
  const Outcome outcome = shell.run(
      formula(GENERATE("--sheet taken.html", "--sheet absent/s.html", "--sheet s.html - </dev/null",
                       "--sheet s.html -o ./s.html", "--sheet s.html -o out.txt --resume")));
  CHECK(outcome.status == 2);
  CHECK(outcome.out.empty());
  CHECK(read_file(shell / "taken.html") == "mine");
  CHECK_FALSE(std::filesystem::exists(shell / "s.html"));
}

TEST_CASE("A formula sheet leaves the records as they are, and has the files that were read") {
  const Shell shell;
  write_file(shell / "s.html", "old");
  write_file(shell / "broken.png", "no image");
  const Outcome outcome = shell.run(formula("broken.png --json --sheet s.html --force"));
  CHECK(outcome.status == 1);
  CHECK(outcome.out == shell.run(formula("broken.png --json")).out);
  CHECK_THAT(read_file(shell / "s.html"), mentions(R"("latex":"\\lambda")"));
}

}  // namespace
}  // namespace recto::test

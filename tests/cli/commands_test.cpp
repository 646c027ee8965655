#include <nlohmann/json.hpp>

#include "cli/program.h"
#include "recto/io/file.h"
#include "recto/tensor/cpu.h"

namespace recto::test {
namespace {

using nlohmann::json;

// Copies the first two samples of a kind to a.img and b.img.
std::string pick_two(const std::string& kind) {
  return "set -- $(ls samples/" + kind + "/* | grep -E 'png$|jpg$'); cp $1 a.img; cp $2 b.img";
}

TEST_CASE("formula prints the LaTeX alone, from a file or a pipe, and more in JSON") {
  const Shell shell;
  shell.output_of(pick_two("formulas"));
  const json record = json::parse(shell.output_of("recto formula a.img --json"));
  CHECK(record.at("path") == "a.img");
  CHECK_FALSE(record.at("tokens").empty());
  CHECK((record.at("confidence") > 0 && record.at("confidence") <= 1));
  const std::string line = record.at("latex").get<std::string>() + "\n";
  CHECK(shell.output_of("recto formula a.img") == line);
  CHECK(shell.output_of("cat a.img | recto formula -") == line);
  CHECK(shell.output_of("recto formula a.img a.img") == "a.img\t" + line + "a.img\t" + line);
  CHECK(shell.output_of("printf 'P1 2 2 0000' | recto formula -") == "\n");
}

TEST_CASE("layout gives the probability of every class") {
  const Shell shell;
  const json record =
      json::parse(shell.output_of(pick_two("pages") + "; recto layout a.img --json"));
  double total = 0;
  for (const json& probability : record.at("probabilities")) total += probability.get<double>();
  CHECK(record.at("probabilities").size() == 9);
  CHECK(total == Approx(1).margin(1e-5));
  CHECK(record.at("probabilities").at(record.at("label").get<std::string>()) ==
        record.at("confidence"));
}

TEST_CASE("threads, batch and instruction set never change a byte") {
  const auto [task, samples] =
      GENERATE(table<std::string, std::string>({{"formula", "formulas"}, {"layout", "pages"}}));
  const Shell shell;
  shell.output_of(pick_two(samples));
  const std::string read = "recto " + task + " --json --precision " + GENERATE("fp32 ", "int8 ");
  const std::string several = read + "a.img b.img b.img a.img b.img";
  const std::string expected = shell.output_of(several + " --threads 1");
  CHECK(shell.output_of(several + " --threads 2 --batch 2") == expected);
  CHECK(shell.output_of(several + " --threads 11") == expected);
  const std::string first = expected.substr(0, expected.find('\n') + 1);
  for (const Isa isa : supported_isas()) {
    CHECK(shell.output_of(read + "a.img --threads 2 --isa " + std::string(isa_name(isa))) == first);
  }
}

TEST_CASE("trace of an imported model matches the reference arrays") {
  const Shell shell;
  shell.output_of(kImportReference);
  shell.output_of(
      "recto trace data/reference/hvt/case1/image.png --model hvt.recto --raw --steps 24 -o t");
  for (const std::string name : {"backbone", "encoded", "logits", "attention", "tokens"}) {
    INFO(name);
    const Array expected = test::read_npy(shell / ("data/reference/hvt/case1/" + name + ".npy"));
    const Array traced = test::read_npy(shell / ("t/" + name + ".npy"));
    CHECK(traced.shape == expected.shape);
    CHECK(max_difference(traced.values, expected.values) < 1e-3);
  }
}

TEST_CASE("info leads to the shipped models, which describe themselves and can be traced") {
  const Shell shell;
  const json build = json::parse(shell.output_of("recto info --json"));
  CHECK(build.at("isa") == isa_name(best_isa()));
  const std::string model = "'" + build.at("models").at("layout").get<std::string>() + "'";
  CHECK_THAT(shell.output_of("recto info " + model), mentions("task: layout\n"));
  CHECK(json::parse(shell.output_of("recto info --json " + model)).at("labels").size() == 9);
  shell.output_of("recto trace data/images/grey.png -o t --model " + model);
  CHECK(test::read_npy(shell / "t/logits.npy").shape == Extents{9});
  CHECK(test::read_npy(shell / "t/input.npy").shape.back() == 3);
}

TEST_CASE("eval layout counts right, wrong and unreadable rows") {
  const Shell shell;
  const std::string label = shell.run(pick_two("pages") + "; recto layout a.img").lines().at(0);
  const std::string other = label == "O" ? "u" : "o";
  const Outcome outcome = shell.run("printf 'file;class\\na.img;" + label + "\\na.img;" + other +
                                    "\\nlost.png;O\\n' > l.csv; recto eval layout l.csv --json");
  CHECK(outcome.status == 1);
  CHECK_THAT(outcome.err, mentions("l.csv, row 4: lost.png: No such file"));
  const json report = json::parse(outcome.out);
  CHECK(report.at("accuracy") == 1.0 / 3);
  CHECK(report.at("pages") == 3);
  CHECK(report.at("unread") == 1);
  CHECK(report.at("classes").at(label).at("precision") == 0.5);
  CHECK_THAT(shell.run("echo 'a.img,Z' > l.csv; recto eval layout l.csv").err,
             mentions("row 1: the model has no class Z"));
}

TEST_CASE("eval formula scores tokens as they stand") {
  const Shell shell;
  const json record =
      json::parse(shell.output_of(pick_two("formulas") + "; recto formula a.img --json"));
  std::string label;
  for (const json& token : record.at("tokens")) label += token.get<std::string>() + " ";
  write_file(shell / "l.tsv", "a.img\t" + label + "\na.img\t" + label + ", \"\n");
  const json report = json::parse(shell.output_of("recto eval formula l.tsv --json"));
  const double length = static_cast<double>(record.at("tokens").size());
  CHECK(report.at("exact_match") == 0.5);
  CHECK(report.at("edit_similarity").get<double>() == Approx(1 - 1 / (length + 2)));
}

TEST_CASE("what cannot run says why, with status 2 and no output") {
  const Shell shell;
  shell.output_of(kImportReference);
  const std::vector<std::pair<std::string, std::string>> cases{
      {"recto", "Usage"},
      {"recto formula", "at least one file"},
      {"recto formulas a.png", "formulas"},
      {"recto formula a.png --beam 0", "--beam: give a whole number from 1"},
      {"recto formula a.png --isa sse9", "sse9"},
      {"CUDA_VISIBLE_DEVICES= recto formula a.png --device cuda", "CUDA"},
      {"recto layout a.png --device cuda --precision int8", "fp32 only"},
      {"recto bench --device cuda --isa scalar", "--isa is for --device cpu"},
      {"recto formula a.png --json --csv", "excludes"},
      {"recto formula a.png --resume", "--output"},
      {"recto formula a.png --model ''", "it is empty"},
      {"recto layout a.png --model lost.recto", "lost.recto: No such file"},
      {"recto layout a.png --model hvt.recto", "is a formula model"},
      {"head -c 9999 hvt.recto > cut.recto; recto info cut.recto",
       "cut.recto: the file is damaged"},
      {"recto formula a.png --beam 0101", "from 1 to 100, not 101"},
      {"recto layout a.png --shard 2/2", "I from 0 to N - 1"},
      {"find samples/pages/*.jpg -print0 | recto layout --files-from -", "no zero bytes"},
      {"recto layout a.png -o hvt.recto", "hvt.recto exists"},
      {"recto layout a.png --summary nowhere/s.csv", "there is no folder"},
      {"recto suggest samples/pages --sheet nowhere/s.html", "there is no folder"},
      {"recto bench --op nothing --shape 1", "nothing"},
      {"recto info > /dev/full", "cannot write"},
      {kImportReference, "hvt.recto exists"}};
  for (const auto& [script, cause] : cases) {
    INFO(script);
    const Outcome outcome = shell.run(script);
    CHECK(outcome.status == 2);
    CHECK(outcome.out.empty());
    CHECK_THAT(outcome.err, mentions(cause));
  }
}

TEST_CASE("every command has help") {
  const std::string name =
      GENERATE("formula", "layout", "eval", "fit", "suggest", "explain", "trace", "import", "info",
               "selftest", "bench", "manual", "completion");
  const Shell shell;
  CHECK_THAT(shell.output_of("recto --help"), mentions("  " + name + "  "));
  CHECK_THAT(shell.output_of("recto " + name + " --help"), mentions("Usage: recto " + name));
}

TEST_CASE("an installed copy can be moved") {
  const Shell shell;
  CHECK_THAT(
      shell.output_of("cmake --install \"$RECTO_BUILD\" --prefix \"$PWD/a\" >log; mv a b; "
                      "ln -s b/bin/recto link; ./link layout data/images/grey.png; ./link info"),
      mentions("/b/share/recto/layout.recto"));
}

}  // namespace
}  // namespace recto::test

#include <algorithm>

#include "cli/program.h"
#include "recto/io/decode.h"
#include "recto/io/file.h"

namespace recto::test {
namespace {

// A folder of small images with one bad file, and the quick reference model to read them with.
struct Collection : Shell {
  explicit Collection(int size) {
    output_of(kImportReference);
    std::filesystem::create_directory(*this / "in");
    for (int i = 0; i < size; ++i) {
      const std::string image = "data/reference/hvt/case" + std::to_string(i % 3) + "/image.png";
      write_file(*this / ("in/" + std::to_string(1000 + i) + ".png"),
                 read_file(*this / image).substr(0, i == 2 ? 200 : std::string::npos));
    }
  }

  const std::string read = "recto formula --model hvt.recto --raw --max-tokens 8 --json ";
};

TEST_CASE("a bad file gets an error record and the rest go on") {
  const Collection shell(4);
  const Outcome outcome = shell.run("echo words > in/notes.txt; " + shell.read + "in lost.png");
  CHECK(outcome.status == 1);
  REQUIRE(outcome.lines().size() == 5);
  CHECK_THAT(outcome.lines()[2], mentions(R"({"path":"in/1002.png","error":")"));
  CHECK_THAT(outcome.lines()[3], mentions(R"({"path":"in/1003.png","latex":)"));
  CHECK(outcome.lines()[4] == R"({"path":"lost.png","error":"No such file or directory"})");
  CHECK_THAT(outcome.err, mentions("ends after 200 bytes"));
}

TEST_CASE("lists and shards give the records of the whole run") {
  const Collection shell(7);
  const std::string whole = shell.run(shell.read + "in --threads 3").out;
  REQUIRE_THAT(whole, mentions("1006.png"));
  CHECK(shell.run("ls in/* | sed 's/$/\\r/' | " + shell.read + "--files-from -").out == whole);
  CHECK(
      shell.run("for i in 0 1 2; do " + shell.read + "in --shard $i/3; done | LC_ALL=C sort").out ==
      whole);
}

TEST_CASE("a job that is killed again and again ends as one left alone") {
  const Collection shell(120);
  const std::string whole = shell.run(shell.read + "in").out;
  const std::string job = shell.read + "in -o out --resume";
  // The job cannot end before it is killed: its last input is a pipe that nobody writes to.
  shell.output_of("mkfifo pipe; touch out");
  for (const char* lines : {"0", "1", "20", "21", "70"}) {
    shell.run(job + " pipe --threads 2 & while [ $(wc -l < out) -lt " + lines +
              " ] && kill -0 $!; do sleep 0.01; done; kill -9 $!; wait");
  }
  CHECK(shell.run("wc -l < out").out != "0\n");
  CHECK_THAT(shell.run(job + " --beam 2").err, mentions("cannot resume: beam is now 2"));
  CHECK_THAT(shell.run("recto formula --raw --max-tokens 8 --json in -o out --resume").err,
             mentions("cannot resume: model_checksum"));
  CHECK(shell.run(job + " --threads 1").status == 1);
  CHECK(read_file(shell / "out") == whole);
}

TEST_CASE("one image's answer is not resumed as another's") {
  const Shell shell;
  shell.output_of("recto layout data/images/grey.png -o out");
  CHECK_THAT(shell.run("recto layout data/images/colour.png -o out --resume").err,
             mentions("cannot resume: path"));
}

TEST_CASE("a terminal shows a progress bar") {
  const Collection shell(3);
  CHECK_THAT(shell.run("script -qc '" + shell.read + "in -o out' /dev/null").out,
             mentions("########] 3/3 files"));
}

TEST_CASE("a full disk is an error that loses nothing") {
  const Collection shell(30);
  const std::string whole = shell.run(shell.read + "in").out;
  const Outcome stopped = shell.run("ulimit -f 2; " + shell.read + "in -o out");
  CHECK(stopped.status == 2);
  CHECK_THAT(stopped.err, mentions("out: File too large"));
  const std::string kept = read_file(shell / "out");
  CHECK((kept.ends_with("}\n") && whole.starts_with(kept)));
  shell.run(shell.read + "in -o out --resume");
  CHECK(read_file(shell / "out") == whole);
  CHECK_THAT(shell.run(shell.read + "in > /dev/full").err, mentions("No space left"));
}

TEST_CASE("messages stay out of the results when standard error is closed") {
  const Shell shell;
  shell.run("recto layout lost.png --json -o out 2>&-");
  CHECK(read_file(shell / "out") == shell.run("recto layout lost.png --json").out);
}

TEST_CASE("any file name survives") {
  const Shell shell;
  std::filesystem::create_directory(shell / "=in");
  for (const char* name : {"=in/caf\xe9.png", "=in/דף 1.png"}) {
    std::filesystem::copy(shell / "data/images/grey.png", shell / name);
  }
  const std::string json = shell.output_of("recto layout =in --json");
  CHECK_THAT(json, mentions(R"({"path":"=in/caf\udce9.png","label")"));
  CHECK_THAT(json, mentions(R"({"path":"=in/דף 1.png","label")"));
  CHECK_THAT(shell.output_of("recto layout =in --csv"), mentions("\n'=in/caf\xe9.png,,"));
}

TEST_CASE("the pages of a book are numbered, unless the build cannot read it") {
  const std::string name = GENERATE("pages.tif", "pages.pdf");
  const Outcome outcome = Shell().run("recto layout --json - < data/images/" + name);
  CHECK_THAT(outcome.lines().back(), mentions(kMinimalBuild ? "this build of recto does not read"
                                                            : R"({"path":"-","page":3,"label")"));
}

#ifndef RECTO_MINIMAL
TEST_CASE("PDF is read under a parent that ignores SIGCHLD") {
  CHECK_THAT(Shell().output_of("env --ignore-signal=CHLD recto layout data/images/pages.pdf"),
             mentions("#page=3"));
}
#endif

TEST_CASE("an input with no image is an error, but an empty shard is not") {
  const Shell shell;
  const Outcome outcome = shell.run("mkdir empty; recto layout empty -o out");
  CHECK(outcome.status == 2);
  CHECK_THAT(outcome.err, mentions("no images were found"));
  CHECK_FALSE(std::filesystem::exists(shell / "out"));
  CHECK(shell.output_of("recto layout data/images/grey.png --shard 1/2").empty());
}

TEST_CASE("corrected labels outlive a resume") {
  const Shell shell;
  const std::string job = "recto layout samples/pages --csv -o out --resume";
  const std::string save = GENERATE("tr '\\n' '\\r'", "sed 's/$/\\r/'", "head -c -1");
  shell.output_of(job + "; sed -E 's/,,(L|simple),/,,Y,/' out | " + save +
                  " > saved; cp saved out");
  shell.output_of(job);
  const std::string saved = read_file(shell / "saved");
  CHECK(read_file(shell / "out") == saved + (saved.ends_with(',') ? "\n" : ""));
}

TEST_CASE("results of release 0.3.0 resume under the same weights") {
  const Shell shell;
  const std::string earlier =
      "path,page,latex,tokens,confidence,error\n"
      "a.png,,\\mu,\\mu,0.98452514,\n"
      "lost.png,,,,,No such file or directory\n";
  write_file(shell / "out", earlier);
  write_file(shell / "settings", R"({
  "version": "0.3.0",
  "build": "BUILD",
  "command": "formula",
  "model_checksum": "694de8dafc38245e",
  "precision": "int8",
  "device": "cpu",
  "format": "csv",
  "shard": "0/1",
  "raw": "false",
  "beam": "5",
  "max_tokens": "1024",
  "readings": "3"
}
)");
  const Outcome outcome = shell.run(R"sh(
      cp samples/formulas/symbol.png a.png; recto formula a.png -o now
      sed -e "s/.*\"build\".*/$(grep '"build"' now.run.json)/" \
          -e "s/.*_checksum.*/$(grep _checksum now.run.json)/" settings > out.run.json
      recto formula a.png lost.png a.png --csv -o out --resume)sh");
  INFO(outcome.err);
  CHECK(outcome.status == 1);
  const std::string whole = read_file(shell / "out");
  REQUIRE(whole.starts_with(earlier + "a.png,,\\lambda,\\lambda,"));
  CHECK(std::ranges::count(whole, ',') == 4 * 5);
}

TEST_CASE("no batch changes a record, also where some pages fail") {
  const Shell shell;
  shell.output_of("cp -r samples/formulas in; cp data/formulas/* in; echo none > in/m.png");
  const std::string job = GENERATE("recto formula in samples/pages/C.jpg in/symbol.png --json ",
                                   "recto layout in/m.png samples/pages in/symbol.png --json ");
  const Outcome alone = shell.run(job + "--threads 1");
  CHECK(alone.status == 1);
  CHECK(shell.run(job + GENERATE("--threads 1 --batch 99", "--threads 3 --batch 4")).out ==
        alone.out);
}

// The sanitizers need a descriptor of their own to check an object's type.
#ifndef RECTO_SANITIZE
TEST_CASE("a lack of descriptors stops the job with no error record, and a resume reads on") {
  const Shell shell;
  shell.output_of("mkdir in; for i in $(seq 40); do cp data/images/grey.png in/$i.png; done");
  const std::string job = "recto layout in --json --threads 1 ";
  const Outcome stopped = shell.run("ulimit -n 24; " + job + "--batch 40 -o out");
  CHECK(stopped.status == 2);
  CHECK_THAT(stopped.err, mentions(".png: Too many open files"));
  CHECK_THAT(read_file(shell / "out"), mentions("in/10.png") && !mentions("error"));
  shell.output_of(job + "-o out --resume");
  CHECK(read_file(shell / "out") == shell.output_of(job));
}
#endif

TEST_CASE("a limit on file size is not the page's fault") {
  const Outcome outcome =
      Shell().run("ulimit -f 2; cat samples/pages/C.jpg | recto layout - --json");
  CHECK((outcome.status == 2 && outcome.out.empty()));
  CHECK_THAT(outcome.err, mentions("File too large"));
}

}  // namespace
}  // namespace recto::test

// What a command reads from and writes to.

#include <sys/socket.h>

#include <array>

#include "cli/program.h"
#include "recto/io/file.h"

namespace recto::test {
namespace {

TEST_CASE("standard input may be a socket") {
  const Shell shell;
  const auto [command, input] =
      GENERATE(table<std::string, std::string>({{"layout --files-from -", "samples/pages/U.jpg\n"},
                                                {"eval layout -", "samples/pages/U.jpg\tU\n"},
                                                {"layout -", "P1 2 2 0000"}}));
  std::array<int, 2> ends{};
  REQUIRE(socketpair(AF_UNIX, SOCK_STREAM, 0, ends.data()) == 0);
  const File ours(ends[0]);
  File(ends[1]).write(input);
  write_file(shell / "input", input);
  CHECK(shell.output_of("bash -c 'recto " + command + " <&" + std::to_string(ends[0]) + "'") ==
        shell.output_of("recto " + command + " < input"));
}

#ifndef RECTO_MINIMAL
TEST_CASE("a path may name pages") {
  const Shell shell;
  shell.output_of("cp data/images/" + GENERATE(as<std::string>{}, "pages.tif", "pages.pdf") + " b");
  const std::vector<std::string> all = shell.run("recto layout b --json").lines();
  REQUIRE(all.size() == 3);
  CHECK(shell.run("recto layout 'b#page=3' 'b#page=1-2' --json").lines() ==
        std::vector{all[2], all[0], all[1]});
  CHECK(shell.run("echo 'b#page=2' | recto layout --files-from - --json").lines() ==
        std::vector{all[1]});
  CHECK(shell.run("recto suggest 'b#page=2' --json").lines() == std::vector{all[1]});

  const Outcome past = shell.run("recto layout 'b#page=3-9' --json");
  CHECK(past.status == 1);
  CHECK(past.lines() == std::vector<std::string>{
                            all[2], R"({"path":"b","page":4,"error":"the file ends at page 3"})"});
}

TEST_CASE("a job of named pages resumes, though their file did not open at first") {
  const Shell shell;
  const std::string job = "recto layout 'b#page=2-3' 'b#page=2' --json -o out --resume";
  const Outcome outcome =
      shell.run(job + "; sed -i 2d out; cp data/images/pages.tif b; " + job + "; cat out");
  REQUIRE(outcome.lines().size() == 2);
  CHECK_THAT(outcome.lines()[0], mentions(R"({"path":"b","error":)"));
  CHECK_THAT(outcome.lines()[1], mentions(R"({"path":"b","page":2,"label":)"));
}
#endif

TEST_CASE("a link to nowhere gets a record, whatever its name") {
  const Outcome outcome = Shell().run("mkdir in; ln -s /absent in/vol.2; recto layout in");
  CHECK(outcome.out == "in/vol.2\terror: No such file or directory\n");
}

TEST_CASE("an output is claimed before the work, against other runs too") {
  // The job is held up at its input, a pipe, and by then it has its claim.
  const auto [job, input] = GENERATE(table<std::string, std::string>(
      {{"recto fit $in --layers head -o out",
        "sed \"s|^|$PWD/samples/pages/|\" samples/pages/labels.tsv | grep jpg"},
       {"recto layout --files-from $in --summary out", "echo samples/pages"},
       {"recto suggest --files-from $in --sheet out", "echo samples/pages/U.jpg"}}));
  const Shell shell;
  const Outcome outcome = shell.run(input + " > list; mkfifo pipe; in=pipe; " + job + R"( > log &
      exec 3> pipe
      in=list; )" + job + R"( > log; echo $?
      echo theirs > out; cat list >&3; exec 3>&-; wait $!; echo $?; cat out)");
  CHECK(outcome.out == "2\n2\ntheirs\n");
  CHECK_THAT(outcome.err, mentions("out: another run is writing to it") && mentions("out exists"));
}

TEST_CASE("an output that cannot be written is found before the input is read") {
  const std::string job =
      GENERATE("fit lost -o", "layout lost --summary", "suggest lost --sheet", "layout lost -o");
  const Outcome outcome = Shell().run("recto " + job + " /proc/out");
  CHECK(outcome.status == 2);
  CHECK_THAT(outcome.err, mentions("/proc/out") && !mentions("lost"));
}

TEST_CASE("trace replaces no file, and writes none if one is in the way") {
  const Shell shell;
  const Outcome outcome = shell.run(R"(mkdir t; echo mine > t/logits.npy
      recto trace data/images/grey.png --model "$RECTO_BUILD/weights/layout.recto" -o t)");
  CHECK(outcome.status == 2);
  CHECK_THAT(outcome.err, mentions("t/logits.npy exists"));
  CHECK(shell.output_of("cat t/*") == "mine\n");
  shell.output_of(
      R"(recto trace data/images/grey.png --model "$RECTO_BUILD/weights/layout.recto" -o t --force)");
  CHECK(read_npy(shell / "t/logits.npy").shape == Extents{9});
}

}  // namespace
}  // namespace recto::test

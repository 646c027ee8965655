// What an operator relies on: the self-test, and a fair share of the machine.

#include <nlohmann/json.hpp>

#include "cli/program.h"
#include "recto/io/file.h"

namespace recto::test {
namespace {

TEST_CASE("selftest's recorded results are those of this build and the shipped models") {
  const Outcome outcome = Shell().run("recto selftest");
  INFO(outcome.out << outcome.err << "If the change is meant, run `make record-selftest`.");
  CHECK(outcome.status == 0);
}

TEST_CASE("selftest names a damaged model, a changed image and a last digit that differs") {
  const Outcome outcome = Shell().run(
      R"(cp "$RECTO_BUILD/recto" .; cp -rL "$RECTO_BUILD/weights" .; cd weights
         printf DAMAGE | dd of=layout.recto bs=1 seek=99999 conv=notrunc status=none
         cp selftest/quadratic.png selftest/dark-mode.png
         sed -i '/int8 quadratic/s/}$/1}/' selftest/results.tsv
         ../recto selftest --precision int8)");
  CHECK(outcome.status == 1);
  CHECK_THAT(outcome.out, mentions("ok       formula model\nFAILED   layout model\n") &&
                              mentions("checksum does not match"));
  CHECK_THAT(outcome.out, mentions("FAILED   formula int8 dark-mode.png\n"));
  CHECK_THAT(outcome.out, mentions("FAILED   formula int8 quadratic.png\n"));
  CHECK_THAT(outcome.out, mentions("skipped  layout fp32 page.png\n"));
  CHECK(outcome.lines().back().starts_with("FAILED: "));
}

TEST_CASE("selftest neither passes without its results nor records a part of them") {
  const Shell shell;
  const Outcome lost = shell.run(R"(cp "$RECTO_BUILD/recto" .; ./recto selftest)");
  CHECK(lost.status == 2);
  CHECK_THAT(lost.err, mentions("results.tsv: No such file"));
  const Outcome part = shell.run("recto selftest --record --precision int8");
  CHECK((part.status == 2 && part.out.empty()));
}

TEST_CASE("a process that may use one core takes one thread") {
  const std::string report =
      Shell().output_of("taskset -c $(taskset -cp $$ | sed 's/.*[ ,-]//') recto info --json");
  CHECK(nlohmann::json::parse(report).at("threads") == 1);
}

TEST_CASE("threads that have no work sleep") {
  // A job waits for its last input, a pipe. A thread that spun would never be seen asleep.
  CHECK(Shell().output_of(R"(
      mkfifo pipe; touch out
      image=data/images/grey.png
      recto layout $image $image $image $image $image $image pipe --threads 3 > out &
      exec 3> pipe
      for try in $(seq 3000); do
        states=$(cut -d ' ' -f 3 /proc/$!/task/*/stat | sort -u)
        [ "$states" = S ] && break
        sleep 0.1
      done
      [ $(ls /proc/$!/task | wc -l) -gt 1 ] && echo $states
      cat $image >&3; exec 3>&-; wait $!)") == "S\n");
}

TEST_CASE("OpenMP's binding does not tie the workers to one core") {
  // The job's output is a full pipe, so that its threads stay to be looked at.
  const std::string setting = GENERATE("OMP_PROC_BIND=true", "OMP_PLACES=cores");
  const Shell shell;
  const std::string allowed = "grep -h Cpus_allowed_list /proc/";
  CHECK(shell.output_of(R"(
      mkfifo pipe; exec 3<> pipe
      dd if=/dev/zero of=pipe bs=4096 oflag=nonblock 2> /dev/null
      )" + setting + R"( recto layout samples/pages/[CL].jpg --threads 4 > pipe &
      for try in $(seq 3000); do
        states=$(cut -d ' ' -f 3 /proc/$!/task/*/stat 2> /dev/null | tr -d '\n')
        case $states in *[!S]*) ;; SS*) break ;; esac
        sleep 0.1
      done
      )" + allowed + "$!/task/*/status 2> /dev/null | sort -u; kill $!") ==
        shell.output_of(allowed + "self/status"));
}

TEST_CASE("the recipe for GNU Parallel succeeds only if every shard is whole") {
  const Shell shell;
  const std::string page = read_file(source_path("docs/archives.md"));
  const std::size_t start = page.find("seq 0 3 | parallel");
  const std::string recipe =
      "export PARALLEL_HOME=.; " + page.substr(start, page.find("```", start) - start);
  shell.output_of("ls samples/pages/*.jpg > files.txt; echo in the way > part1.jsonl");
  CHECK(shell.run(recipe).status == 2);
  CHECK(shell.run("rm part1.jsonl; echo lost.png >> files.txt; " + recipe).status == 0);
  CHECK(shell.output_of("cat part*.jsonl | wc -l") == "7\n");
}

}  // namespace
}  // namespace recto::test

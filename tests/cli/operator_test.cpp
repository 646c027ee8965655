// What an operator relies on: the self-test, and a fair share of the machine.

#include <nlohmann/json.hpp>

#include "cli/program.h"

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

}  // namespace
}  // namespace recto::test

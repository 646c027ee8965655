#include "recto/tensor/workspace.h"

#include <atomic>
#include <chrono>
#include <stdexcept>
#include <string>
#include <thread>
#include <vector>

#include "recto/io/file.h"
#include "recto/tensor/cpu.h"
#include "recto/tensor/split.h"
#include "recto/tensor/thread_count.h"
#include "support/test.h"

namespace recto {
namespace {

TEST_CASE("the arena lends memory once at a time, and again once it is back") {
  const auto backend = make_cpu_backend();
  Arena arena(*backend);
  Temporary first = arena.take({3, 5, 7});
  const Temporary second = arena.take({1, 1, 1});
  const float* address = first.data;
  CHECK(second.data >= first.data + first.size());

  first = Temporary();
  CHECK(arena.take({3, 5, 70}).data > second.data);
  CHECK(arena.take({3, 5, 7}).data == address);
  CHECK_THROWS_WITH(arena.take({1 << 15, 1 << 15, 1}), test::mentions("too large"));
}

TEST_CASE("the arena gives up large memory that a whole page has left idle, and no other") {
  const auto backend = make_cpu_backend();
  Arena arena(*backend);
  constexpr int kLarge = 1 << 20;
  const Temporary held = arena.take(Shape::matrix(kLarge, 1));
  float* idle = arena.take(Shape::matrix(kLarge, 1)).row(kLarge / 2);
  *idle = *held.row(kLarge / 2) = 7;
  arena.release_idle_memory();
  CHECK(*idle == 7);
  arena.release_idle_memory();
  CHECK(*idle == 0);  // a fresh page
  CHECK(*held.row(kLarge / 2) == 7);

  // A block that every page uses keeps its memory, until it is idle again.
  *idle = 7;
  for (int page = 0; page < 3; ++page) {
    CHECK(arena.take(Shape::matrix(kLarge, 1)).row(kLarge / 2) == idle);
    arena.release_idle_memory();
  }
  CHECK(*idle == 7);
  arena.release_idle_memory();
  CHECK(*idle == 0);
}

TEST_CASE("a split covers everything once, in parts no larger than it says") {
  for (const int total : {1, 5, 6, 7, 49, 200}) {
    for (const int largest : {1, 6, 13, 500}) {
      const Split split = Split::into_blocks(total, largest, 6);
      int next = 0;
      for (int part = 0; part < split.parts(); ++part) {
        REQUIRE(split[part].begin == next);
        REQUIRE(split[part].size() > 0);
        REQUIRE(split[part].size() <= split.largest());
        next = split[part].end;
      }
      CHECK(next == total);
      CHECK(split.largest() <= std::max(largest, 6));
    }
  }
}

TEST_CASE("a team runs each task exactly once") {
  Team team(GENERATE(1, 2, 5));
  std::vector<int> runs(17);
  std::atomic<bool> thread_in_range = true;
  const auto task = [&](int index, int thread) {
    ++runs[index];
    if (thread < 0 || thread >= team.size()) thread_in_range = false;
  };
  team.for_each(17, task);
  team.stand_by([&] {
    for (int round = 0; round < 499; ++round) team.for_each(17, task);
  });
  CHECK(runs == std::vector<int>(17, 500));
  CHECK(thread_in_range);
}

#ifndef __clang__  // whose OpenMP library only puts them to sleep
TEST_CASE("a team's threads end with it") {
  const auto teams_seen_by_second_thread = [] {
    thread_local int teams_seen = 0;
    int seen = 0;
    std::atomic<bool> helped = false;
    Team team(2);
    team.for_each(2, [&](int /*task*/, int thread) {
      if (thread == 0) return helped.wait(false);
      if (helped) return;
      seen = ++teams_seen;
      helped = true;
      helped.notify_one();
    });
    return seen;
  };
  CHECK(teams_seen_by_second_thread() == 1);
  CHECK(teams_seen_by_second_thread() == 1);
}
#endif

TEST_CASE("a team's threads wake up for work after they have gone to sleep") {
  Team team(2);
  std::atomic<int> arrived = 0;
  team.stand_by([&] {
    std::this_thread::sleep_for(std::chrono::milliseconds(5));
    // Neither task can end until the other has started, so one thread cannot do both.
    team.for_each(2, [&](int /*index*/, int /*thread*/) {
      ++arrived;
      arrived.notify_all();
      arrived.wait(1);
    });
  });
  CHECK(arrived == 2);
}

TEST_CASE("a team passes an exception on, and can be used again") {
  Team team(3);
  CHECK_THROWS_WITH(team.stand_by([] { throw std::runtime_error("oh"); }), "oh");
  std::atomic<int> runs = 0;
  team.for_each(4, [&](int /*index*/, int /*thread*/) { ++runs; });
  CHECK(runs == 4);
  CHECK_THROWS_WITH(Team(0), test::mentions("number of threads"));
}

TEST_CASE("the tightest quota of any control group limits the threads") {
  const test::TemporaryFolder root;
  const auto put = [&](const std::string& path, const std::string& text) {
    std::filesystem::create_directories((root / path).parent_path());
    write_file(root / path, text);
  };
  const auto limit = [&] { return cgroup_core_limit(root.path()).value_or(0); };
  CHECK(limit() == 0);

  SECTION("version 2") {
    put("proc/self/cgroup", "0::/jobs/mine\n");
    put("sys/fs/cgroup/jobs/mine/cpu.max", "max 100000\n");
    CHECK(limit() == 0);
    put("sys/fs/cgroup/jobs/cpu.max", "350000 100000\n");
    CHECK(limit() == 3);
    put("sys/fs/cgroup/jobs/mine/cpu.max", "20000 100000\n");
    CHECK(limit() == 1);
  }
  SECTION("version 1, in a container that sees only its own group") {
    put("proc/self/cgroup", "5:cpuset:/other\n4:cpu,cpuacct:/docker/abc\n");
    put("sys/fs/cgroup/cpu/cpu.cfs_period_us", "50000\n");
    put("sys/fs/cgroup/cpu/cpu.cfs_quota_us", "-1\n");
    CHECK(limit() == 0);
    put("sys/fs/cgroup/cpu/cpu.cfs_quota_us", "200000\n");
    CHECK(limit() == 4);
  }
}

TEST_CASE("instruction sets are chosen by name") {
  CHECK(parse_isa("auto") == supported_isas().back());
  for (const Isa isa : supported_isas()) CHECK(parse_isa(isa_name(isa)) == isa);
  CHECK_THROWS_WITH(parse_isa("mmx"), test::mentions("choose from auto, scalar"));
  CHECK_THROWS(make_cpu_backend(best_isa() == Isa::kNeon ? Isa::kAvx2 : Isa::kNeon));
}

}  // namespace
}  // namespace recto

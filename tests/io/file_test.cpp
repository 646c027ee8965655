#include "recto/io/file.h"

#include <fcntl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <unistd.h>

#include <array>
#include <thread>

#include "support/test.h"

namespace recto {
namespace {

using test::mentions;

TEST_CASE("a claimed output is not on the disk until it is written") {
  const test::TemporaryFolder folder;
  const OutputFile output(folder / std::string(255, 'a'), false);
  CHECK(std::filesystem::is_empty(folder.path()));
  output.write("whole");
  CHECK(read_file(folder / std::string(255, 'a')) == "whole");
  CHECK(std::distance(std::filesystem::directory_iterator(folder.path()), {}) == 1);
}

TEST_CASE("only force replaces a file, even one that appears after the claim") {
  const test::TemporaryFolder folder;
  {
    const OutputFile output(folder / "a", false);
    write_file(folder / "a", "theirs");
    CHECK_THROWS_WITH(output.write("ours"), mentions("exists: add --force"));
  }
  CHECK_THROWS_WITH(OutputFile(folder / "a", false), mentions("exists: add --force"));
  CHECK_THROWS_WITH(OutputFile(folder / "a"), mentions("exists: choose another name"));
  CHECK(read_file(folder / "a") == "theirs");
  std::filesystem::create_symlink("a", folder / "link");
  OutputFile(folder / "link", true).write("ours");
  CHECK(read_file(folder / "a") == "ours");
  CHECK(std::distance(std::filesystem::directory_iterator(folder.path()), {}) == 2);
}

TEST_CASE("an output has one claim at a time") {
  const test::TemporaryFolder folder;
  std::optional<OutputFile> first(folder / "a");
  CHECK_THROWS_WITH(OutputFile(folder / "." / "a", true), mentions("another run"));
  CHECK_NOTHROW(OutputFile(folder / "b"));
  first.reset();
  CHECK_NOTHROW(OutputFile(folder / "a"));
}

TEST_CASE("an output that cannot be written is refused when it is claimed") {
  const test::TemporaryFolder folder;
  CHECK_THROWS_WITH(OutputFile(folder / "no/a", true), mentions("there is no folder"));
  CHECK_THROWS_WITH(OutputFile(folder.path(), true), mentions("is a folder"));
  CHECK_THROWS_WITH(OutputFile(folder / std::string(256, 'a'), true), mentions("too long"));
  // Not even root can make a file there.
  CHECK_THROWS_WITH(OutputFile("/proc/a", true), mentions("/proc/a: "));
}

TEST_CASE("a lack of descriptors or of space is the machine's fault, and a missing file is not") {
  CHECK_THROWS_AS(write_file("/dev/full", "a"), MachineError);
  CHECK_THROWS_AS(about_file("a", [] { throw std::bad_alloc(); }), MachineError);
  CHECK_THROWS_AS(File("/dev/null/a", O_RDONLY), std::system_error);

  rlimit usual{};
  REQUIRE(getrlimit(RLIMIT_NOFILE, &usual) == 0);
  const rlimit none{0, usual.rlim_max};
  setrlimit(RLIMIT_NOFILE, &none);
  const int descriptor = open("/dev/null", O_RDONLY);
  setrlimit(RLIMIT_NOFILE, &usual);
  CHECK_THROWS_AS(File(descriptor), MachineError);
}

TEST_CASE("a socket that does not block is read and written whole") {
  std::array<int, 2> ends{};
  REQUIRE(socketpair(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK, 0, ends.data()) == 0);
  const std::string bytes(1 << 22, 'a');
  const std::jthread writer([&] { File(ends[0]).write(bytes); });
  CHECK(File(ends[1]).read_rest().size() == bytes.size());
}

}  // namespace
}  // namespace recto

#include "recto/io/input_files.h"

#include <sys/stat.h>

#include "recto/io/file.h"
#include "support/test.h"

namespace recto {
namespace {

using Names = std::vector<std::string>;

Names list(InputFiles files, std::size_t prefix_size = 0) {
  Names names;
  while (const auto file = files.next()) names.push_back(file->path.substr(prefix_size));
  return names;
}

TEST_CASE("a folder is walked in order, past what is no image") {
  const test::TemporaryFolder folder;
  std::filesystem::create_directory(folder / "b");
  for (const char* name : {"c.JPG", "b/2.tif", "b/10.tif", "a.png", "notes.txt", "._a.png"}) {
    write_file(folder / name, "some words");
  }
  write_file(folder / "scan", "\x89PNG\r\n");
  std::filesystem::create_directory_symlink("..", folder / "b/loop");
  std::filesystem::create_symlink("gone", folder / "dangling.png");
  for (const char* name : {"volume2", "dangling.txt", ".#lock"}) {
    std::filesystem::create_symlink("gone", folder / name);
  }
  REQUIRE(mkfifo((folder / "pipe.png").c_str(), 0600) == 0);

  CHECK(list(InputFiles({folder.path()}), folder.path().string().size() + 1) ==
        Names{"a.png", "b/10.tif", "b/2.tif", "c.JPG", "dangling.png", "scan", "volume2"});
}

TEST_CASE("named files keep their order, whatever they are") {
  CHECK(list(InputFiles({"z.txt", "-"}, "b c.png\n\na.png")) ==
        Names{"z.txt", "-", "b c.png", "a.png"});
}

TEST_CASE("shards divide the input") {
  const Names all{"0", "1", "2", "3", "4"};
  CHECK(list(InputFiles(all, {}, parse_shard("0/2"))) == Names{"0", "2", "4"});
  CHECK(list(InputFiles(all, {}, parse_shard("1/2"))) == Names{"1", "3"});
  for (const char* text : {"2/2", "-1/2", "0/0", "1", "0/2x", "0:2", ""}) {
    CHECK_THROWS_WITH(parse_shard(text), test::mentions("I/N"));
  }
}

}  // namespace
}  // namespace recto

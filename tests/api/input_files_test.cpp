#include "recto/api/input_files.h"

#include <sys/stat.h>
#include <unistd.h>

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
  for (const char* name : {"volume2", "volume.3", ".#lock"}) {
    std::filesystem::create_symlink("gone", folder / name);
  }
  REQUIRE(mkfifo((folder / "pipe.png").c_str(), 0600) == 0);

  CHECK(list(InputFiles({folder.path()}), folder.path().string().size() + 1) ==
        Names{"a.png", "b/10.tif", "b/2.tif", "c.JPG", "dangling.png", "scan", "volume.3",
              "volume2"});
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

TEST_CASE("what is closed is never passed over, whatever its name") {
  using std::filesystem::perms;
  const test::TemporaryFolder folder;
  std::filesystem::create_directories(folder / "shelf/vol.1");
  std::filesystem::create_directory(folder / "vol.2");
  std::filesystem::create_symlink("shelf/vol.1", folder / "vol.3");
  write_file(folder / "scan.001", "\x89PNG\r\n");
  permissions(folder.path(), perms::all);
  permissions(folder / "shelf", perms::owner_read | perms::group_read | perms::others_read);
  for (const char* name : {"vol.2", "scan.001"}) permissions(folder / name, perms::none);

  // Nothing is closed to root.
  const uid_t user = geteuid();
  REQUIRE(seteuid(user == 0 ? 65534 : user) == 0);
  const Names names = list(InputFiles({folder.path()}), folder.path().string().size() + 1);
  REQUIRE(seteuid(user) == 0);
  for (const char* name : {"shelf", "vol.2"}) permissions(folder / name, perms::owner_all);
  CHECK(names == Names{"scan.001", "shelf/vol.1", "vol.2", "vol.3"});
}

TEST_CASE("folders that link to each other are walked once each") {
  const test::TemporaryFolder folder;
  const Names all{"a", "b", "c", "d", "e", "f", "g", "h"};
  Names own_names;
  for (const std::string& name : all) {
    std::filesystem::create_directory(folder / name);
    write_file(folder / name / "x.png", "");
    own_names.push_back(name + "/x.png");
    for (const std::string& other : all) {
      std::filesystem::create_directory_symlink("../" + other, folder / name / other);
    }
  }
  CHECK(list(InputFiles({folder.path()}), folder.path().string().size() + 1) == own_names);
  CHECK(list(InputFiles({folder / "c"})).size() == 8);
  CHECK(list(InputFiles({folder / "c", folder / "c"})).size() == 16);
}

TEST_CASE("a name may end in pages, unless a file has that very name") {
  const test::TemporaryFolder folder;
  for (const char* name : {"a.pdf", "a.pdf#page=2"}) write_file(folder / name, "");
  const auto meaning = [&](const std::string& name) {
    const InputFile file = named_file(name, folder.path());
    return file.path + " " + std::to_string(file.first_page) + " " + std::to_string(file.last_page);
  };
  CHECK(meaning("a.pdf#page=3") == "a.pdf 3 3");
  CHECK(meaning("a.pdf#page=3-12") == "a.pdf 3 12");
  CHECK(meaning("a.pdf#page=2") == "a.pdf#page=2 0 0");
  CHECK(meaning("a.pdf#page=2#page=1") == "a.pdf#page=2 1 1");
  for (const std::string pages : {"0", "5-3", "3-", "-3", "iv", "", "1,2", "99999999999"}) {
    CHECK_THAT(named_file("a.pdf#page=" + pages, folder.path()).error, test::mentions("#page=3-7"));
  }
}

}  // namespace
}  // namespace recto

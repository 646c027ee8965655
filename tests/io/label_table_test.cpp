#include "recto/io/label_table.h"

#include "recto/io/file.h"
#include "support/test.h"

namespace recto {
namespace {

using Cells = std::vector<std::string>;
using test::mentions;

// The names and labels in turn.
Cells read(const std::string& text, LabelKind kind = LabelKind::kClass) {
  const test::TemporaryFolder folder;
  write_file(folder / "labels.tsv", text);
  Cells cells;
  for (const LabelRow& row : read_label_table(folder / "labels.tsv", kind)) {
    cells.insert(cells.end(), {row.path.lexically_relative(folder.path()), row.label});
  }
  return cells;
}

TEST_CASE("a table reads the same however it was saved") {
  const std::string text = GENERATE(
      "a.png\tU\nsub/b, 2.png\tC\n", "file\tlabel\tnote\na.png\tU\t\"x\nsub/b, 2.png\tC\ty; z",
      "\xef\xbb\xbf\"a.png\",\"U\"\r\n\"sub/b, 2.png\",\"C\"\r\n",
      "sep=;\rMy pages;\r;\rFile;Class\r a.png ; U\u00a0\r;\rsub\\b, 2.png;C\r",
      "file,label,note\na.png,U,\"two\nlines\"\nfile,label,note\n\"sub/b, 2.png\",C,\n",
      "\t\t\n\ta.png\tU\n\tsub/b, 2.png\tC\n");
  INFO(text);
  CHECK(read(text) == Cells{"a.png", "U", "sub/b, 2.png", "C"});
}

TEST_CASE("a table in UTF-16 keeps its letters") {
  const std::u16string text = u"\ufeffדף.png\tU\r\n";
  CHECK(read({reinterpret_cast<const char*>(text.data()), text.size() * 2}) ==
        Cells{"דף.png", "U"});
}

TEST_CASE("formulas keep their quotes, commas and backslashes") {
  for (const std::string label :
       {R"(f ( x , y ) ; \, \\)", R"(" a ")", R"(")", R"(a " , " b)", ""}) {
    CHECK(read("a.png\t" + label + "\nb.png\tx \"\n", LabelKind::kFormula) ==
          Cells{"a.png", label, "b.png", "x \""});
  }
  CHECK(read("a.png\t\"a \"\" , b\"\n", LabelKind::kFormula) == Cells{"a.png", "a \" , b"});
  CHECK(read("a.png,\"x , y\"\n", LabelKind::kFormula) == Cells{"a.png", "x , y"});
  CHECK_THROWS_WITH(read("a.png,x\nb.png,f ( x , y )\n", LabelKind::kFormula),
                    mentions("row 2: the number of columns changes"));
}

TEST_CASE("a table that cannot be used says why") {
  CHECK_THROWS_WITH(read("file\tlabel\na.png\tU\n\nb.png\t\n"),
                    mentions("row 4: b.png has no label"));
  CHECK_THROWS_WITH(read("U\ta.png\n"), mentions("file name first"));
  CHECK_THROWS_WITH(read(""), mentions("has no row"));
  CHECK_THROWS_WITH(read(std::string("PK\3\4\0", 5)), mentions("save it as CSV"));
}

TEST_CASE("a class is found as spelt, and otherwise in any letter case") {
  const Cells classes{"c", "C", "U-inverted"};
  CHECK(find_class(classes, "C") == 1);
  CHECK(find_class(classes, "u-INVERTED") == 2);
  CHECK_FALSE(find_class(classes, "U"));
}

}  // namespace
}  // namespace recto

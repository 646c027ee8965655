#include "recto/api/label_table.h"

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
  write_file(folder / "first.png", "");
  Cells cells;
  for (const LabelRow& row : read_label_table(folder / "labels.tsv", kind, Cells{"Y"})) {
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
  const std::u16string text = u"\ufeffדף📖.png\tU\r\n";
  std::string bytes(reinterpret_cast<const char*>(text.data()), text.size() * 2);
  if (GENERATE(false, true)) {
    for (std::size_t i = 0; i < bytes.size(); i += 2) std::swap(bytes[i], bytes[i + 1]);
  }
  CHECK(read(bytes) == Cells{"דף📖.png", "U"});
  // Cut within a unit, cut within a surrogate pair, and with each half of the pair alone.
  for (const std::string& broken :
       {bytes.substr(0, 5), bytes.substr(0, 8), std::string(bytes).erase(6, 2),
        std::string(bytes).erase(8, 2)}) {
    CHECK_THROWS_WITH(read(broken), mentions("not valid UTF-16"));
  }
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

TEST_CASE("a first row with a faulty name is not taken for a header") {
  const std::string header = GENERATE("", "file\tlabel\n", "My pages\t2024\nDatei\tKlasse\n");
  const Cells row = GENERATE(Cells{"a.jgp", "C"}, Cells{"sub/a", "C"}, Cells{"first", "C"},
                             Cells{"a", "u"}, Cells{"a", "Y"});
  CHECK(read(header + row[0] + "\t" + row[1] + "\nb.png\tU\n") ==
        Cells{row[0], row[1], "b.png", "U"});
  CHECK(read(header + "a\tx ^ 2\nb.png\ty\n", LabelKind::kFormula) ==
        Cells{"a", "x ^ 2", "b.png", "y"});
  CHECK_THROWS_WITH(read(header + "a.png C\nb.png\tU\n"), mentions("a.png C has no label"));
}

TEST_CASE("records in CSV are a table, with their pages") {
  const test::TemporaryFolder folder;
  write_file(
      folder / "t",
      GENERATE("path,page,label,confidence,error\n'=a.png,,C,0.9,\nb.tif,3,U,0.8,\n",
               "path;page;label;confidence\n=a.png;;C;0,9\nb.tif;3;U;0,8\n",
               "path,page,label\n=a.png,,C\nb.tif,3.0,U\n", "'=a.png,,C,0.9,\nb.tif,3,U,0.8,\n"));
  const std::vector<LabelRow> rows = read_label_table(folder / "t", LabelKind::kClass);
  REQUIRE(rows.size() == 2);
  CHECK((rows[0].path == folder / "=a.png" && rows[0].page == 0 && rows[0].label == "C"));
  CHECK((rows[1].path == folder / "b.tif" && rows[1].page == 3 && rows[1].label == "U"));
}

TEST_CASE("a page number is not a class, nor a numbered class a page") {
  CHECK_THROWS_WITH(read("path,page\na.tif,1\n"), mentions("a.tif#page=1 has no label"));
  CHECK_THROWS_WITH(read("path,page,label\na.tif,iv,C\n"), mentions("iv is no page number"));
  CHECK(read("a.png,1,torn\n") == Cells{"a.png", "1"});
}

TEST_CASE("a table in another encoding is named as such") {
  CHECK_THROWS_WITH(read("a.png,C\nM\xfcller.png,U\n"),
                    mentions("row 2: the file's name is not UTF-8"));
  CHECK_THROWS_WITH(read("a.png,r\xe9gle\n"), mentions("row 1: the class is not UTF-8"));
}

TEST_CASE("an unfinished table gives its labelled rows") {
  CHECK(read("a.png\t\nb.png\tU\nc.png\n", LabelKind::kClassOrBlank) == Cells{"b.png", "U"});
  CHECK(read("a.png\t\n", LabelKind::kClassOrBlank).empty());
}

TEST_CASE("ditto marks in notes hide no row") {
  const std::string text =
      GENERATE("a.png,U,\"\nb.png,C,\nc.png,Y,\"\n", "a.png\tU\t\"\nb.png\tC\t\"\nc.png\tY\t\"",
               "a.png;U; \" ;x\nb.png;C\nc.png;Y;torn 5\"\n",
               "book,file,label,note\n\",a.png,U,\"\n\",b.png,C,\n\",c.png,Y,\"\n",
               "file,book,shelf,label\na.png,\",\",U\nb.png,\",\",C\nc.png,1,2,Y\n");
  INFO(text);
  CHECK(read(text) == Cells{"a.png", "U", "b.png", "C", "c.png", "Y"});
  CHECK_THROWS_WITH(read("a.png,U,\"torn\nb.png,C,\nc.png,Y,by 5\"\n"), mentions("row 1: a quote"));
  CHECK_THROWS_WITH(read("a.png,U\nb.png,\"\nc.png,\"\n"), mentions("row 2: the class is a ditto"));
}

TEST_CASE("a header's names are obeyed in any order") {
  const std::string text = GENERATE(
      "file,book,label\na.png,Zohar,U\nb.png,Zohar,C\n", "Class;File name\nU;a.png\nC;b.png\n",
      "My pages\nbook\tlabel\timage\nZohar\tU\ta.png\n\tC\tb.png\n",
      ",file,label\n0,a.png,U\n1,b.png,C\n", ",label\na.png,U\nb.png,C\n",
      "id,Datei,label\n1,a.png,U\n2,b.png,C\n", "file,label,class\na.png,U,1\nb.png,C,2\n",
      "file|book|label\n---|---|---\na.png|Zohar|U\nlabel|file\nC|b.png\n",
      "file,label\n,a.png,U\nb.png,C\n", "a.png,U\nbook,file,label\nZohar,b.png,C\n",
      "file,script,notes\na.png,U,torn\nb.png,C,\n");
  INFO(text);
  CHECK(read(text) == Cells{"a.png", "U", "b.png", "C"});
  CHECK(read("latex,class,path\n\"x , y\",sum,a.png\n", LabelKind::kFormula) ==
        Cells{"a.png", "x , y"});

  const test::TemporaryFolder folder;
  write_file(folder / "t", "label,page,file\nU,3,a.pdf\n");
  CHECK(read_label_table(folder / "t", LabelKind::kClass).at(0).page == 3);
}

TEST_CASE("a column of labels that is in doubt is not guessed") {
  for (const char* text :
       {"Datei,Buch,Klasse\na.png,Zohar,map\n", "a.png,Zohar,Y\n", "file,guess,right\na.png,Y,Y\n",
        "file,class,label\na.png,U,C\n", "file,label,label\na.png,U,C\n"}) {
    INFO(text);
    CHECK_THROWS_WITH(read(text), mentions("row 1: ") && mentions(" be the label"));
  }
  CHECK(read("Datei,Klasse,Buch\na.png,Y,Zohar\n") == Cells{"a.png", "Y"});
}

TEST_CASE("a row that cannot be what it seems is refused") {
  const std::vector<std::pair<std::string, std::string>> classes{
      {"file,book,label\na.png,Zohar, vol 2,U\n", "row 2: the number of columns"},
      {"file,book,label,note\na.png,Zohar,U,\nb.png,Zohar, 2,U,\n", "row 3: the number of columns"},
      {"file,label\n1,a.png,U\n", "row 2: a.png is a file's name"},
      {"Y,a.png\nb.png,U\n", "row 1: a.png is a file's name"},
      {"book,file,label\nZohar,a.png,U\nZohar,,C\n", "row 3: the file's name is missing"},
      {"a.pdf#page=2-4,U\n", "row 1: a.pdf#page=2-4: a row names one page"},
      {"file,page,label\na.pdf#page=2,3,U\n", "row 2: a.pdf#page=2 is not page 3"},
      {"a.png\terror: cut short\n", "row 1: a.png has an error"}};
  for (const auto& [text, cause] : classes) CHECK_THROWS_WITH(read(text), mentions(cause));
  const std::vector<std::pair<std::string, std::string>> formulas{
      {"file,latex\na.png,x , y\n", "row 2: the number of columns"},
      {"file,latex,note\na.png,f(x,y)\n", "row 2: the number of columns"},
      {"a.png,f(x,y)\n", "row 1: the number of columns"},
      {"path,page,latex,error\na.png,,,cut short\n", "row 2: a.png has an error"}};
  for (const auto& [text, cause] : formulas) {
    CHECK_THROWS_WITH(read(text, LabelKind::kFormula), mentions(cause));
  }
}

}  // namespace
}  // namespace recto

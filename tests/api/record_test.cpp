#include "recto/api/record.h"

#include "support/test.h"

namespace recto {
namespace {

TEST_CASE("a record in each style") {
  const Object fields{{"latex", std::string("-\\pi")},
                      {"tokens", List{"-", "\\pi"}},
                      {"confidence", 0.98F},
                      {"probabilities", Object{{"C", 0.25F}, {"U", 1e-7F}}}};
  const auto text = [&](RecordStyle style, int page) {
    const RecordFormat format(style, fields);
    return format.heading() + format.text({"a.tif", page, fields, {}}) +
           format.text({"b.jpg", 0, {}, "cut, short"});
  };
  CHECK(text(RecordStyle::kJson, 3) ==
        R"({"path":"a.tif","page":3,"latex":"-\\pi","tokens":["-","\\pi"],"confidence":0.98,)"
        R"("probabilities":{"C":0.25,"U":1e-07}})"
        "\n"
        R"({"path":"b.jpg","error":"cut, short"})"
        "\n");
  CHECK(text(RecordStyle::kCsv, 3) ==
        "path,page,latex,tokens,confidence,p(C),p(U),error\n"
        "a.tif,3,'-\\pi,'- \\pi,0.98,0.25,1e-07,\n"
        "b.jpg,,,,,,,\"cut, short\"\n");
  CHECK(text(RecordStyle::kPlain, 0) == "a.tif\t-\\pi\nb.jpg\terror: cut, short\n");
  CHECK(text(RecordStyle::kAnswer, 0) == "-\\pi\n");
  CHECK(text(RecordStyle::kAnswer, 3) == "a.tif#page=3\t-\\pi\n");
}

TEST_CASE("a younger field has a column after the error's, empty in a record that lacks it") {
  const Object fields{{"latex", std::string("x")}, {"number", std::string("3")}};
  const RecordFormat format(RecordStyle::kCsv, fields);
  CHECK(format.heading() == "path,page,latex,error,number\n");
  CHECK(format.text({"a", 0, fields, {}}) == "a,,x,,3\n");
  CHECK(format.text({"a", 0, {fields[0]}, {}}) == "a,,x,,\n");
  CHECK(format.text({"a", 0, {}, "cut"}) == "a,,,cut,\n");
}

TEST_CASE("any file name survives in JSON") {
  CHECK(json_string("דף 😀\"\\\n") == R"("דף 😀\"\\\u000a")");
  CHECK(json_string("caf\xe9") == R"("caf\udce9")");
  CHECK(json_string("\xc0\xaf\xed\xa0\x80") == R"("\udcc0\udcaf\udced\udca0\udc80")");
}

TEST_CASE("no cell is a formula to a spreadsheet, and no name breaks a line") {
  CHECK(csv_cell("=1+1") == "'=1+1");
  CHECK(csv_cell(" @x") == "' @x");
  CHECK(csv_cell("'tis") == "''tis");
  CHECK(csv_cell("a;=\"b\"") == "\"a;=\"\"b\"\"\"");
  CHECK(csv_cell("x=1") == "x=1");
  CHECK(printable("a\nb\x1b") == "a\\x0ab\\x1b");
}

TEST_CASE("a record holds lists and objects at any depth") {
  const Object fields{{"label", "U"},
                      {"width", 2480},
                      {"regions", List{Object{{"kind", "text"}, {"box", List{1, 2}}}, Object{}}}};
  const Record record{"a.png", 0, fields, {}};
  CHECK(RecordFormat(RecordStyle::kJson, fields).text(record) ==
        R"({"path":"a.png","label":"U","width":2480,"regions":[{"kind":"text","box":[1,2]},{}]})"
        "\n");
  CHECK(RecordFormat(RecordStyle::kCsv, fields).text(record) ==
        R"(a.png,,U,2480,"{""kind"":""text"",""box"":[1,2]} {}",)"
        "\n");
}

}  // namespace
}  // namespace recto

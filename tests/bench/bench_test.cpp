#include "recto/bench/bench.h"

#include <sstream>
#include <string>

#include <nlohmann/json.hpp>

#include "support/test.h"

namespace recto {
namespace {

std::string output_of(BenchOptions options) {
  options.seconds = 0;
  std::ostringstream out;
  const bool agreed = run_bench(options, out);
  return agreed ? out.str() : "";
}

std::string output_of(const std::string& op, const std::string& shape) {
  return output_of({.filter = "", .op = op, .shape = shape, .json = true});
}

TEST_CASE("bench measures any shape, and reports it as JSON") {
  const auto row = nlohmann::json::parse(output_of("matmul", "7x20x30"));
  CHECK(row.at("op") == "matmul");
  CHECK(row.at("operations") == 2 * 7 * 20 * 30);
  CHECK(row.at("ok") == true);
  CHECK(row.at("error") > 0);
  CHECK(
      row.at("share_of_peak").get<double>() ==
      test::Approx(row.at("gops").get<double>() / row.at("peak_gops").get<double>()).epsilon(1e-4));
}

TEST_CASE("bench's filter picks cases by name") {
  const std::string table = output_of({.filter = "lstm_cell", .op = "", .shape = ""});
  CHECK_THAT(table, test::mentions("lstm_cell 5x320") && !test::mentions("matmul"));
  CHECK_THROWS_WITH(output_of({.filter = "nothing", .op = "", .shape = ""}),
                    test::mentions("no case"));
}

TEST_CASE("bench says what is wrong with an operation or a shape") {
  CHECK_THROWS_WITH(output_of("matmult", "1x1x1"), test::mentions("choose from matmul"));
  for (const char* shape :
       {"", "4x4", "4x4x4x4", "4x0x4", "4x-1x4", "4x4x", "4x4x4\"", "4x4x99999999999"}) {
    CHECK_THROWS_WITH(output_of("matmul", shape), test::mentions("ROWSxDEPTHxCOLUMNS"));
  }
  CHECK_THROWS_WITH(output_of("matmul", "65536x65536x65536"), test::mentions("too large"));
  CHECK_THROWS_WITH(output_of("conv", "1x1x1x1x2x1"), test::mentions("too small"));
}

}  // namespace
}  // namespace recto

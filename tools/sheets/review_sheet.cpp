#include "recto/sheets/review_sheet.h"

#include <algorithm>
#include <cmath>

#include <nlohmann/json.hpp>

#include "recto/io/encode.h"
#include "recto/models/formula/mathml.h"
#include "recto/models/formula/notation.h"
#include "recto/models/formula/tidy.h"

namespace recto {
namespace {

constexpr std::string_view kTemplate =
#include "review_sheet.html.inc"
    ;
constexpr float kSureOfToken = 0.8F;

// Doubt about a space or a size is none about the formula.
std::vector<int> doubtful_tokens(const FormulaResult& result) {
  std::vector<int> doubtful;
  for (std::size_t i = 0; i < std::min(result.tokens.size(), result.token_confidences.size());
       ++i) {
    const Role role = role_of(result.tokens[i]);
    const bool is_layout = role == Role::kSpace || role == Role::kSize || role == Role::kLeft ||
                           role == Role::kRight || role == Role::kBegin;
    if (!is_layout && result.token_confidences[i] < kSureOfToken) {
      doubtful.push_back(static_cast<int>(i));
    }
  }
  return doubtful;
}

}  // namespace

std::string review_sheet(std::vector<SheetFormula> formulas, float review_below) {
  std::ranges::stable_sort(formulas, {},
                           [](const SheetFormula& each) { return each.result.confidence; });
  nlohmann::json shown = nlohmann::json::array();
  for (const auto& [name, result, jpeg] : formulas) {
    shown.push_back({{"name", encode_base64(name)},
                     {"latex", with_tag(result.latex, result.number)},
                     {"number", result.number},
                     {"mathml", mathml_by_token(result.tokens)},
                     {"doubtful", doubtful_tokens(result)},
                     {"percent", std::lround(100 * result.confidence)},
                     {"review", result.confidence < review_below},
                     {"jpeg", encode_base64(jpeg)}});
  }
  return fill_sheet(kTemplate, {{"formulas", std::move(shown)}});
}

}  // namespace recto

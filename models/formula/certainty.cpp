#include "recto/models/formula/certainty.h"

#include <algorithm>

#include "recto/models/formula/compare.h"
#include "recto/models/formula/notation.h"
#include "recto/tensor/math.h"

namespace recto {
namespace {

// Less likely rivals are counted as they are, without asking what they mean.
constexpr float kLeastRival = 1e-3F;
constexpr std::string_view kUprightCommands = R"(\mathrm \operatorname \operatorname*)";

// What a token adds to a formula's symbols and structure. Empty if it only changes the look.
std::string meaning_of(const std::string& token) {
  static const std::vector<std::string> operands = formula_symbols("x1");
  switch (role_of(token)) {
    case Role::kSize:
    case Role::kLimits:
    case Role::kSpace:
      return "";
    case Role::kBegin:
      return environment_name(token) == "cases" ? meaning_of(R"(\{)") : "rows";
    case Role::kEnd:
      return "end of rows";
    case Role::kLeft:
    case Role::kRight:
      return token.ends_with('.') ? "" : meaning_of(token.substr(token.find('t') + 1));
    case Role::kOpenBrace:
    case Role::kCloseBrace:
    case Role::kNextCell:
    case Role::kNextRow:
    case Role::kRule:
    case Role::kReserved:
      return token;
    default:
      break;
  }
  if (token == R"(\tag)") return token;
  const std::vector<std::string> symbols = formula_symbols(token + " {x}{1}");
  std::string meaning;
  for (const std::string& symbol : symbols) meaning += symbol + " ";
  return symbols == operands ? "" : meaning;
}

// One step of a hypothesis.
struct Step {
  bool is_cosmetic = false;
  bool may_close = false;  // the group that is open only changes the look
  bool may_align = false;  // & does no more than align here
};

std::vector<Step> steps_of(const Hypothesis& hypothesis, std::span<const std::string> vocabulary) {
  std::vector<Step> steps;
  std::vector<bool> groups;  // whether each that is open is cosmetic
  std::vector<bool> tables;  // whether each that is open only aligns
  std::string_view last;
  bool in_columns = false;
  for (const int id : hypothesis.tokens) {
    const std::string& token = vocabulary[id];
    Step& step = steps.emplace_back();
    step.may_close = !groups.empty() && groups.back();
    step.may_align = !tables.empty() && tables.back();
    const Role role = role_of(token);
    if (role == Role::kOpenBrace) {
      in_columns = role_of(last) == Role::kBegin && lists_columns(environment_name(last));
      groups.push_back(in_columns || is_among(last, kUprightCommands));
      step.is_cosmetic = groups.back();
    } else if (role == Role::kCloseBrace && !groups.empty()) {
      step.is_cosmetic = groups.back();
      in_columns = false;
      groups.pop_back();
    } else if (role == Role::kBegin) {
      tables.push_back(environment_name(token) == "aligned");
    } else if (role == Role::kEnd && !tables.empty()) {
      tables.pop_back();
    } else {
      step.is_cosmetic = in_columns || (role == Role::kNextCell && step.may_align);
    }
    last = token;
  }
  steps.emplace_back();
  return steps;
}

}  // namespace

std::vector<float> token_certainties(const Hypothesis& hypothesis,
                                     std::span<const std::string> vocabulary) {
  const std::vector<Step> steps = steps_of(hypothesis, vocabulary);
  const auto token_at = [&](std::size_t step) {
    return step < hypothesis.tokens.size() ? hypothesis.tokens[step] : kEndToken;
  };
  const auto is_harmless = [&](std::size_t step, int rival) {
    const std::string meaning = meaning_of(vocabulary[rival]);
    if (meaning.empty() || (meaning == "}" && steps[step].may_close)) return true;
    if (meaning == "&" && steps[step].may_align) return true;
    if (steps[step].is_cosmetic && is_among(vocabulary[rival], "l c r") &&
        is_among(vocabulary[token_at(step)], "l c r")) {
      return true;
    }
    // The rival may come straight to what the hypothesis reaches after a space or the like.
    while (steps[step].is_cosmetic || meaning_of(vocabulary[token_at(step)]).empty()) ++step;
    const std::string next = meaning_of(vocabulary[token_at(step)]);
    // Bold is written either as { \bf x } or as \boldsymbol { x }.
    const std::string bold = meaning_of(R"(\bf)");
    if (next == "{" && meaning == bold) return meaning_of(vocabulary[token_at(step + 1)]) == bold;
    return meaning == next || (meaning == "{" && next == bold);
  };

  std::vector<float> certainties;
  for (std::size_t step = 0; step < hypothesis.log_probabilities.size(); ++step) {
    float sum = math::exp(hypothesis.log_probabilities[step]);
    for (const auto [rival, log_probability] : hypothesis.rivals[step]) {
      if (rival < 0 || rival == token_at(step)) continue;
      const float probability = math::exp(log_probability);
      if (probability > kLeastRival && is_harmless(step, rival)) sum += probability;
    }
    certainties.push_back(std::min(sum, 1.0F));
  }
  return certainties;
}

}  // namespace recto

#include "recto/models/formula/grammar.h"

#include <algorithm>
#include <climits>

namespace recto {
namespace {

using Kind = Grammar::Kind;

// TeX nests at most 255 groups, and some commands use several.
constexpr std::size_t kDeepest = 24;
// More spaces in a row than this are a loop.
constexpr int kMostSpaces = 8;
// No one token adds more than this to the tokens that are needed to finish: see owed().
constexpr int kMostOwedPerToken = 4;

enum class Scope { kFormula, kBraces, kOption, kLeftRight, kEnvironment, kColumns, kSubstack };
enum class Due { kNothing, kDelimiter, kArgument, kOptionOrArgument, kColumns, kSubstack };

// One scope that is open.
struct Frame {
  Scope scope = Scope::kFormula;
  std::string_view environment{};
  int columns = 0;
  int cell = 0;
  Due due = Due::kNothing;
  int arguments = 0;
  int spaces = 0;
  bool has_subscript = false;
  bool has_superscript = false;
  Role last = Role::kOpenBrace;
};

int column_limit(std::string_view environment) {
  if (environment == "gathered") return 1;
  if (environment == "cases") return 2;
  return environment.ends_with("matrix") ? 10 : INT_MAX;
}

bool is_plain(Role role) {
  return role == Role::kSymbol || role == Role::kDelimiter || role == Role::kLargeOperator;
}

class State final : public Constraint {
 public:
  explicit State(const Grammar& grammar) : grammar_(&grammar), frames_(1) {}

  void restrict(std::span<std::uint8_t> allowed, int tokens_left) const override {
    const bool near_limit = owed() + kMostOwedPerToken + 2 > tokens_left;
    for (const Kind& kind : grammar_->kinds()) {
      if (permits(kind) && !(near_limit && with(kind).owed() + 2 > tokens_left)) continue;
      for (const int token : kind.tokens) allowed[token] = 0;
    }
    allowed[kEndToken] = owed() == 0 ? 1 : 0;
  }

  std::unique_ptr<Constraint> after(int token) const override {
    return std::make_unique<State>(with(grammar_->kind_of(token)));
  }

 private:
  // The fewest tokens that complete the formula.
  int owed() const {
    int tokens = static_cast<int>(frames_.size()) - 1;
    for (const Frame& frame : frames_) {
      tokens += frame.arguments;
      if (frame.due == Due::kDelimiter) tokens += 1;
      if (frame.due == Due::kSubstack) tokens += 2;
      if (frame.due == Due::kColumns) tokens += 3;
      if (frame.scope == Scope::kColumns && frame.columns == 0) tokens += 1;
    }
    return tokens;
  }

  bool permits(const Kind& kind) const {
    const Frame& frame = frames_.back();
    if (frame.scope == Scope::kColumns) {
      return kind.role == Role::kCloseBrace ? frame.columns > 0
                                            : kind.detail == "c" || kind.detail == "|";
    }
    if (frame.due == Due::kNothing) return permits_anywhere(kind);
    if (frame.due == Due::kDelimiter) return kind.role == Role::kDelimiter;
    const bool takes_one_symbol =
        frame.due == Due::kArgument || frame.due == Due::kOptionOrArgument;
    return kind.role == Role::kOpenBrace || (takes_one_symbol && kind.role == Role::kSymbol) ||
           (frame.due == Due::kOptionOrArgument && kind.detail == "[");
  }

  bool permits_anywhere(const Kind& kind) const {
    const Frame& frame = frames_.back();
    const bool in_rows = frame.scope == Scope::kEnvironment;
    // TeX ends an option at the first bracket that no braces hide, so keep options plain.
    if (frame.scope == Scope::kOption && kind.role != Role::kOpenBrace) {
      if (is_among(kind.detail, "[ ]")) return kind.detail == "]";
      if (kind.role == Role::kLeft || kind.role == Role::kSize) return false;
      if (kind.role == Role::kOptionAndArgument || kind.role == Role::kBegin) return false;
    }
    switch (kind.role) {
      case Role::kReserved:
        return false;
      case Role::kOneArgument:
        // A number is taken out of the formula, so no script or argument may hang on it.
        if (kind.detail == R"(\tag)")
          return frame.scope == Scope::kFormula || (in_rows && frames_.size() == 2);
        return frames_.size() < kDeepest;
      case Role::kCloseBrace:
        return frame.scope == Scope::kBraces || frame.scope == Scope::kSubstack;
      case Role::kRight:
        return frame.scope == Scope::kLeftRight;
      case Role::kEnd:
        return in_rows && frame.environment == kind.detail;
      case Role::kNextCell:
        return in_rows && frame.cell + 1 < frame.columns;
      case Role::kNextRow:
        return in_rows || frame.scope == Scope::kSubstack;
      case Role::kRule:
        return in_rows && (frame.last == Role::kNextRow || frame.last == Role::kRule);
      case Role::kSpace:
        return frame.spaces < kMostSpaces;
      case Role::kLimits:
        return frame.last == Role::kLargeOperator;
      case Role::kSubscript:
        return !frame.has_subscript && frames_.size() < kDeepest;
      case Role::kSuperscript:
        return !frame.has_superscript && frames_.size() < kDeepest;
      default:
        return is_plain(kind.role) || frames_.size() < kDeepest;
    }
  }

  State with(const Kind& kind) const {
    State next = *this;
    Frame& frame = next.frames_.back();
    if (frame.scope == Scope::kColumns) {
      next.take_column(kind);
    } else if (frame.due != Due::kNothing) {
      next.take_what_is_due(kind);
    } else if (kind.role == Role::kCloseBrace || kind.role == Role::kRight ||
               kind.role == Role::kEnd || (frame.scope == Scope::kOption && kind.detail == "]")) {
      next.frames_.pop_back();
    } else {
      next.take(kind);
    }
    return next;
  }

  void take_column(const Kind& kind) {
    const int columns = frames_.back().columns += kind.detail == "c" ? 1 : 0;
    if (kind.role != Role::kCloseBrace) return;
    frames_.pop_back();
    frames_.back().columns = columns;
  }

  void take_what_is_due(const Kind& kind) {
    Frame& frame = frames_.back();
    const Due due = frame.due;
    const bool opens_option = due == Due::kOptionOrArgument && kind.detail == "[";
    if (frame.arguments > 0 && !opens_option) --frame.arguments;
    frame.due = frame.arguments > 0 ? Due::kArgument : Due::kNothing;
    if (opens_option) {
      frames_.push_back({Scope::kOption});
    } else if (due == Due::kColumns) {
      frames_.push_back({Scope::kColumns});
    } else if (kind.role == Role::kOpenBrace) {
      frames_.push_back({due == Due::kSubstack ? Scope::kSubstack : Scope::kBraces});
    }
  }

  void take(const Kind& kind) {
    Frame& frame = frames_.back();
    // A switch makes no new base for scripts.
    const bool same_base = is_script(kind.role) || kind.role == Role::kSwitch;
    frame.has_subscript = same_base && (frame.has_subscript || kind.role == Role::kSubscript);
    frame.has_superscript = same_base && (frame.has_superscript || kind.role == Role::kSuperscript);
    frame.spaces = kind.role == Role::kSpace ? frame.spaces + 1 : 0;
    frame.last = kind.role;
    switch (kind.role) {
      case Role::kSubscript:
      case Role::kSuperscript:
      case Role::kOneArgument:
        return expect(Due::kArgument, 1);
      case Role::kTwoArguments:
        return expect(Due::kArgument, 2);
      case Role::kOptionAndArgument:
        return expect(Due::kOptionOrArgument, 1);
      case Role::kSize:
        return expect(Due::kDelimiter, 0);
      case Role::kSubstack:
        return expect(Due::kSubstack, 0);
      case Role::kOpenBrace:
        return frames_.push_back({Scope::kBraces});
      case Role::kLeft:
        return frames_.push_back({Scope::kLeftRight});
      case Role::kBegin:
        // The first row starts as if after \\, so that \hline may open it.
        return frames_.push_back({.scope = Scope::kEnvironment,
                                  .environment = kind.detail,
                                  .columns = column_limit(kind.detail),
                                  .due = lists_columns(kind.detail) ? Due::kColumns : Due::kNothing,
                                  .last = Role::kNextRow});
      case Role::kNextCell:
        ++frame.cell;
        return;
      case Role::kNextRow:
        frame.cell = 0;
        return;
      default:
        return;
    }
  }

  void expect(Due due, int arguments) {
    frames_.back().due = due;
    frames_.back().arguments = arguments;
  }

  const Grammar* grammar_;
  std::vector<Frame> frames_;
};

std::string_view detail_of(std::string_view token, Role role) {
  if (role == Role::kBegin || role == Role::kEnd) return environment_name(token);
  if (is_among(token, "l c r")) return "c";
  return is_among(token, R"([ ] | \tag)") ? token : "";
}

}  // namespace

Grammar::Grammar(std::span<const std::string> vocabulary) {
  for (int token = 0; token < std::ssize(vocabulary); ++token) {
    const Role role = role_of(vocabulary[token]);
    const std::string_view detail = detail_of(vocabulary[token], role);
    const auto found = std::ranges::find_if(
        kinds_, [&](const Kind& kind) { return kind.role == role && kind.detail == detail; });
    kind_numbers_.push_back(found - kinds_.begin());
    if (found == kinds_.end()) kinds_.push_back({role, std::string(detail), {}});
    kinds_[kind_numbers_.back()].tokens.push_back(token);
  }
}

std::unique_ptr<Constraint> Grammar::start() const {
  return std::make_unique<State>(*this);
}

}  // namespace recto

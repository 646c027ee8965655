#include "recto/models/formula/tidy.h"

#include <algorithm>
#include <numeric>
#include <vector>

#include "recto/models/formula/atoms.h"
#include "recto/models/formula/delimiters.h"
#include "recto/models/formula/spacing.h"
#include "recto/models/formula/symbols.h"
#include "recto/models/formula/words.h"

namespace recto {
namespace {

constexpr std::string_view kBinary = R"(+ - \pm \mp \times \div \cdot \circ \otimes \oplus \wedge )"
                                     R"(\vee \cap \cup \setminus)";
constexpr std::string_view kSetApart = R"(\quad \qquad & \\ \hline)";
// After these, a sign belongs to what follows.
constexpr std::string_view kBeforeSign = R"(( [ \{ \langle , ;)";

std::string braced(const std::string& text) {
  return '{' + text + '}';
}

bool ends_in_command(std::string_view text) {
  std::size_t start = text.size();
  while (start > 0 && is_letter(text[start - 1])) --start;
  return start > 0 && start < text.size() && text[start - 1] == '\\';
}

std::string_view bracketed_matrix(std::string_view left, std::string_view right) {
  if (left == R"(\left()" && right == R"(\right))") return "pmatrix";
  if (left == R"(\left[)" && right == R"(\right])") return "bmatrix";
  return left == R"(\left|)" && right == R"(\right|)" ? "vmatrix" : "";
}

Place place_in(std::string_view command) {
  if (is_among(command, R"(\underline \boxed)")) return Place::kBlank;
  const bool names = is_among(command, R"(\mathrm \operatorname \operatorname* \mathit)");
  return names || command.starts_with(R"(\text)") ? Place::kName : Place::kInside;
}

// Scripts are `compact`: no spaces around operators.
std::string type_list(TokenSpan tokens, Place place, bool compact);

// Spells out one list of tokens.
class Typist {
 public:
  Typist(TokenSpan tokens, bool compact) : rest_(tokens), compact_(compact) {}

  std::string type() && {
    while (!rest_.empty()) type_next();
    return std::move(text_);
  }

 private:
  void type_next() {
    const std::string& token = rest_.front();
    const Role role = role_of(token);
    if (role == Role::kOpenBrace && item_size(rest_) > 1) return group(take_argument(rest_));
    if (role == Role::kLeft && matrix()) return;
    rest_ = rest_.subspan(1);
    if (is_script(role)) {
      script(role, take_argument(rest_));
    } else if (token == "'") {
      prime();
    } else if (role == Role::kOneArgument || role == Role::kTwoArguments) {
      command(token, role == Role::kTwoArguments ? 2 : 1);
    } else if (role == Role::kOptionAndArgument) {
      command(token + option(), 1);
    } else if (role == Role::kSubstack) {
      put(token + braced(type_list(take_argument(rest_), Place::kInside, compact_)));
    } else if (role == Role::kBegin) {
      begin(token);
    } else if (role != Role::kNextRow || !next_has(Role::kEnd)) {
      if (role == Role::kEnd && !environments_.empty()) environments_.pop_back();
      symbol(token, role);
    }
  }

  void symbol(const std::string& token, Role role) {
    const bool is_sign = last_.empty() || is_among(last_, kBeforeSign) || space_due_ ||
                         role_of(last_) == Role::kLeft;
    const bool is_relation =
        symbol_of(token).kind == Symbol::Kind::kRelation && !is_among(token, R"(: \perp \bot)");
    const bool set_apart = role == Role::kEnd || is_relation || is_among(token, kSetApart) ||
                           (is_among(token, kBinary) && !is_sign);
    if (token.starts_with(R"(\text{ )")) space_due_ = true;
    // := and &= are typed as one.
    if (set_apart) space_due_ = last_ != R"(\not)" && (token != "=" || !is_among(last_, ": &"));
    if (token == ":" && next_is("=")) space_due_ = true;
    // \\ and aligned would take a bracket for an option.
    const bool looks_like_option = is_among(token, "[ *") && starts_row();
    put(looks_like_option ? "{}" + token : (token == "\\" ? "\\ " : token));
    last_ = token;
    space_due_ = (set_apart && role != Role::kEnd) || token == "," || token.ends_with(" }");
  }

  bool starts_row() const { return last_ == R"(\\)" || role_of(last_) == Role::kBegin; }

  // A prime that is a token of its own. TeX allows one run of them, just before a superscript.
  void prime() {
    space_due_ = false;
    if (has_superscript_ && !in_primes_) put("{}");
    put_script("'");
    has_superscript_ = in_primes_ = true;
  }

  void script(Role role, TokenSpan body) {
    space_due_ = false;
    const bool is_above = role == Role::kSuperscript;
    const bool is_one_of_two = has_subscript_ || has_superscript_ || next_has(Role::kSubscript) ||
                               next_has(Role::kSuperscript);
    if (is_above ? has_superscript_ && !in_primes_ : has_subscript_) put("{}");
    (is_above ? has_superscript_ : has_subscript_) = true;
    in_primes_ = false;
    const auto is_prime = [](const std::string& token) { return token == R"(\prime)"; };
    if (is_above && !body.empty() && std::ranges::all_of(body, is_prime)) {
      return put_script(std::string(body.size(), '\''));
    }
    put_script(is_above ? "^" : "_");
    const std::string text = contents(body, is_one_of_two ? Place::kIndex : Place::kInside, true);
    const bool bare = text.size() == 1 && role_of(text) == Role::kSymbol;
    put_script(bare ? text : braced(text));
    // x_i y reads better than x_iy.
    if (bare && !compact_ && !rest_.empty() && is_letter(rest_.front().front())) space_due_ = true;
  }

  void command(const std::string& name, int arguments) {
    std::string text = name;
    for (int i = 0; i < arguments; ++i) {
      const TokenSpan body = take_argument(rest_);
      const std::string word = std::accumulate(body.begin(), body.end(), std::string());
      if ((name == R"(\operatorname)" && is_among(word, kFunctions)) ||
          (name == R"(\operatorname*)" && is_among(word, kFunctionsWithLimits))) {
        return put("\\" + word);
      }
      text += braced(contents(body, place_in(name), compact_));
    }
    put(text);
  }

  // With its brackets, if there is one.
  std::string option() {
    if (!next_is("[")) return "";
    const std::string text = type_list(take_option(rest_), Place::kInside, true);
    // KaTeX takes a first and a last brace for a pair.
    return '[' + (text.starts_with('{') && text.ends_with('}') ? braced(text) : text) + ']';
  }

  void group(TokenSpan body) {
    const bool ends_row = next_is(R"(\\)") || next_has(Role::kEnd);
    const bool is_cell = (starts_row() || last_ == "&") && (next_is("&") || ends_row);
    std::string text =
        contents(body, last_ == R"(\not)" ? Place::kStruck : Place::kInside, compact_);
    // In aligned lines, braces around a cell change the space before a relation.
    const bool spare = is_cell && !environments_.empty() && environments_.back() != "aligned" &&
                       !text.starts_with('[') && !text.starts_with('*') &&
                       !(text.empty() && starts_row() && ends_row);
    // TeX takes the braces off a lone accented symbol, and would then find its script doubled.
    const TokenSpan atoms = body.subspan(font_command(body).empty() ? 0 : 1);
    const bool has_script = !rest_.empty() && is_script(role_of(rest_.front()));
    if (has_script && !atoms.empty() && role_of(atoms[0]) == Role::kOneArgument &&
        text.find_first_of("^_'") != std::string::npos) {
      return put(braced(text.append("{}")));
    }
    put(spare || !font_command(body).empty() ? text : braced(text));
  }

  void begin(const std::string& token) {
    const bool has_columns = lists_columns(environment_name(token));
    const TokenSpan columns = has_columns ? take_argument(rest_) : TokenSpan();
    put(has_columns ? std::accumulate(columns.begin(), columns.end(), token + "{") + "}" : token);
    environments_.push_back(environment_name(token));
    last_ = token;
    space_due_ = true;
  }

  // \left( \begin{matrix} ... \end{matrix} \right) is how amsmath defines pmatrix.
  bool matrix() {
    if (rest_.size() < 4 || rest_[1] != R"(\begin{matrix})") return false;
    const std::size_t size = item_size(rest_.subspan(1), Role::kBegin, Role::kEnd);
    if (size < 2 || size + 2 > rest_.size()) return false;
    const std::string name(bracketed_matrix(rest_[0], rest_[size + 1]));
    if (name.empty()) return false;
    std::string text = Typist(rest_.subspan(1, size), compact_).type();
    text.replace(text.rfind("matrix"), 6, name).replace(text.find("matrix"), 6, name);
    put(text);
    rest_ = rest_.subspan(size + 2);
    return true;
  }

  static std::string_view font_command(TokenSpan body) {
    if (body.empty() || !is_among(body.front(), R"(\cal \bf)")) return "";
    return body.front() == R"(\cal)" ? R"(\mathcal)" : R"(\mathbf)";
  }

  // What stands between a pair of braces.
  static std::string contents(TokenSpan body, Place place, bool compact) {
    const std::string font(font_command(body));
    if (font.empty()) return type_list(body, place, compact);
    return font + braced(type_list(body.subspan(1), place, compact));
  }

  bool next_is(std::string_view token) const { return !rest_.empty() && rest_.front() == token; }
  bool next_has(Role role) const { return !rest_.empty() && role_of(rest_.front()) == role; }

  void put(const std::string& text) {
    has_subscript_ = has_superscript_ = in_primes_ = false;
    put_script(text);
  }

  void put_script(const std::string& text) {
    last_ = "x";
    if (text.empty()) return;
    const bool needed = is_letter(text.front()) && ends_in_command(text_);
    const bool wanted = space_due_ && !compact_ && !text_.empty() && text_.back() != ' ';
    text_ += needed || wanted ? " " + text : text;
    space_due_ = false;
  }

  TokenSpan rest_;
  bool compact_;
  std::string text_;
  std::string_view last_;  // the last token, or "x" for anything made of several
  bool space_due_ = false;
  bool has_subscript_ = false;  // these three are about the last atom
  bool has_superscript_ = false;
  bool in_primes_ = false;
  std::vector<std::string_view> environments_;  // those that are open
};

std::string type_list(TokenSpan tokens, Place place, bool compact) {
  Atoms atoms = tidy_spaces(words_as_text(atoms_of(tokens)), place);
  pair_delimiters(atoms);
  return Typist(tokens_of(atoms), compact).type();
}

}  // namespace

std::string tidy_latex(std::span<const std::string> tokens) {
  return type_list(tokens, Place::kFormula, false);
}

std::string with_tag(const std::string& latex, const std::string& number) {
  return number.empty() ? latex : latex + R"( \tag)" + braced(number);
}

}  // namespace recto

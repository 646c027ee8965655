#include "recto/models/formula/notation.h"

#include <array>
#include <utility>

#include "recto/models/formula/symbols.h"

namespace recto {
namespace {

constexpr auto kRoles = std::to_array<std::pair<Role, std::string_view>>({
    {Role::kOpenBrace, "{"},
    {Role::kCloseBrace, "}"},
    {Role::kSubscript, R"(_ \sb)"},
    {Role::kSuperscript, R"(^ \sp)"},
    {Role::kLimits, R"(\limits \nolimits)"},
    {Role::kNextCell, "&"},
    {Role::kNextRow, R"(\\)"},
    {Role::kRule, R"(\hline)"},
    {Role::kSubstack, R"(\substack)"},
    {Role::kReserved, "<start> <end> <unknown> % # $"},
    {Role::kSpace, R"(~ \ \, \: \; \! \quad \qquad)"},
    {Role::kSwitch, R"(\cal \bf \rm \it \sf \tt \displaystyle \textstyle \scriptstyle )"
                    R"(\scriptscriptstyle)"},
    {Role::kDelimiter, R"(( ) [ ] \{ \} | \| / < > \langle \rangle \lfloor \rfloor \lceil \rceil )"
                       R"(\lbrace \rbrace \lbrack \rbrack \vert \Vert)"},
    {Role::kSize, R"(\big \bigl \bigr \bigm \Big \Bigl \Bigr \Bigm \bigg \biggl \biggr \biggm )"
                  R"(\Bigg \Biggl \Biggr \Biggm)"},
    {Role::kOptionAndArgument, R"(\sqrt \xrightarrow \xleftarrow)"},
    {Role::kTwoArguments, R"(\frac \dfrac \tfrac \binom \stackrel \overset \underset)"},
    {Role::kOneArgument,
     R"(\mathrm \operatorname \operatorname* \hat \bar \tilde \vec \dot \ddot \check \breve \acute )"
     R"(\grave \mathring \widehat \widetilde \overline \underline \overrightarrow \overleftarrow )"
     R"(\overbrace \underbrace \mathbb \mathfrak \mathsf \mathtt \mathit \mathbf \mathcal )"
     R"(\boldsymbol \pmod \boxed \text \textrm \textbf \hspace \phantom \tag)"},
});

// Tells \left( and \left\langle from \leftarrow.
bool has_delimiter_after(std::string_view token, std::string_view command) {
  if (!token.starts_with(command) || token.size() == command.size()) return false;
  const char next = token[command.size()];
  return next < 'a' || next > 'z';
}

}  // namespace

bool is_among(std::string_view word, std::string_view list) {
  if (word.empty()) return false;
  for (auto at = list.find(word); at != std::string_view::npos; at = list.find(word, at + 1)) {
    const std::size_t end = at + word.size();
    if ((at == 0 || list[at - 1] == ' ') && (end == list.size() || list[end] == ' ')) return true;
  }
  return false;
}

Role role_of(std::string_view token) {
  for (const auto& [role, tokens] : kRoles) {
    if (is_among(token, tokens)) return role;
  }
  if (token.starts_with(R"(\begin{)")) return Role::kBegin;
  if (token.starts_with(R"(\end{)")) return Role::kEnd;
  if (has_delimiter_after(token, R"(\left)")) return Role::kLeft;
  if (has_delimiter_after(token, R"(\right)")) return Role::kRight;
  const Symbol::Kind kind = symbol_of(token).kind;
  const bool is_large = kind == Symbol::Kind::kIntegral || kind == Symbol::Kind::kLargeOperator;
  return is_large ? Role::kLargeOperator : Role::kSymbol;
}

std::string_view environment_name(std::string_view token) {
  const std::size_t start = token.find('{') + 1;
  return token.substr(start, token.size() - 1 - start);
}

bool lists_columns(std::string_view environment) {
  return is_among(environment, "array tabular");
}

}  // namespace recto

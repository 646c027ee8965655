#include "recto/models/formula/words.h"

#include <algorithm>
#include <optional>

#include "recto/models/formula/accents.h"

namespace recto {
namespace {

constexpr std::string_view kElements =
    "H He Li Be B C N O F Ne Na Mg Al Si P S Cl Ar K Ca Sc Ti V Cr Mn Fe Co Ni Cu Zn Ga Ge As Se "
    "Br Kr Rb Sr Y Zr Nb Mo Tc Ru Rh Pd Ag Cd In Sn Sb Te I Xe Cs Ba La Ce Pr Nd Pm Sm Eu Gd Tb Dy "
    "Ho Er Tm Yb Lu Hf Ta W Re Os Ir Pt Au Hg Tl Pb Bi Po At Rn Fr Ra Ac Th Pa U Np Pu Am Cm Bk Cf "
    "Es Fm Md No Lr";
// Units and other signs that have a vowel.
constexpr std::string_view kSigns =
    "eV meV keV MeV GeV TeV mol mmol kmol kPa hPa MPa GPa atm bar mbar Torr cal kcal erg rad mrad "
    "au amu Gy Ry yr Myr Gyr aq Im";
constexpr std::string_view kOnlyInText = "ß ç “ ”";
constexpr std::string_view kPunctuation = R"(- . , : ; ! ? ( ) / ' \% \& \$ \# \_)";

bool is_capital(char c) {
  return c >= 'A' && c <= 'Z';
}

bool is_chemical(std::string_view letters) {
  while (!letters.empty()) {
    const std::size_t size = letters.size() > 1 && !is_capital(letters[1]) ? 2 : 1;
    if (!is_among(letters.substr(0, size), kElements)) return false;
    letters.remove_prefix(size);
  }
  return true;
}

// `ü` for \ddot { u }. Takes the letter from `rest`, and is empty if there is none.
std::string take_accented(const Accent& accent, TokenSpan& rest) {
  const TokenSpan base = take_argument(rest);
  if (base.size() != 1) return "";
  const std::string letter = base[0] == R"(\imath)" ? "i" : base[0];
  if (!is_letter(letter)) return "";
  const std::string_view composed = accent.on(letter);
  return composed.empty() ? std::string(accent.text_command) + "{" + letter + "}"
                          : std::string(composed);
}

// The body of a \mathrm, spelt for \text.
struct Spelling {
  std::string text;
  std::vector<std::string> runs{""};  // of letters
  bool has_accent = false;
  bool needs_text = false;

  void add_letter(const std::string& spelt) {
    text += spelt;
    runs.back() += is_letter(spelt) ? spelt : "e";
  }

  void add_other(const std::string& token) {
    const bool is_space = role_of(token) == Role::kSpace;
    // In text, -- is a dash and '' a quotation mark.
    if (is_among(token, "- '") && text.ends_with(token)) text += "{}";
    if (!is_space) {
      text += token == R"(\S)" ? "§" : token;
    } else if (token != R"(\!)" && !text.ends_with(' ')) {
      text += ' ';
    }
    if (!runs.back().empty()) runs.emplace_back();
  }

  bool is_prose() const {
    const auto runs_from = [this](std::size_t size) {
      return std::ranges::count_if(runs, [&](const auto& run) { return run.size() >= size; });
    };
    const bool is_abbreviation = runs_from(1) > 1 && std::ranges::count(text, '.') > 1;
    const bool is_phrase = runs_from(3) > 1 && text.find(' ') != std::string::npos;
    const bool has_apostrophe = runs_from(1) > 1 && text.find('\'') != std::string::npos;
    return needs_text || is_abbreviation || is_phrase || has_apostrophe ||
           (has_accent && runs_from(2) > 0) || std::ranges::any_of(runs, is_word);
  }
};

// Empty if anything in `body` is mathematics.
std::optional<Spelling> spell(TokenSpan body) {
  Spelling spelling;
  while (!body.empty()) {
    const std::string& token = body.front();
    body = body.subspan(1);
    spelling.needs_text |= is_among(token, kOnlyInText) || token == R"(\S)";
    if (is_letter(token) || is_among(token, "ß ç")) {
      spelling.add_letter(token);
    } else if (is_among(token, R"(\ddot \acute \grave \hat \tilde \check \breve \mathring)")) {
      const std::string letter = take_accented(*find_accent(token), body);
      if (letter.empty()) return std::nullopt;
      spelling.add_letter(letter);
      spelling.has_accent = true;
    } else if (is_digit(token) || is_among(token, kPunctuation) || is_among(token, R"(“ ” \S)") ||
               role_of(token) == Role::kSpace) {
      spelling.add_other(token);
    } else {
      return std::nullopt;
    }
  }
  return spelling;
}

std::string as_text(const std::string& text) {
  return text == "Å" ? std::string(kAngstrom) : R"(\text{)" + text + "}";
}

std::vector<std::string> upright(TokenSpan body) {
  const std::optional<Spelling> spelling = spell(body);
  if (spelling && (spelling->is_prose() || spelling->text == "Å")) return {as_text(spelling->text)};
  std::vector<std::string> tokens{R"(\mathrm)", "{"};
  tokens.insert(tokens.end(), body.begin(), body.end());
  tokens.emplace_back("}");
  return tokens;
}

void add_upright(const Atom& atom, Atoms& result) {
  const auto is_space = [](const std::string& token) { return role_of(token) == Role::kSpace; };
  TokenSpan body = atom.argument();
  for (; !body.empty() && is_space(body.front()); body = body.subspan(1)) {
    result.push_back({{body.front()}});
  }
  std::size_t size = body.size();
  while (size > 0 && is_space(body[size - 1])) --size;
  if (size > 0) {
    result.push_back({upright(body.first(size)), atom.scripts});
  } else if (!atom.scripts.empty()) {
    result.push_back({{"{", "}"}, atom.scripts});
  }
  for (const std::string& space : body.subspan(size)) result.push_back({{space}});
}

bool is_ring_on_upright_a(const Atom& atom) {
  if (atom.head() != R"(\mathring)") return false;
  const Atoms base = atoms_of(atom.argument());
  return base.size() == 1 && base[0].head() == R"(\mathrm)" && base[0].scripts.empty() &&
         base[0].argument().size() == 1 && base[0].argument()[0] == "A";
}

}  // namespace

bool is_word(std::string_view letters) {
  if (letters.size() < 2 || std::ranges::all_of(letters, is_capital)) return false;
  const bool has_vowel = letters.find_first_of("aeiouy") != std::string_view::npos ||
                         (letters.find_first_of("AEIOU") == 0 && !is_capital(letters[1]));
  const bool is_differential = letters.size() == 2 && letters[0] == 'd';
  return has_vowel && !is_differential && !is_among(letters, kSigns) &&
         !is_among(letters, kFunctions) && !is_among(letters, kFunctionsWithLimits) &&
         !is_chemical(letters);
}

Atoms words_as_text(const Atoms& atoms) {
  Atoms result;
  for (const Atom& atom : atoms) {
    if (atom.head() == R"(\mathrm)") {
      add_upright(atom, result);
    } else if (is_ring_on_upright_a(atom)) {
      result.push_back({{std::string(kAngstrom)}, atom.scripts});
    } else if (is_among(atom.head(), kOnlyInText)) {
      result.push_back({{as_text(atom.head())}, atom.scripts});
    } else {
      result.push_back(atom);
    }
  }
  return result;
}

bool is_text(const Atom& atom) {
  return atom.head().starts_with(R"(\text{)") && atom.head() != kAngstrom;
}

}  // namespace recto

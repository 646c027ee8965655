#include "recto/models/formula/spacing.h"

#include <algorithm>
#include <utility>

#include "recto/models/formula/symbols.h"
#include "recto/models/formula/words.h"

namespace recto {
namespace {

// In eighteenths of an em.
constexpr int kWordSpace = 5;
constexpr int kWide = 12;
constexpr int kQuad = 18;
constexpr int kVeryWide = 30;

using Kind = Symbol::Kind;
using AtomSpan = std::span<const Atom>;

// The kind of symbol that an atom counts as when spaces are set.
Kind kind_of(const Atom& atom) {
  switch (atom.role()) {
    case Role::kLeft:
    case Role::kBegin:
    case Role::kNextCell:
    case Role::kNextRow:
    case Role::kRule:
    case Role::kSwitch:
      return Kind::kOpening;
    case Role::kRight:
    case Role::kEnd:
      return Kind::kClosing;
    case Role::kSize:
      return symbol_of(atom.nucleus.back()).kind;
    default:
      if (atom.head().starts_with(R"(\operatorname)")) return Kind::kLargeOperator;
      if (is_among(atom.head(), R"(\xrightarrow \xleftarrow \stackrel)")) return Kind::kRelation;
      return symbol_of(atom.head()).kind;
  }
}

// TeX sets these apart by itself.
bool is_infix(const Atom& atom) {
  return kind_of(atom) == Kind::kBinary || kind_of(atom) == Kind::kRelation;
}

bool is_upright(const Atom& atom) {
  return atom.head() == R"(\mathrm)" || atom.head() == kAngstrom;
}

bool is_name(const Atom& atom) {
  return is_upright(atom) && atom.argument().size() != 1;
}

bool ends_cell(const Atom& atom) {
  const Role role = atom.role();
  return role == Role::kNextCell || role == Role::kNextRow || role == Role::kEnd;
}

bool starts_with_differential(AtomSpan atoms) {
  const TokenSpan letters = is_upright(atoms[0]) ? atoms[0].argument() : atoms[0].nucleus;
  if (letters.empty() || letters[0] != "d") return false;
  const AtomSpan::iterator next = std::ranges::find_if(
      atoms.subspan(1), [](const Atom& atom) { return atom.role() != Role::kSpace; });
  return next != atoms.end() && is_operand(kind_of(*next)) && kind_of(*next) != Kind::kDigit;
}

bool starts_with_unit(AtomSpan atoms) {
  if (atoms[0].head() == R"(\mu)" && atoms.size() > 1) return is_upright(atoms[1]);
  return is_upright(atoms[0]) || atoms[0].head() == R"(\Omega)";
}

// Whether the letters next to a gap spell a word, in italics or in bold. Products are shorter.
bool borders_on_word(AtomSpan before, AtomSpan after) {
  const auto is_plain = [](const Atom& atom) {
    return is_letter(atom.head()) && atom.scripts.empty();
  };
  std::string last;
  std::string next;
  for (auto atom = before.rbegin(); atom != before.rend() && is_plain(*atom); ++atom) {
    last += atom->head();
  }
  std::ranges::reverse(last);
  for (auto atom = after.begin(); atom != after.end() && is_plain(*atom); ++atom) {
    next += atom->head();
  }
  const auto is_long_word = [](const std::string& run) {
    return run.size() > 2 && is_word(run) && run.find_first_of("aeiou") != std::string::npos;
  };
  return is_long_word(last) || is_long_word(next) || last == "if" || next == "if";
}

bool needs_thin_space(AtomSpan before, AtomSpan after, Place place) {
  const Atom& last = before.back();
  const Atom& next = after.front();
  if (last.head() == "(" && next.head() == ")") return true;
  if (!ends_operand(kind_of(last)) || !is_operand(kind_of(next))) return false;
  if (place == Place::kName || is_name(last) || is_name(next)) return true;
  if (is_digit(last.head()) && (is_digit(next.head()) || starts_with_unit(after))) return true;
  return (is_upright(last) && is_upright(next)) || starts_with_differential(after);
}

bool needs_word_space(AtomSpan before, AtomSpan after) {
  const Atom& next = after.front();
  if (!ends_operand(kind_of(before.back()))) return false;
  const bool opens_remark = next.head() == "(" && after.size() > 1 && is_text(after[1]);
  return opens_remark || is_among(next.head(), R"(\forall \exists)") ||
         (is_operand(kind_of(next)) && borders_on_word(before, after));
}

// Rewrites a list, gap by gap.
class Spacer {
 public:
  Spacer(AtomSpan atoms, Place place) : rest_(atoms), place_(place) {}

  Atoms tidy() && {
    while (!rest_.empty()) {
      const auto end =
          std::ranges::find_if(rest_, [](const Atom& atom) { return atom.role() != Role::kSpace; });
      const AtomSpan gap(rest_.begin(), end);
      rest_ = rest_.subspan(gap.size());
      if (!gap.empty()) fill(gap);
      if (!rest_.empty()) take_atom();
    }
    return std::move(done_);
  }

 private:
  void fill(AtomSpan gap) {
    int width = 0;
    for (const Atom& space : gap) width += space_width(space.head()).value_or(0);
    // These spaces move a stroke onto a letter.
    if ((done_.empty() ? place_ == Place::kStruck : done_.back().head() == R"(\not)") ||
        (width < 0 && !rest_.empty() && rest_.front().head() == "/")) {
      done_.insert(done_.end(), gap.begin(), gap.end());
    } else if (width <= 0) {
      return;
    } else if (done_.empty() || rest_.empty()) {
      fill_edge(width);
    } else {
      fill_between(width);
    }
  }

  void fill_edge(int width) {
    const bool is_blank = place_ == Place::kBlank && done_.empty() && rest_.empty();
    if (place_ == Place::kIndex && !rest_.empty()) {
      done_.assign((width + 1) / (kWordSpace + 1), {{"\\"}});
    } else if (is_blank || (place_ != Place::kFormula && width >= kWide)) {
      add_wide(width);
    }
  }

  void fill_between(int width) {
    const Atom& last = done_.back();
    const Atom& next = rest_.front();
    if (ends_cell(next) || kind_of(next) == Kind::kPunctuation) return;
    if (width >= (is_infix(last) || is_infix(next) ? kQuad : kWide)) return add_wide(width);
    if (is_infix(last) || is_infix(next)) return;
    if (is_text(last) && last.scripts.empty()) {
      if (kind_of(next) != Kind::kClosing) end_text_with_space();
    } else if (is_text(next)) {
      space_in_text_ = kind_of(last) != Kind::kOpening;
    } else if (width >= kWordSpace && (is_text(last) || needs_word_space(done_, rest_))) {
      done_.push_back({{"\\"}});
    } else if (needs_thin_space(done_, rest_, place_)) {
      done_.push_back({{R"(\,)"}});
    }
  }

  void add_wide(int width) { done_.push_back({{width < kVeryWide ? R"(\quad)" : R"(\qquad)"}}); }

  void end_text_with_space() {
    std::string& text = done_.back().nucleus.front();
    text.insert(text.size() - 1, 1, ' ');
  }

  void take_atom() {
    Atom atom = rest_.front();
    rest_ = rest_.subspan(1);
    std::string& text = atom.nucleus.front();
    const std::size_t start = text.find('{') + 1;
    if (std::exchange(space_in_text_, false)) text.insert(start, 1, ' ');
    if (is_text(atom) && !done_.empty() && done_.back().head().ends_with(" }")) {
      const std::string& earlier = done_.back().head();
      text.replace(0, start, earlier, 0, earlier.size() - 1);
      done_.pop_back();
    }
    done_.push_back(std::move(atom));
  }

  AtomSpan rest_;
  Place place_;
  Atoms done_;
  bool space_in_text_ = false;  // at the start of the next atom
};

}  // namespace

Atoms tidy_spaces(const Atoms& atoms, Place place) {
  return Spacer(atoms, place).tidy();
}

}  // namespace recto

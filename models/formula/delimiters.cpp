#include "recto/models/formula/delimiters.h"

#include <algorithm>
#include <array>

namespace recto {
namespace {

constexpr std::array<std::string_view, 4> kSizes{R"(\big)", R"(\Big)", R"(\bigg)", R"(\Bigg)"};

// An interval may close a parenthesis with a bracket.
constexpr auto kPairs = std::to_array<std::pair<std::string_view, std::string_view>>({
    {"( [", ") ]"},
    {R"(\{)", R"(\})"},
    {R"(\langle)", R"(\rangle)"},
    {R"(\lfloor)", R"(\rfloor)"},
    {R"(\lceil)", R"(\rceil)"},
});

// Empty unless the atom is a delimiter, of the normal size or a fixed one.
std::string_view delimiter_of(const Atom& atom) {
  const bool is_one = atom.role() == Role::kDelimiter || atom.role() == Role::kSize;
  return is_one ? std::string_view(atom.nucleus.back()) : "";
}

// From 0 for the normal size.
std::size_t size_of(const Atom& atom) {
  std::size_t size = kSizes.size();
  while (size > 0 && !atom.head().starts_with(kSizes[size - 1])) --size;
  return size;
}

bool opens(const Atom& atom) {
  return std::ranges::any_of(
      kPairs, [&](const auto& pair) { return is_among(delimiter_of(atom), pair.first); });
}

bool are_pair(std::string_view opener, std::string_view closer) {
  return std::ranges::any_of(kPairs, [&](const auto& pair) {
    return is_among(opener, pair.first) && is_among(closer, pair.second);
  });
}

void match_sizes(Atom& opener, Atom& closer) {
  const std::size_t size = std::max(size_of(opener), size_of(closer));
  if (size == 0) return;
  const std::string command(kSizes[size - 1]);
  opener.nucleus = {command + "l", opener.nucleus.back()};
  closer.nucleus = {command + "r", closer.nucleus.back()};
}

// What lies between a pair of delimiters, or in the whole list.
struct Scope {
  Atom* opener = nullptr;
  std::vector<Atom*> bars{};

  // Nothing tells which of three or more bars belong together. One with a script evaluates.
  void match_bars() const {
    if (bars.size() == 2 && bars[0]->scripts.empty() &&
        delimiter_of(*bars[0]) == delimiter_of(*bars[1])) {
      match_sizes(*bars[0], *bars[1]);
    }
  }
};

class Matcher {
 public:
  void take(Atom& atom, Atom* previous) {
    const Role role = atom.role();
    if (opens(atom) || role == Role::kLeft || role == Role::kBegin) {
      scopes_.push_back({&atom});
    } else if (role == Role::kRight || role == Role::kEnd) {
      close_up_to(role == Role::kRight ? Role::kLeft : Role::kBegin);
    } else if (is_among(delimiter_of(atom), R"(| \|)")) {
      scopes_.back().bars.push_back(&atom);
    } else if (previous != nullptr && !completes_left(atom, *previous)) {
      close_with(atom);
    }
  }

  void finish() const { scopes_.front().match_bars(); }

 private:
  void close_up_to(Role role) {
    while (scopes_.size() > 1) {
      last_closed_ = scopes_.back().opener;
      scopes_.back().match_bars();
      scopes_.pop_back();
      if (last_closed_->role() == role) return;
    }
  }

  // \left( a \right. ) is one pair.
  bool completes_left(Atom& atom, Atom& previous) const {
    if (previous.head() != R"(\right.)" || !previous.scripts.empty() || last_closed_ == nullptr ||
        last_closed_->role() != Role::kLeft) {
      return false;
    }
    const std::string closer(delimiter_of(atom));
    const std::string opener = last_closed_->head().substr(std::string_view(R"(\left)").size());
    if (!are_pair(opener, closer)) return false;
    atom.nucleus = {R"(\right)" + closer};
    previous.nucleus = {""};
    return true;
  }

  void close_with(Atom& atom) {
    // A ket leaves its \rangle without a partner, and a bra its \langle.
    for (std::size_t i = scopes_.size() - 1; i > 0 && opens(*scopes_[i].opener); --i) {
      Atom& opener = *scopes_[i].opener;
      if (are_pair(delimiter_of(opener), delimiter_of(atom))) {
        match_sizes(opener, atom);
        scopes_[i].match_bars();
        return scopes_.resize(i);
      }
      if (delimiter_of(opener) != R"(\langle)") return;
    }
  }

  std::vector<Scope> scopes_{1};
  Atom* last_closed_ = nullptr;
};

}  // namespace

void pair_delimiters(Atoms& atoms) {
  Matcher matcher;
  Atom* previous = nullptr;
  for (Atom& atom : atoms) {
    matcher.take(atom, previous);
    previous = &atom;
  }
  matcher.finish();
  std::erase_if(atoms, [](const Atom& atom) { return atom.head().empty(); });
}

}  // namespace recto

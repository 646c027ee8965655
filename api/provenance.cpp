#include "recto/api/provenance.h"

#include <algorithm>
#include <array>
#include <map>

#include "recto/api/record.h"
#include "recto/io/file.h"

namespace recto {
namespace {

namespace fs = std::filesystem;

// Names and values, both in JSON's quotes.
using Members = std::map<std::string, std::string>;

// The releases whose runs this one can go on with.
constexpr std::array<std::string_view, 1> kEarlierVersions{R"("0.3.0")"};
constexpr const char* kVersion = R"("version")";
constexpr const char* kResumedBy = R"("resumed_by_version")";

std::string member(const std::string& name, const std::string& value) {
  return "\n  " + name + ": " + value;
}

std::string text_of(const Provenance& provenance) {
  std::string text = "{";
  for (const auto& [name, value] : provenance) {
    if (text.size() > 1) text += ',';
    text += member(json_string(name), json_string(value));
  }
  return text + "\n}\n";
}

Members members_of(const Provenance& provenance) {
  Members members;
  for (const auto& [name, value] : provenance) members[json_string(name)] = json_string(value);
  return members;
}

// Line by line, since a JSON parser refuses the escapes of a path that is not UTF-8.
Members read_members(const std::string& path) {
  Members members;
  for (const std::string& line : read_lines(path)) {
    const std::size_t first = line.find('"');
    const std::size_t colon = line.find("\": \"");
    if (colon == std::string::npos) continue;
    members[line.substr(first, colon + 1 - first)] =
        line.substr(colon + 3, line.rfind('"') - colon - 2);
  }
  return members;
}

// An option that a release does not record is off.
bool is_off(const std::string& value) {
  return value == R"("false")" || value.find_first_not_of("\"0.") == std::string::npos;
}

std::string unquoted(const std::string& text) {
  return text.size() < 2 ? "not set" : text.substr(1, text.size() - 2);
}

}  // namespace

ProvenanceFile::ProvenanceFile(const std::string& results, Provenance provenance)
    : path_(results + ".run.json"), provenance_(std::move(provenance)) {}

bool ProvenanceFile::exists() const {
  return fs::exists(fs::symlink_status(path_));
}

void ProvenanceFile::check_room() const {
  const auto is_ours = [&] {
    const Members theirs = read_members(path_);
    const std::ptrdiff_t shared = std::ranges::count_if(
        provenance_, [&](const auto& entry) { return theirs.contains(json_string(entry.first)); });
    return 2 * shared > std::ssize(provenance_) ||
           text_of(provenance_).starts_with(read_file(path_));
  };
  if (exists() && !(fs::is_regular_file(path_) && is_ours())) {
    throw std::runtime_error(path_ + " exists and is not a run's provenance: choose another name " +
                             "for the results, or remove it");
  }
  const OutputFile trial(path_, true);
}

void ProvenanceFile::write() const {
  const std::string text = text_of(provenance_);
  if (exists() && !text.starts_with(read_file(path_))) {
    const auto numbered = [&](int number) { return path_ + ".~" + std::to_string(number) + "~"; };
    int number = 1;
    while (fs::exists(fs::symlink_status(numbered(number)))) ++number;
    fs::rename(path_, numbered(number));
  }
  write_file(path_, text);
}

bool ProvenanceFile::check_same() const {
  if (!exists()) {
    throw std::runtime_error("cannot resume without " + path_ + ", which says how the run began");
  }
  Members then = read_members(path_);
  Members now = members_of(provenance_);
  if (const auto resumed = then.extract(kResumedBy)) then[kVersion] = resumed.mapped();
  const bool is_earlier =
      then[kVersion] != now[kVersion] && std::ranges::count(kEarlierVersions, then[kVersion]) > 0;
  if (is_earlier) then[kVersion] = now[kVersion];

  const auto compare = [&](const std::string& name) {
    const bool one_lacks = then[name].empty() || now[name].empty();
    if (then[name] == now[name] || (one_lacks && is_off(then[name] + now[name]))) return;
    throw std::runtime_error("cannot resume: " + unquoted(name) + " is now " + unquoted(now[name]) +
                             ", which is not what " + path_ + " says");
  };
  for (const auto& entry : provenance_) compare(json_string(entry.first));
  for (const auto& entry : then) compare(entry.first);
  return is_earlier;
}

void ProvenanceFile::note_resumption() const {
  const std::string text = read_file(path_);
  write_file(path_, text.substr(0, text.rfind('"') + 1) + ',' +
                        member(kResumedBy, members_of(provenance_)[kVersion]) + "\n}\n");
}

}  // namespace recto

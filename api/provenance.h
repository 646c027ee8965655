#pragma once

#include <string>
#include <utility>
#include <vector>

namespace recto {

// All that decides the bytes of a run's records, besides its input: names and their values.
using Provenance = std::vector<std::pair<std::string, std::string>>;

// FILE.run.json, beside a result file.
class ProvenanceFile {
 public:
  ProvenanceFile(const std::string& results, Provenance provenance);

  bool exists() const;

  // For a new run. Throws if the file cannot be written, or is not recto's.
  void check_room() const;
  // That of results which are no longer here is kept under a numbered name.
  void write() const;

  // For a run that goes on. Throws unless it began with the same model and settings. True if an
  // earlier release began it, and this one has not yet called note_resumption().
  bool check_same() const;
  void note_resumption() const;

 private:
  std::string path_;
  Provenance provenance_;
};

}  // namespace recto

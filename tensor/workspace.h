#pragma once

#include "recto/tensor/arena.h"
#include "recto/tensor/profile.h"
#include "recto/tensor/team.h"

namespace recto {

// The memory and the threads that a backend's operations work with. For one caller at a time.
class Workspace {
 public:
  Workspace(const Backend& backend, int threads) : arena_(backend), team_(threads) {}

  Temporary take(const Shape& shape) { return arena_.take(shape); }
  Arena& arena() { return arena_; }
  Team& team() { return team_; }

  // Operations are recorded in `profile` until this is called with null.
  void record_in(Profile* profile) { profile_ = profile; }
  Stopwatch time(std::string_view operation, double multiply_adds = 0) const {
    return {profile_, operation, multiply_adds};
  }

 private:
  Arena arena_;
  Team team_;
  Profile* profile_ = nullptr;
};

}  // namespace recto

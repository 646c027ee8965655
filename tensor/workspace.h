#pragma once

#include "recto/tensor/batch.h"
#include "recto/tensor/profile.h"
#include "recto/tensor/team.h"

namespace recto {

// The memory and the threads that a backend's operations work with. For one caller at a time.
class Workspace {
 public:
  Workspace(const Backend& backend, int threads) : arena_(backend), team_(threads) {}

  Temporary take(const Shape& shape) { return arena_.take(shape); }
  template <class ShapeOf>
  Batch take_batch(std::size_t count, const ShapeOf& shape_of) {
    return {arena_, count, shape_of};
  }
  // Images of the same heights and widths.
  Batch take_like(Images images, int channels) {
    return take_batch(images.size(), [&](std::size_t i) {
      return Shape{images[i].height, images[i].width, channels};
    });
  }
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

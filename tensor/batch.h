#pragma once

#include <span>
#include <utility>
#include <vector>

#include "recto/tensor/arena.h"

namespace recto {

// Images with the same channels and any sizes, one after the other in one allocation. As a Tensor
// it is the matrix of all their pixels, which is all that an operation on rows needs to know.
class Batch : public Temporary {
 public:
  Batch() = default;
  // A view of one image, whose memory stays its owner's.
  explicit Batch(const Tensor& image) : images_{image} {
    static_cast<Tensor&>(*this) = image.slice(0, image.rows());
  }
  explicit Batch(Temporary&& dying) = delete;
  // `shape_of(i)` is the shape of image i. There must be at least one.
  template <class ShapeOf>
  Batch(Arena& arena, std::size_t count, const ShapeOf& shape_of) : images_(count) {
    for (std::size_t i = 0; i < count; ++i) images_[i] = {shape_of(i)};
    static_cast<Temporary&>(*this) = arena.take(matrix_of(images_));
    lay_out(images_, data);
  }

  Images images() const { return images_; }
  std::size_t count() const { return images_.size(); }
  const Tensor& operator[](std::size_t index) const { return images_[index]; }

 private:
  std::vector<Tensor> images_;
};

}  // namespace recto

#pragma once

#include <cstddef>
#include <utility>
#include <vector>

#include "recto/tensor/backend.h"

namespace recto {

class Arena;

// A tensor on loan from an arena, which takes it back at the end of its scope.
class Temporary : public Tensor {
 public:
  Temporary() = default;
  Temporary(const Tensor& tensor, Arena& arena) : Tensor(tensor), arena_(&arena) {}
  Temporary(Temporary&& other) noexcept { swap(other); }
  Temporary& operator=(Temporary&& other) noexcept {
    Temporary(std::move(other)).swap(*this);
    return *this;
  }
  ~Temporary();

 private:
  void swap(Temporary& other) noexcept {
    std::swap<Tensor>(*this, other);
    std::swap(arena_, other.arena_);
  }

  Arena* arena_ = nullptr;
};

// Lends out a backend's memory, lowest address first, so that a layer writes where the cache is
// still warm. It keeps what it has grown to: a second pass of the same size allocates nothing.
class Arena {
 public:
  explicit Arena(const Backend& backend) : backend_(backend) {}
  Arena(const Arena&) = delete;
  Arena& operator=(const Arena&) = delete;

  static constexpr std::size_t kTensorLimit = std::size_t{1} << 29;  // in floats: 2 GiB

  // The values are whatever was there before. Throws on a tensor beyond the limit.
  Temporary take(const Shape& shape);

  // Discards the large chunks that have lent nothing since the last call, so that in a long job
  // each worker does not end up holding what the largest image needed.
  void release_idle_memory();

  // In floats.
  std::size_t capacity() const;

 private:
  friend class Temporary;

  struct Loan {
    float* begin;
    float* end;
  };
  enum class Use { kRecent, kIdle, kDiscarded };
  struct Chunk {
    Buffer memory;
    std::size_t size;
    std::vector<Loan> loans;  // in order of address
    Use use = Use::kRecent;

    float* lend(std::size_t count);
  };

  void give_back(const float* data) noexcept;

  const Backend& backend_;
  std::vector<Chunk> chunks_;
};

}  // namespace recto

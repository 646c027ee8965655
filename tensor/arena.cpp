#include "recto/tensor/arena.h"

#include <algorithm>
#include <stdexcept>

namespace recto {
namespace {

constexpr std::size_t kSmallestChunk = std::size_t{1} << 18;
constexpr std::size_t kSmallestReleased = 2 * kSmallestChunk;

}  // namespace

Temporary::~Temporary() {
  if (arena_ != nullptr) arena_->give_back(data);
}

float* Arena::Chunk::lend(std::size_t count) {
  float* gap = memory.get();
  auto next = loans.begin();
  for (; next != loans.end() && static_cast<std::size_t>(next->begin - gap) < count; ++next) {
    gap = next->end;
  }
  if (static_cast<std::size_t>(memory.get() + size - gap) < count) return nullptr;
  loans.insert(next, {gap, gap + count});
  use = Use::kRecent;
  return gap;
}

Temporary Arena::take(const Shape& shape) {
  if (shape.size() > kTensorLimit) {
    throw std::runtime_error(
        "the image is too large for this model: a layer would need over 2 GiB");
  }
  // Never empty, so that every loan has an address of its own.
  const std::size_t count = (shape.size() / kCacheLine + 1) * kCacheLine;
  for (Chunk& chunk : chunks_) {
    if (float* data = chunk.lend(count)) return {{shape, data}, *this};
  }
  const std::size_t size = std::max({count, capacity(), kSmallestChunk});
  chunks_.push_back({backend_.allocate(size), size, {}});
  return {{shape, chunks_.back().lend(count)}, *this};
}

void Arena::release_idle_memory() {
  for (Chunk& chunk : chunks_) {
    if (chunk.size < kSmallestReleased || !chunk.loans.empty()) continue;
    if (chunk.use == Use::kIdle) backend_.discard({chunk.memory.get(), chunk.size});
    chunk.use = chunk.use == Use::kRecent ? Use::kIdle : Use::kDiscarded;
  }
}

std::size_t Arena::capacity() const {
  std::size_t total = 0;
  for (const Chunk& chunk : chunks_) total += chunk.size;
  return total;
}

void Arena::give_back(const float* data) noexcept {
  for (Chunk& chunk : chunks_) {
    std::erase_if(chunk.loans, [data](const Loan& loan) { return loan.begin == data; });
  }
}

}  // namespace recto

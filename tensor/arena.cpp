#include "recto/tensor/arena.h"

#include <algorithm>
#include <stdexcept>

namespace recto {
namespace {

constexpr std::size_t kSmallestBlock = std::size_t{1} << 18;
constexpr std::size_t kSmallestReleased = 2 * kSmallestBlock;

}  // namespace

Temporary::~Temporary() {
  if (arena_ != nullptr) arena_->give_back(data);
}

float* Arena::Block::lend(std::size_t count) {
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
  for (Block& block : blocks_) {
    if (float* data = block.lend(count)) return {{shape, data}, *this};
  }
  const std::size_t size = std::max({count, capacity(), kSmallestBlock});
  blocks_.push_back({backend_.allocate(size), size, {}});
  return {{shape, blocks_.back().lend(count)}, *this};
}

void Arena::release_idle_memory() {
  for (Block& block : blocks_) {
    if (block.size < kSmallestReleased || !block.loans.empty()) continue;
    if (block.use == Use::kIdle) backend_.discard({block.memory.get(), block.size});
    block.use = block.use == Use::kRecent ? Use::kIdle : Use::kDiscarded;
  }
}

std::size_t Arena::capacity() const {
  std::size_t total = 0;
  for (const Block& block : blocks_) total += block.size;
  return total;
}

void Arena::give_back(const float* data) noexcept {
  for (Block& block : blocks_) {
    std::erase_if(block.loans, [data](const Loan& loan) { return loan.begin == data; });
  }
}

}  // namespace recto

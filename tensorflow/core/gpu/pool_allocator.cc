#include "tensorflow/core/gpu/pool_allocator.h"

#include <algorithm>
#include <bit>

#include "tensorflow/core/gpu/cuda/driver.h"

namespace tf::gpu {
namespace {

constexpr size_t kSmallest = 512;
// Sizes that keep changing would fill the GPU with idle blocks, which other libraries cannot use.
constexpr int64_t kMostPooledPerPeak = 2, kAlwaysPooled = 64 << 20;

}  // namespace

size_t PoolAllocator::SizeClass(size_t bytes) {
  const size_t step = std::max(kSmallest, std::bit_floor(bytes) / 8);
  return std::max(kSmallest, (bytes + step - 1) / step * step);
}

void* PoolAllocator::Take(size_t size) {
  std::lock_guard lock(mutex_);
  void* block = nullptr;
  if (const auto found = free_.find(size); found != free_.end() && !found->second.empty()) {
    block = found->second.back();
    found->second.pop_back();
    pooled_ -= size;
  } else if (pooled_ > kAlwaysPooled + kMostPooledPerPeak * use_.peak ||
             (block = Reserve(size)) == nullptr) {
    for (auto& [idle_size, blocks] : free_) {
      for (; !blocks.empty(); blocks.pop_back(), pooled_ -= idle_size) Release(blocks.back());
    }
    if ((block = Reserve(size)) == nullptr) return nullptr;
  }
  use_.current += size;
  use_.peak = std::max(use_.peak, use_.current);
  return block;
}

void PoolAllocator::Give(void* block, size_t size) {
  std::lock_guard lock(mutex_);
  free_[size].push_back(block);
  pooled_ += size;
  use_.current -= size;
}

MemoryUse PoolAllocator::Use(bool reset_peak) {
  std::lock_guard lock(mutex_);
  if (reset_peak) use_.peak = use_.current;
  return use_;
}

}  // namespace tf::gpu

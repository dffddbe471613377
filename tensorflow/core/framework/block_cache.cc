#include "tensorflow/core/framework/block_cache.h"

#include <algorithm>
#include <atomic>
#include <cstdlib>

namespace tf {
namespace {

constexpr size_t kSmallest = 64 << 10;
constexpr int kMostBlocks = 64;
#ifdef __SANITIZE_ADDRESS__
constexpr size_t kMostBytes = 0;  // The sanitizer must see each block's true size and lifetime.
#else
constexpr size_t kMostBytes = 256 << 20;
#endif

// The oldest block comes first.
Block kept[kMostBlocks];
int kept_count = 0;
size_t kept_bytes = 0;

// Nobody waits for the cache: whoever finds it busy, as the child of a fork may, does without it.
std::atomic_flag busy;

bool IsWorthKeeping(size_t size) { return size >= kSmallest && size <= kMostBytes / 2; }

Block Remove(int i) {
  const Block block = kept[i];
  std::copy(kept + i + 1, kept + kept_count--, kept + i);
  kept_bytes -= block.size;
  return block;
}

}  // namespace

Block AllocateBlock(size_t size) {
  if (IsWorthKeeping(size) && !busy.test_and_set(std::memory_order_acquire)) {
    // The newest that fits is the likeliest to be in the CPU's caches.
    int i = kept_count - 1;
    while (i >= 0 && (kept[i].size < size || kept[i].size > size + size / 4)) --i;
    const Block block = i >= 0 ? Remove(i) : Block();
    busy.clear(std::memory_order_release);
    if (block.start != nullptr) return block;
  }
  return {std::malloc(size), size};
}

void FreeBlock(Block block) {
  if (block.start == nullptr || !IsWorthKeeping(block.size) ||
      busy.test_and_set(std::memory_order_acquire)) {
    return std::free(block.start);
  }
  while (kept_count == kMostBlocks || kept_bytes + block.size > kMostBytes)
    std::free(Remove(0).start);
  kept[kept_count++] = block;
  kept_bytes += block.size;
  busy.clear(std::memory_order_release);
}

}  // namespace tf

// Memory for tensors. The C library gives large blocks back to the system, and a loop would then
// pay a page fault for each page of each step. So the most recently freed ones are kept for reuse.

#ifndef TENSORFLOW_CORE_FRAMEWORK_BLOCK_CACHE_H_
#define TENSORFLOW_CORE_FRAMEWORK_BLOCK_CACHE_H_

#include <cstddef>

namespace tf {

struct Block {
  void* start = nullptr;  // Null if there is not enough memory.
  size_t size = 0;
};

// At least `size` bytes, aligned as by malloc. Thread-safe, and safe across fork().
Block AllocateBlock(size_t size);
void FreeBlock(Block block);

}  // namespace tf

#endif  // TENSORFLOW_CORE_FRAMEWORK_BLOCK_CACHE_H_

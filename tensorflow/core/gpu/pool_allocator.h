#ifndef TENSORFLOW_CORE_GPU_POOL_ALLOCATOR_H_
#define TENSORFLOW_CORE_GPU_POOL_ALLOCATOR_H_

#include <cstddef>
#include <map>
#include <mutex>
#include <vector>

#include "tensorflow/core/framework/device.h"

namespace tf::gpu {

// Keeps freed blocks for the next request of their size class, since the driver's own allocator is
// slow and waits for the GPU. A block may be reused while kernels that use it are still queued: on
// one stream, its next user comes after them. Thread-safe.
class PoolAllocator {
 public:
  // The size of the block that holds `bytes`. It wastes at most an eighth of a large one.
  static size_t SizeClass(size_t bytes);

  // `size` is a size class. Returns null if there is no room even after the pool was emptied.
  void* Take(size_t size);
  void Give(void* block, size_t size);
  MemoryUse Use(bool reset_peak);

 private:
  std::mutex mutex_;
  std::map<size_t, std::vector<void*>> free_;
  MemoryUse use_;
  int64_t pooled_ = 0;
};

}  // namespace tf::gpu

#endif  // TENSORFLOW_CORE_GPU_POOL_ALLOCATOR_H_

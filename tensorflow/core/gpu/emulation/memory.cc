// The emulated device and its memory, which is unreadable except while the device works. So host
// code that touches a GPU tensor crashes, as it would on the real thing.

#include <cuda_runtime.h>
#include <sys/mman.h>

#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <map>
#include <mutex>

namespace {

constexpr size_t kCapacity = size_t{1} << 30;
constexpr size_t kAlignment = 256;
// Fresh memory is no zeros: it reads as NaN, as -1, and as no valid bool.
constexpr int kFiller = 0xff;

std::mutex mutex;  // Held while the device works.
size_t high_water = 0;

char* Arena() {
  static void* arena =
      mmap(nullptr, kCapacity, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (arena == MAP_FAILED) emulation::Die("no address space for the device's memory");
  return static_cast<char*>(arena);
}

// The size of the block at each offset.
std::map<size_t, size_t>& Blocks() {
  static auto* blocks = new std::map<size_t, size_t>;
  return *blocks;
}

class Access {
 public:
  Access() {
    emulation::CheckDevice();
    mprotect(Arena(), high_water, PROT_READ | PROT_WRITE);
  }
  ~Access() { mprotect(Arena(), high_water, PROT_NONE); }
};

bool IsInOneBlock(const void* start, size_t bytes) {
  const size_t offset = static_cast<const char*>(start) - Arena();
  auto block = Blocks().upper_bound(offset);
  return block != Blocks().begin() && (--block, offset + bytes <= block->first + block->second);
}

EmulatedStream the_stream = {[](void (*work)(const void*), const void* context) {
  std::lock_guard lock(mutex);
  const Access access;
  work(context);
}};

}  // namespace

void emulation::Die(const char* why) {
  std::fprintf(stderr, "GPU emulation: %s\n", why);
  std::abort();
}

bool emulation::IsDeviceMemory(const void* address) {
  return reinterpret_cast<uintptr_t>(address) - reinterpret_cast<uintptr_t>(Arena()) < kCapacity;
}

cudaError_t cudaStreamCreateWithFlags(cudaStream_t* stream, unsigned) {
  emulation::CheckDevice();
  *stream = &the_stream;
  return cudaSuccess;
}

cudaError_t cudaMalloc(void** memory, size_t bytes) {
  std::lock_guard lock(mutex);
  size_t offset = 0;
  for (const auto& [start, size] : Blocks()) {
    if (start - offset >= bytes) break;
    offset = (start + size + kAlignment - 1) / kAlignment * kAlignment;
  }
  if (bytes > kCapacity - offset) return cudaErrorMemoryAllocation;
  Blocks()[offset] = bytes;
  if (offset + bytes > high_water) high_water = offset + bytes;
  const Access access;
  *memory = std::memset(Arena() + offset, kFiller, bytes < (1 << 22) ? bytes : 1 << 22);
  return cudaSuccess;
}

cudaError_t cudaFree(void* memory) {
  std::lock_guard lock(mutex);
  return Blocks().erase(static_cast<char*>(memory) - Arena()) ? cudaSuccess : cudaErrorInvalidValue;
}

cudaError_t cudaMemcpyAsync(void* to, const void* from, size_t bytes, cudaMemcpyKind,
                            cudaStream_t stream) {
  // With the host's ordinary memory, such a copy waits for the queued work despite its name.
  if (!emulation::IsDeviceMemory(to) || !emulation::IsDeviceMemory(from)) emulation::CheckMayWait();
  std::lock_guard lock(mutex);
  for (const void* side : {from, static_cast<const void*>(to)}) {
    if (emulation::IsDeviceMemory(side) && !IsInOneBlock(side, bytes)) return cudaErrorInvalidValue;
  }
  if (stream != &the_stream) return cudaErrorInvalidValue;
  const Access access;
  std::memcpy(to, from, bytes);
  return cudaSuccess;
}

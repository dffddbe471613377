// The calls of the CUDA runtime that the backend needs. All work goes to one stream, in order.

#ifndef TENSORFLOW_CORE_GPU_CUDA_DRIVER_H_
#define TENSORFLOW_CORE_GPU_CUDA_DRIVER_H_

#include <cstddef>
#include <string>

namespace tf::gpu {

// Throws the framework's error. The backend defines it, so that this folder includes nothing else.
[[noreturn]] void FailInCuda(const char* message);

struct Hardware {
  std::string name;
  int capability = 0;
  std::string fault;      // Why it cannot be used. Empty if it can.
  bool is_there = false;  // Whether the machine seems to have a GPU, usable or not.
};

// Opens the first GPU. Call it once, before all else.
Hardware Start();

// While it lives, this thread's calls of CUDA go to our GPU. Other code in the process may have
// chosen another one, and gets that back.
class OurDevice {
 public:
  OurDevice();
  ~OurDevice();
  OurDevice(const OurDevice&) = delete;
  OurDevice& operator=(const OurDevice&) = delete;

  // As a cudaStream_t.
  void* stream() const;

 private:
  int callers_device_ = 0;
};

// Returns null if there is not enough memory.
void* Reserve(size_t bytes);
// Waits for the queued work, and then frees the memory.
void Release(void* memory);

// Queues a copy between any two kinds of memory.
void QueueCopy(void* to, const void* from, size_t bytes);
// Waits for the queued work, and reports its failure.
void Wait();

}  // namespace tf::gpu

#endif  // TENSORFLOW_CORE_GPU_CUDA_DRIVER_H_

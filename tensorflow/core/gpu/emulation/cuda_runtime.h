// An EMULATION of the little of CUDA that core/gpu/cuda uses, for tests on machines with no GPU.
// It shows that the kernels' logic is right. It says nothing of speed, of nvcc's code, of races
// between blocks, or of work that overlaps: every call is finished when it returns.

#ifndef TENSORFLOW_CORE_GPU_EMULATION_CUDA_RUNTIME_H_
#define TENSORFLOW_CORE_GPU_EMULATION_CUDA_RUNTIME_H_

#include <math.h>

#include <cstddef>
#include <cstdint>

#define __global__
#define __device__
#define __host__
#define __launch_bounds__(threads)
#define __shared__ static  // One block runs at a time.

struct dim3 {
  dim3(unsigned size = 1) : x(size) {}
  unsigned x;
};

extern dim3 threadIdx, blockIdx, gridDim;

enum cudaError_t : int {
  cudaSuccess,
  cudaErrorInvalidValue,
  cudaErrorMemoryAllocation,
  cudaErrorStubLibrary = 34,
  cudaErrorInsufficientDriver,
  cudaErrorNoDevice = 100,
};
enum cudaMemcpyKind { cudaMemcpyDefault };
inline constexpr unsigned cudaStreamNonBlocking = 1;

// The emulated cuBLAS and cuDNN, libraries of their own, reach the device's memory through this.
struct EmulatedStream {
  void (*run)(void (*work)(const void*), const void* context);

  template <typename F>
  void Run(const F& work) const {
    run([](const void* f) { (*static_cast<const F*>(f))(); }, &work);
  }
};
using cudaStream_t = EmulatedStream*;

struct cudaDeviceProp {
  const char* name;
  int major, minor, multiProcessorCount;
};
struct cudaFuncAttributes {};
struct cudaLaunchConfig_t {
  dim3 gridDim, blockDim;
  cudaStream_t stream;
};

const char* cudaGetErrorString(cudaError_t status);
// It fails with the number in the variable TF_GPU_EMULATION_ERROR, if that is set.
cudaError_t cudaGetDeviceCount(int* count);
cudaError_t cudaGetDevice(int* device);
cudaError_t cudaSetDevice(int device);
cudaError_t cudaStreamSynchronize(cudaStream_t stream);
cudaError_t cudaGetDeviceProperties(cudaDeviceProp* properties, int device);
cudaError_t cudaStreamCreateWithFlags(cudaStream_t* stream, unsigned flags);
cudaError_t cudaMalloc(void** memory, size_t bytes);
cudaError_t cudaFree(void* memory);
cudaError_t cudaMemcpyAsync(void* to, const void* from, size_t bytes, cudaMemcpyKind kind,
                            cudaStream_t stream);

inline cudaError_t cudaDriverGetVersion(int* version) { return *version = 1, cudaSuccess; }
inline cudaError_t cudaFuncGetAttributes(cudaFuncAttributes*, void (*)()) { return cudaSuccess; }
inline cudaError_t cudaGetLastError() { return cudaSuccess; }

// Threads switch only at these two calls.
void __syncthreads();
int __shfl_xor_sync(unsigned lanes, int value, int lane_mask);

namespace emulation {

// Ends the process, for what would be undefined on a GPU.
[[noreturn]] void Die(const char* why);

// These end the process unless the thread has chosen the first GPU, or is without Python's GIL.
void CheckDevice();
void CheckMayWait();

bool IsDeviceMemory(const void* address);

// Calls `thread` for each thread of the grid.
cudaError_t RunGrid(const cudaLaunchConfig_t& config, void (*thread)(const void*),
                    const void* context);

template <typename T>
void CheckArgument(const T&) {}

template <typename T>
void CheckArgument(T* pointer) {
  if (pointer != nullptr && !IsDeviceMemory(pointer)) Die("a kernel was given the host's memory");
}

}  // namespace emulation

template <typename... Parameters, typename... Arguments>
cudaError_t cudaLaunchKernelEx(const cudaLaunchConfig_t* config, void (*kernel)(Parameters...),
                               const Arguments&... arguments) {
  (emulation::CheckArgument(arguments), ...);
  const auto call = [&] { kernel(arguments...); };
  return emulation::RunGrid(
      *config, [](const void* context) { (*static_cast<decltype(call)*>(context))(); }, &call);
}

#endif  // TENSORFLOW_CORE_GPU_EMULATION_CUDA_RUNTIME_H_

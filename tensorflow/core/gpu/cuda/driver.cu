#include "tensorflow/core/gpu/cuda/common.cuh"

namespace tf::gpu {
namespace {

constexpr int kBlocksPerProcessor = 32;

cudaStream_t stream = nullptr;
int64_t most_blocks = 0;

// It loads only if the library has code that this GPU can run.
__global__ void Probe() {}

bool Failed(cudaError_t status, Hardware& hardware) {
  if (status != cudaSuccess) hardware.fault = cudaGetErrorString(status);
  return status != cudaSuccess;
}

}  // namespace

void Check(cudaError_t status) {
  if (status != cudaSuccess) FailInCuda(cudaGetErrorString(status));
}

int64_t MostBlocks() { return most_blocks; }

Hardware Start() {
  Hardware hardware;
  int count = 0, driver = 0;
  const cudaError_t status = cudaGetDeviceCount(&count);
  if (Failed(status, hardware)) {
    if (cudaDriverGetVersion(&driver) != cudaSuccess || driver == 0) {
      hardware.fault = "no NVIDIA driver is installed";
    }
    hardware.is_there = driver != 0 && status == cudaErrorInsufficientDriver;
    return hardware;
  }
  hardware.is_there = true;
  cudaDeviceProp properties;
  if (Failed(cudaGetDeviceProperties(&properties, 0), hardware)) return hardware;
  hardware.name = properties.name;
  hardware.capability = 10 * properties.major + properties.minor;
  most_blocks = kBlocksPerProcessor * properties.multiProcessorCount;
  cudaFuncAttributes attributes;
  if (Failed(cudaFuncGetAttributes(&attributes, Probe), hardware)) return hardware;
  Failed(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking), hardware);
  return hardware;
}

void* Stream() {
  // Other code in the process may have chosen another GPU for this thread.
  Check(cudaSetDevice(0));
  return stream;
}

void* Reserve(size_t bytes) {
  Stream();
  void* memory = nullptr;
  const cudaError_t status = cudaMalloc(&memory, bytes);
  if (status == cudaErrorMemoryAllocation) {
    cudaGetLastError();
    return nullptr;
  }
  Check(status);
  return memory;
}

void Release(void* memory) {
  Wait();
  Check(cudaFree(memory));
}

void QueueCopy(void* to, const void* from, size_t bytes) {
  Check(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, static_cast<cudaStream_t>(Stream())));
}

void Wait() { Check(cudaStreamSynchronize(static_cast<cudaStream_t>(Stream()))); }

}  // namespace tf::gpu

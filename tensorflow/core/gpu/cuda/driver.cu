#include "tensorflow/core/gpu/cuda/common.cuh"

namespace tf::gpu {
namespace {

constexpr int kBlocksPerProcessor = 32;

cudaStream_t our_stream = nullptr;
int64_t most_blocks = 0;

// It loads only if the library has code that this GPU can run.
__global__ void Probe() {}

// The number is what NVIDIA's manuals go by.
std::string Described(cudaError_t status) {
  return cudaGetErrorString(status) + (" (CUDA error " + std::to_string(status) + ")");
}

bool Failed(cudaError_t status, Hardware& hardware) {
  if (status != cudaSuccess) hardware.fault = Described(status);
  return status != cudaSuccess;
}

void Open(Hardware& hardware) {
  cudaDeviceProp properties;
  if (Failed(cudaGetDeviceProperties(&properties, 0), hardware)) return;
  hardware.name = properties.name;
  hardware.capability = 10 * properties.major + properties.minor;
  most_blocks = kBlocksPerProcessor * properties.multiProcessorCount;
  cudaFuncAttributes attributes;
  if (Failed(cudaFuncGetAttributes(&attributes, Probe), hardware)) return;
  Failed(cudaStreamCreateWithFlags(&our_stream, cudaStreamNonBlocking), hardware);
}

}  // namespace

void Check(cudaError_t status) {
  if (status != cudaSuccess) FailInCuda(Described(status).c_str());
}

int64_t MostBlocks() { return most_blocks; }

Hardware Start() {
  Hardware hardware;
  int count = 0, driver = 0, callers_device = 0;
  const cudaError_t status = cudaGetDeviceCount(&count);
  if (Failed(status, hardware)) {
    const bool has_driver = cudaDriverGetVersion(&driver) == cudaSuccess && driver != 0;
    // Without a driver the runtime says that it is too old. All other errors come from one that is
    // there: 802 from a missing fabric manager, 803 and 804 from parts of two releases.
    const bool lacks_driver =
        !has_driver && (status == cudaErrorInsufficientDriver || status == cudaErrorStubLibrary);
    if (lacks_driver) hardware.fault = "no NVIDIA driver is installed";
    hardware.is_there = !lacks_driver && status != cudaErrorNoDevice;
    return hardware;
  }
  hardware.is_there = true;
  if (Failed(cudaGetDevice(&callers_device), hardware)) return hardware;
  if (!Failed(cudaSetDevice(0), hardware)) Open(hardware);
  if (callers_device != 0) cudaSetDevice(callers_device);
  return hardware;
}

OurDevice::OurDevice() {
  Check(cudaGetDevice(&callers_device_));
  Check(cudaSetDevice(0));
}

OurDevice::~OurDevice() {
  if (callers_device_ != 0) cudaSetDevice(callers_device_);
}

void* OurDevice::stream() const { return our_stream; }

void* Reserve(size_t bytes) {
  const OurDevice device;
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
  const OurDevice device;
  Wait();
  Check(cudaFree(memory));
}

void QueueCopy(void* to, const void* from, size_t bytes) {
  const OurDevice device;
  Check(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, our_stream));
}

void Wait() {
  const OurDevice device;
  Check(cudaStreamSynchronize(our_stream));
}

}  // namespace tf::gpu

// The emulated driver, which holds its caller to what a real one could not check.

#include <cuda_runtime.h>
#include <dlfcn.h>

#include <cstdlib>

namespace {

// As if other code in the process had chosen the second of two GPUs, for every thread.
thread_local int current_device = 1;

}  // namespace

void emulation::CheckDevice() {
  if (current_device != 0) Die("a call went to the GPU that the caller had chosen");
}

void emulation::CheckMayWait() {
  static const auto holds_gil =
      reinterpret_cast<int (*)()>(dlsym(RTLD_DEFAULT, "PyGILState_Check"));
  if (holds_gil != nullptr && holds_gil())
    Die("a thread waits for the GPU, and holds Python's GIL");
}

const char* cudaGetErrorString(cudaError_t) { return "the emulation refused a call"; }

cudaError_t cudaGetDeviceCount(int* count) {
  *count = 2;
  const char* error = std::getenv("TF_GPU_EMULATION_ERROR");
  return error != nullptr ? static_cast<cudaError_t>(std::atoi(error)) : cudaSuccess;
}

cudaError_t cudaGetDevice(int* device) {
  *device = current_device;
  return cudaSuccess;
}

cudaError_t cudaSetDevice(int device) {
  current_device = device;
  return cudaSuccess;
}

cudaError_t cudaGetDeviceProperties(cudaDeviceProp* properties, int) {
  // One processor, so that small inputs already make the kernels loop.
  *properties = {"EMULATION on the CPU, not a GPU", 0, 0, 1};
  return cudaSuccess;
}

cudaError_t cudaStreamSynchronize(cudaStream_t) {
  emulation::CheckDevice();
  emulation::CheckMayWait();
  return cudaSuccess;
}

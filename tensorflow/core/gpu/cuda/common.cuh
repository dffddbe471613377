// What all kernels share: launching, types, and folding across threads.

#ifndef TENSORFLOW_CORE_GPU_CUDA_COMMON_CUH_
#define TENSORFLOW_CORE_GPU_CUDA_COMMON_CUH_

#include <cuda_fp16.h>
#include <cuda_runtime.h>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <cstring>
#include <type_traits>

#include "tensorflow/core/gpu/cuda/driver.h"
#include "tensorflow/core/gpu/cuda/kernels.h"

namespace tf::gpu {

inline constexpr int kWarp = 32;
inline constexpr int kThreads = 256;  // In every block.

void Check(cudaError_t status);

// How many blocks fill this GPU a few times over. Kernels loop over the work that is left.
int64_t MostBlocks();

__host__ __device__ inline int64_t DivideUp(int64_t a, int64_t b) { return (a + b - 1) / b; }

template <typename... Parameters, typename... Arguments>
void Launch(void (*kernel)(Parameters...), int64_t blocks, Arguments... arguments) {
  if (blocks == 0) return;
  cudaLaunchConfig_t config = {};
  config.gridDim = dim3(static_cast<unsigned>(std::min(blocks, MostBlocks())));
  config.blockDim = dim3(kThreads);
  const OurDevice device;
  config.stream = static_cast<cudaStream_t>(device.stream());
  Check(cudaLaunchKernelEx(&config, kernel, arguments...));
}

// For loops that give each thread of the grid one item at a time.
__device__ inline int64_t FirstItem() { return int64_t{blockIdx.x} * kThreads + threadIdx.x; }
__device__ inline int64_t ItemStep() { return int64_t{gridDim.x} * kThreads; }

// Returns index % size, and leaves index / size. 32-bit division is several times as fast.
__device__ inline int64_t Peel(int64_t& index, int64_t size) {
  const int64_t whole = index;
  index = (whole | size) >> 32 ? whole / size : uint32_t(whole) / uint32_t(size);
  return whole - index * size;
}

// These call `f` with a zero of the C++ type.
template <typename F>
void WithFloating(Type type, const F& f) {
  if (type == Type::kFloat32) return f(float{});
  if (type == Type::kFloat64) return f(double{});
  FailInCuda("a kernel was given a type that it lacks");
}

template <typename F>
void WithNumeric(Type type, const F& f) {
  if (type == Type::kInt32) return f(int32_t{});
  if (type == Type::kInt64) return f(int64_t{});
  WithFloating(type, f);
}

template <typename F>
void WithHalfOrNumeric(Type type, const F& f) {
  type == Type::kFloat16 ? f(__half{}) : WithNumeric(type, f);
}

// A bool is a byte that holds 0 or 1.
template <typename F>
void WithAny(Type type, const F& f) {
  type == Type::kBool ? f(uint8_t{}) : WithNumeric(type, f);
}

template <typename F>
void WithWidth(int width, const F& f) {
  if (width == 1) return f(uint8_t{});
  if (width == 2) return f(uint16_t{});
  width == 4 ? f(uint32_t{}) : f(uint64_t{});
}

// The type in which elements of type T are computed.
template <typename T>
using Wide = std::conditional_t<std::is_same_v<T, __half>, float, T>;

// The type in which T's arithmetic wraps, and is not undefined.
template <typename T>
using Wrapping = typename std::conditional_t<std::is_integral_v<T>, std::make_unsigned<T>,
                                             std::common_type<T>>::type;

// Both pass a NaN on.
template <typename T>
__device__ T Larger(T x, T y) {
  return x < y || y != y ? y : x;
}

template <typename T>
__device__ T Smaller(T x, T y) {
  return y < x || y != y ? y : x;
}

template <typename T>
__device__ T FromLane(T value, int lane_mask) {
  int words[(sizeof(T) + 3) / 4] = {};
  memcpy(words, &value, sizeof value);
  for (int& word : words) word = __shfl_xor_sync(0xffffffffu, word, lane_mask);
  memcpy(&value, words, sizeof value);
  return value;
}

// How many neighbouring threads share a row of this length: a part of a warp, or the whole block.
inline int GroupWidth(int64_t length) {
  if (length >= 4 * kThreads) return kThreads;
  int width = 1;
  while (width < kWarp && 2 * width < length) width *= 2;
  return width;
}

// Gives each thread the fold of its group's values. The whole block must call it.
template <typename T, typename F>
__device__ T FoldGroup(T value, int width, F combine) {
  for (int bit = 1; bit < width && bit < kWarp; bit *= 2) {
    value = combine(value, FromLane(value, bit));
  }
  if (width <= kWarp) return value;
  __shared__ T of_warps[kThreads / kWarp];
  if (threadIdx.x % kWarp == 0) of_warps[threadIdx.x / kWarp] = value;
  __syncthreads();
  value = of_warps[0];
  for (int warp = 1; warp < kThreads / kWarp; ++warp) value = combine(value, of_warps[warp]);
  __syncthreads();
  return value;
}

}  // namespace tf::gpu

#endif  // TENSORFLOW_CORE_GPU_CUDA_COMMON_CUH_

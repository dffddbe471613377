// Random numbers. Each thread fills one group of 16 bytes.

#include "tensorflow/core/gpu/cuda/common.cuh"

namespace tf::gpu {
namespace {

template <typename Sampler, typename T>
__global__ void __launch_bounds__(kThreads) SampleKernel(Sampler sampler, int64_t count, T* out) {
  constexpr int64_t kSize = kGroupSize<T>;
  for (int64_t group = FirstItem(); group * kSize < count; group += ItemStep()) {
    const int64_t left = count - group * kSize;
    sampler(group, out + group * kSize, left < kSize ? left : kSize);
  }
}

template <typename T, typename Sampler>
void Sample(const Sampler& sampler, int64_t count, void* out) {
  Launch(SampleKernel<Sampler, T>, DivideUp(count, kGroupSize<T> * kThreads), sampler, count,
         static_cast<T*>(out));
}

}  // namespace

void SampleFloats(Type type, const FloatSampler& sampler, int64_t count, void* out) {
  WithFloating(type, [&](auto zero) { Sample<decltype(zero)>(sampler, count, out); });
}

void SampleIntegers(int width, const IntSampler& sampler, int64_t count, void* out) {
  width == 4 ? Sample<uint32_t>(sampler, count, out) : Sample<uint64_t>(sampler, count, out);
}

}  // namespace tf::gpu

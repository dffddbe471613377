// Updates of some rows of a matrix. Each element has one thread, so no atomics are needed.

#include "tensorflow/core/gpu/cuda/common.cuh"

namespace tf::gpu {
namespace {

// kMin and kMax pass over an update that is NaN.
template <typename T>
__device__ T Updated(Update how, T old, T update) {
  const Wrapping<T> a = old, b = update;
  switch (how) {
    case Update::kAdd:
      return a + b;
    case Update::kSub:
      return a - b;
    case Update::kMul:
      return a * b;
    case Update::kMin:
      return update < old ? update : old;
    case Update::kMax:
      return old < update ? update : old;
    default:
      return update;
  }
}

template <typename T>
__global__ void __launch_bounds__(kThreads)
    UpdateKernel(Update how, RowGroups groups, T* out, const T* updates) {
  for (int64_t i = FirstItem(); i < groups.count * groups.length; i += ItemStep()) {
    int64_t group = i;
    const int64_t column = Peel(group, groups.length);
    T* target = out + groups.targets[group] * groups.length + column;
    T value = *target;
    for (int64_t k = groups.starts[group]; k < groups.starts[group + 1]; ++k) {
      const T update = updates[groups.sources[k] * groups.length + column];
      value = T(Updated(how, Wide<T>(value), Wide<T>(update)));
    }
    *target = value;
  }
}

}  // namespace

void UpdateRows(Update how, Type type, const RowGroups& groups, void* out, const void* updates) {
  WithHalfOrNumeric(type, [&](auto zero) {
    using T = decltype(zero);
    Launch(UpdateKernel<T>, DivideUp(groups.count * groups.length, kThreads), how, groups,
           static_cast<T*>(out), static_cast<const T*>(updates));
  });
}

}  // namespace tf::gpu

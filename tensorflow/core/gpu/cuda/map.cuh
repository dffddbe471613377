// The one loop behind all element-wise kernels, with broadcasting and 16-byte loads.

#ifndef TENSORFLOW_CORE_GPU_CUDA_MAP_CUH_
#define TENSORFLOW_CORE_GPU_CUDA_MAP_CUH_

#include <utility>

#include "tensorflow/core/gpu/cuda/common.cuh"

namespace tf::gpu {

inline constexpr int kPack = 4;

template <typename T, int n>
struct alignas(n * sizeof(T) < 16 ? n * sizeof(T) : 16) Pack {
  T items[n];
};

template <int operands>
struct Offsets {
  int64_t of[operands];
};

// Where the element `index` of the walk lies in each operand.
template <int operands>
__device__ Offsets<operands> Locate(const Layout& layout, int64_t index) {
  Offsets<operands> offsets = {};
#pragma unroll
  for (int axis = 0; axis < kMaxAxes; ++axis) {
    const bool is_last = axis == layout.rank - 1;
    const int64_t position = is_last ? index : Peel(index, layout.sizes[axis]);
#pragma unroll
    for (int k = 0; k < operands; ++k) offsets.of[k] += position * layout.strides[k][axis];
    if (is_last) break;
  }
  return offsets;
}

template <int n, typename T>
__device__ Pack<T, n> Load(const T* from, [[maybe_unused]] bool repeats) {
  if constexpr (n == kPack) {
    if (repeats) return {{*from, *from, *from, *from}};
  }
  return *reinterpret_cast<const Pack<T, n>*>(from);
}

template <int n, typename Out, typename F, typename... In>
__device__ void Store(Out* to, F f, Pack<In, n>... packs) {
  Pack<Out, n> result;
#pragma unroll
  for (int i = 0; i < n; ++i) result.items[i] = Out(f(Wide<In>(packs.items[i])...));
  *reinterpret_cast<Pack<Out, n>*>(to) = result;
}

template <int n, size_t... k, typename F, typename Out, typename... In>
__device__ void MapPack(std::index_sequence<k...>, F f, const Layout& layout, int64_t index,
                        Out* out, const In*... in) {
  const auto at = Locate<1 + sizeof...(In)>(layout, index);
  Store<n>(out + at.of[0], f, Load<n>(in + at.of[k + 1], layout.strides[k + 1][0] == 0)...);
}

// Each thread takes `n` neighbours at a time, out of the elements [begin, end).
template <int n, typename F, typename Out, typename... In>
__global__ void __launch_bounds__(kThreads)
    MapKernel(F f, const Layout layout, int64_t begin, int64_t end, Out* out, const In*... in) {
  for (int64_t i = begin + n * FirstItem(); i < end; i += n * ItemStep()) {
    MapPack<n>(std::index_sequence_for<In...>(), f, layout, i, out, in...);
  }
}

// Whether each pack of this operand is one repeated element, or is contiguous and aligned.
template <typename T>
bool CanPack(const Layout& layout, int operand, const T* data) {
  const int64_t* strides = layout.strides[operand];
  if (strides[0] != 1) return strides[0] == 0 && operand != 0;
  const auto is_whole = [](int64_t stride) { return stride % kPack == 0; };
  return reinterpret_cast<uintptr_t>(data) % alignof(Pack<T, kPack>) == 0 &&
         std::all_of(strides + 1, strides + layout.rank, is_whole);
}

// out = f(in...), where `f` sees float16 as float.
// `packs` is false for a costly `f`, which would gain nothing from four copies.
template <bool packs = true, typename F, typename Out, typename... In>
void Map(F f, const Layout& layout, Out* out, const In*... in) {
  constexpr int64_t kWorthTwoLaunches = 1 << 12;
  const int64_t count = layout.count();
  int64_t done = 0;
  if constexpr (packs) {
    int operand = 0;
    const bool fits =
        layout.sizes[0] % kPack == 0 || (layout.rank == 1 && count >= kWorthTwoLaunches);
    if (fits && CanPack(layout, 0, out) && (CanPack(layout, ++operand, in) && ...)) {
      done = count - count % kPack;
      Launch(MapKernel<kPack, F, Out, In...>, DivideUp(done, kPack * kThreads), f, layout,
             int64_t{0}, done, out, in...);
    }
  }
  Launch(MapKernel<1, F, Out, In...>, DivideUp(count - done, kThreads), f, layout, done, count, out,
         in...);
}

}  // namespace tf::gpu

#endif  // TENSORFLOW_CORE_GPU_CUDA_MAP_CUH_

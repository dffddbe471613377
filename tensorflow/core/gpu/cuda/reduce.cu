// Reductions of the middle axis of [outer, length, inner]. They use no atomics, so one GPU always
// gives the same bits.

#include <limits>

#include "tensorflow/core/gpu/cuda/common.cuh"

namespace tf::gpu {
namespace {

constexpr int kChains = 4;  // The loads that a thread keeps in flight.
constexpr int kRowsAtOnce = kThreads / kWarp;

template <typename T>
struct Folder {
  using Value = T;
  Reduction op;
  T identity;
  int64_t count;
  T* out;
  const T* x;

  __device__ T Read(int64_t offset, int64_t) const { return x[offset]; }
  __device__ void Write(int64_t offset, T total) const {
    if constexpr (std::is_floating_point_v<T>) {
      if (op == Reduction::kMean) total /= count;
    }
    out[offset] = total;
  }
  __device__ T operator()(T a, T b) const {
    if (op == Reduction::kMax) return Larger(a, b);
    if (op == Reduction::kMin) return Smaller(a, b);
    const Wrapping<T> left = a, right = b;
    return op == Reduction::kProd ? left * right : left + right;
  }
};

template <typename T>
struct Finder {
  struct Value {
    T element;
    int64_t position;
  };
  bool largest;
  Value identity;
  T* winners;
  int64_t* found;
  const T* x;
  const int64_t* positions;

  __device__ Value Read(int64_t offset, int64_t position) const {
    const T element = x[offset];
    if (element != element || element == identity.element) return identity;
    return {element, positions != nullptr ? positions[offset] : position};
  }
  __device__ void Write(int64_t offset, Value best) const {
    winners[offset] = best.element;
    found[offset] = best.position;
  }
  __device__ Value operator()(Value a, Value b) const {
    if (a.element == b.element) return a.position < b.position ? a : b;
    return (a.element > b.element) == largest ? a : b;
  }
};

// Folds the positions first, first + step, ... of one part of the line that begins at `start`.
template <typename F>
__device__ typename F::Value FoldPart(const F& f, Extent extent, int64_t start, int64_t part,
                                      int64_t part_length, int first, int step) {
  const int64_t limit = (part + 1) * part_length;
  const int64_t end = limit < extent.length ? limit : extent.length;
  typename F::Value total = f.identity;
  for (int64_t i = part * part_length + first; i < end; i += kChains * step) {
    typename F::Value values[kChains];
#pragma unroll
    for (int k = 0; k < kChains; ++k) {
      const int64_t position = i + k * step;
      values[k] = position < end ? f.Read(start + position * extent.inner, position) : f.identity;
    }
    total = f(total, f(f(values[0], values[1]), f(values[2], values[3])));
  }
  return total;
}

// `inner` is 1, and `width` neighbouring threads share each part of a row.
template <typename F>
__global__ void __launch_bounds__(kThreads)
    RowKernel(F f, Extent extent, int64_t parts, int64_t part_length, int width) {
  const int groups = kThreads / width, lane = threadIdx.x % width;
  const int64_t results = extent.outer * parts;
  for (int64_t first = int64_t{blockIdx.x} * groups; first < results; first += gridDim.x * groups) {
    const int64_t result = first + threadIdx.x / width;
    int64_t row = result;
    const int64_t part = Peel(row, parts);
    typename F::Value total = f.identity;
    if (result < results) {
      total = FoldPart(f, extent, row * extent.length, part, part_length, lane, width);
    }
    total = FoldGroup(total, width, f);
    if (result < results && lane == 0) f.Write(result, total);
  }
}

// A warp reads neighbouring columns, and the block's warps take turns with the rows.
template <typename F>
__global__ void __launch_bounds__(kThreads)
    ColumnKernel(F f, Extent extent, int64_t parts, int64_t part_length, int64_t tiles) {
  __shared__ typename F::Value totals[kRowsAtOnce][kWarp];
  const int lane = threadIdx.x % kWarp, warp = threadIdx.x / kWarp;
  for (int64_t tile = blockIdx.x; tile < tiles; tile += gridDim.x) {
    int64_t outer = tile;
    const int64_t column = kWarp * Peel(outer, DivideUp(extent.inner, kWarp)) + lane;
    const int64_t part = Peel(outer, parts), start = outer * extent.length * extent.inner + column;
    const bool is_inside = column < extent.inner;
    if (is_inside) {
      totals[warp][lane] = FoldPart(f, extent, start, part, part_length, warp, kRowsAtOnce);
    }
    __syncthreads();
    if (is_inside && warp == 0) {
      typename F::Value total = totals[0][lane];
      for (int i = 1; i < kRowsAtOnce; ++i) total = f(total, totals[i][lane]);
      f.Write((outer * parts + part) * extent.inner + column, total);
    }
    __syncthreads();
  }
}

template <typename F>
void Fold(F f, Extent extent, int64_t parts) {
  const int64_t part_length = DivideUp(extent.length, parts);
  if (extent.inner == 1) {
    const int width = GroupWidth(part_length);
    const int64_t blocks = DivideUp(extent.outer * parts, kThreads / width);
    return Launch(RowKernel<F>, blocks, f, extent, parts, part_length, width);
  }
  const int64_t tiles = extent.outer * parts * DivideUp(extent.inner, kWarp);
  Launch(ColumnKernel<F>, tiles, f, extent, parts, part_length, tiles);
}

// The value that no other is below (or above).
template <typename T>
T Bound(bool lowest) {
  using Limits = std::numeric_limits<T>;
  if constexpr (std::is_same_v<T, uint8_t>) return !lowest;
  if constexpr (Limits::has_infinity) return lowest ? -Limits::infinity() : Limits::infinity();
  return lowest ? Limits::lowest() : Limits::max();
}

}  // namespace

int64_t PartsFor(Extent extent) {
  const int64_t blocks = extent.outer * DivideUp(extent.inner, kWarp);
  const int64_t least_length = 4 * kChains * (extent.inner == 1 ? kThreads : kRowsAtOnce);
  if (blocks == 0) return 1;
  return std::max<int64_t>(1, std::min(MostBlocks() / 4 / blocks, extent.length / least_length));
}

void Reduce(Reduction op, Type type, Extent extent, int64_t parts, int64_t count, void* out,
            const void* x) {
  WithAny(type, [&](auto zero) {
    using T = decltype(zero);
    const T identity = op >= Reduction::kMax ? Bound<T>(op == Reduction::kMax)
                                             : static_cast<T>(op == Reduction::kProd);
    Fold(Folder<T>{op, identity, count, static_cast<T*>(out), static_cast<const T*>(x)}, extent,
         parts);
  });
}

void FindExtreme(bool largest, Type type, Extent extent, int64_t parts, void* winners,
                 int64_t* found, const void* x, const int64_t* positions) {
  WithNumeric(type, [&](auto zero) {
    using T = decltype(zero);
    Fold(Finder<T>{largest,
                   {Bound<T>(largest), 0},
                   static_cast<T*>(winners),
                   found,
                   static_cast<const T*>(x),
                   positions},
         extent, parts);
  });
}

}  // namespace tf::gpu

// Kernels that move elements about.

#include "tensorflow/core/gpu/cuda/map.cuh"

namespace tf::gpu {
namespace {

constexpr int kTile = kWarp;

struct Same {
  template <typename T>
  __device__ T operator()(T x) const {
    return x;
  }
};

struct Chooser {
  template <typename T>
  __device__ T operator()(uint8_t condition, T yes, T no) const {
    return condition ? yes : no;
  }
};

template <typename T>
struct Constant {
  T value;
  __device__ T operator()() const { return value; }
};

// Two axes: the output is contiguous along the columns, and the input along the rows.
struct Plane {
  int64_t rows, columns, out_row_stride, in_column_stride;
};

// Tiles pass through shared memory, so that a warp both reads and writes neighbouring elements.
template <typename T>
__global__ void __launch_bounds__(kThreads)
    TransposeKernel(Plane plane, const Layout others, int64_t tiles, T* out, const T* x) {
  __shared__ T tile[kTile][kTile + 1];  // The extra column spreads a column over all banks.
  const int lane = threadIdx.x % kTile, warp = threadIdx.x / kTile;
  for (int64_t next = blockIdx.x; next < tiles; next += gridDim.x) {
    int64_t index = next;
    const int64_t column = kTile * Peel(index, DivideUp(plane.columns, kTile));
    const int64_t row = kTile * Peel(index, DivideUp(plane.rows, kTile));
    const auto at = Locate<2>(others, index);
#pragma unroll
    for (int step = 0; step < kTile; step += kThreads / kTile) {
      const int i = step + warp;
      if (column + i < plane.columns && row + lane < plane.rows) {
        tile[i][lane] = x[at.of[1] + (column + i) * plane.in_column_stride + row + lane];
      }
    }
    __syncthreads();
#pragma unroll
    for (int step = 0; step < kTile; step += kThreads / kTile) {
      const int i = step + warp;
      if (row + i < plane.rows && column + lane < plane.columns) {
        out[at.of[0] + (row + i) * plane.out_row_stride + column + lane] = tile[lane][i];
      }
    }
    __syncthreads();
  }
}

// The axis along which the input is contiguous, if tiles would pay; otherwise 0.
int AxisToTile(const Layout& layout) {
  constexpr int kLeast = kTile / 4;
  if (layout.strides[0][0] != 1 || layout.strides[1][0] <= 1 || layout.sizes[0] < kLeast) return 0;
  for (int axis = 1; axis < layout.rank; ++axis) {
    if (layout.strides[1][axis] == 1 && layout.sizes[axis] >= kLeast) return axis;
  }
  return 0;
}

template <typename T>
__global__ void __launch_bounds__(kThreads)
    GatherKernel(Extent extent, int64_t picks, int64_t count, T* out, const T* x,
                 const int64_t* indices) {
  for (int64_t i = FirstItem(); i < count; i += ItemStep()) {
    int64_t slice = i;
    const int64_t within = Peel(slice, extent.inner), pick = Peel(slice, picks);
    int64_t batch = slice;
    Peel(batch, extent.outer);
    out[i] = x[(slice * extent.length + indices[batch * picks + pick]) * extent.inner + within];
  }
}

}  // namespace

void Select(int width, const Layout& layout, void* out, const void* condition, const void* yes,
            const void* no) {
  WithWidth(width, [&](auto zero) {
    using T = decltype(zero);
    Map<sizeof(T) == 4>(Chooser(), layout, static_cast<T*>(out),
                        static_cast<const uint8_t*>(condition), static_cast<const T*>(yes),
                        static_cast<const T*>(no));
  });
}

void Copy(int width, const Layout& layout, void* out, const void* x) {
  WithWidth(width, [&](auto zero) {
    using T = decltype(zero);
    T* to = static_cast<T*>(out);
    const T* from = static_cast<const T*>(x);
    const int axis = AxisToTile(layout);
    if (axis == 0) return Map(Same(), layout, to, from);
    const Plane plane = {layout.sizes[axis], layout.sizes[0], layout.strides[0][axis],
                         layout.strides[1][0]};
    Layout others = layout;
    others.sizes[0] = others.sizes[axis] = 1;
    const int64_t tiles =
        others.count() * DivideUp(plane.rows, kTile) * DivideUp(plane.columns, kTile);
    Launch(TransposeKernel<T>, tiles, plane, others, tiles, to, from);
  });
}

void Fill(int width, const Layout& layout, void* out, uint64_t bits) {
  WithWidth(width, [&](auto zero) {
    using T = decltype(zero);
    Map(Constant<T>{static_cast<T>(bits)}, layout, static_cast<T*>(out));
  });
}

void Gather(int64_t batches, Extent extent, int64_t picks, void* out, const void* x,
            const int64_t* indices) {
  const auto move_as = [&](auto unit) {
    using T = decltype(unit);
    extent.inner /= sizeof(T);
    const int64_t count = batches * extent.outer * picks * extent.inner;
    Launch(GatherKernel<T>, DivideUp(count, kThreads), extent, picks, count, static_cast<T*>(out),
           static_cast<const T*>(x), indices);
  };
  // The widest unit that divides the slices and both addresses.
  const uintptr_t bits =
      extent.inner | reinterpret_cast<uintptr_t>(out) | reinterpret_cast<uintptr_t>(x);
  bits % 16 == 0 ? move_as(Pack<uint32_t, 4>{}) : WithWidth(bits & -bits, move_as);
}

}  // namespace tf::gpu

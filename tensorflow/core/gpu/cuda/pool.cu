// Pooling. A thread makes one element, and neighbouring threads take neighbouring channels. The
// gradients gather rather than scatter, so they need no atomics and always give the same bits.

#include <cfloat>

#include "tensorflow/core/gpu/cuda/common.cuh"

namespace tf::gpu {
namespace {

struct Span {
  int64_t begin, end;
};

// The inputs under the window of an output, without the padding.
__device__ Span InputsOf(PoolAxis axis, int64_t out) {
  const int64_t begin = out * axis.stride - axis.padding, end = begin + axis.window;
  return {begin < 0 ? 0 : begin, end < axis.in ? end : axis.in};
}

// The outputs whose windows hold an input.
__device__ Span OutputsOf(PoolAxis axis, int64_t in) {
  const int64_t padded = in + axis.padding, end = padded / axis.stride + 1;
  return {padded < axis.window ? 0 : (padded - axis.window) / axis.stride + 1,
          end < axis.out ? end : axis.out};
}

__device__ int64_t Area(Span rows, Span columns) {
  return (rows.end - rows.begin) * (columns.end - columns.begin);
}

// The offset of a window's first maximum, or of its first NaN. `image` is at the right channel.
template <typename T>
__device__ int64_t FindMaximum(const Pooling& p, const T* image, Span rows, Span columns) {
  int64_t best = -1;
  T largest = 0;
  for (int64_t row = rows.begin; row < rows.end; ++row) {
    for (int64_t column = columns.begin; column < columns.end; ++column) {
      const int64_t offset = (row * p.columns.in + column) * p.channels;
      const T x = image[offset];
      if (x != x) return offset;
      if (best < 0 || x > largest) best = offset, largest = x;
    }
  }
  return best;
}

template <typename T>
__global__ void __launch_bounds__(kThreads)
    PoolKernel(Pooling p, int64_t count, T* out, const T* x) {
  for (int64_t i = FirstItem(); i < count; i += ItemStep()) {
    int64_t batch = i;
    const int64_t channel = Peel(batch, p.channels);
    const Span columns = InputsOf(p.columns, Peel(batch, p.columns.out));
    const Span rows = InputsOf(p.rows, Peel(batch, p.rows.out));
    const T* image = x + batch * p.rows.in * p.columns.in * p.channels + channel;
    // As on the CPU, the maximum starts at the lowest finite number, and passes over a NaN.
    const T lowest = sizeof(T) == sizeof(float) ? T(-FLT_MAX) : T(-DBL_MAX);
    T total = p.is_max ? lowest : 0;
    for (int64_t row = rows.begin; row < rows.end; ++row) {
      for (int64_t column = columns.begin; column < columns.end; ++column) {
        const T element = image[(row * p.columns.in + column) * p.channels];
        if (!p.is_max) {
          total += element;
        } else if (element > total) {
          total = element;
        }
      }
    }
    out[i] = p.is_max ? total : total / Area(rows, columns);
  }
}

template <typename T>
__global__ void __launch_bounds__(kThreads)
    PoolGradientKernel(Pooling p, int64_t count, T* out, const T* gradient, const T* x) {
  for (int64_t i = FirstItem(); i < count; i += ItemStep()) {
    int64_t batch = i;
    const int64_t channel = Peel(batch, p.channels);
    const Span out_columns = OutputsOf(p.columns, Peel(batch, p.columns.in));
    const Span out_rows = OutputsOf(p.rows, Peel(batch, p.rows.in));
    const int64_t image = batch * p.rows.in * p.columns.in * p.channels + channel;
    T total = 0;
    for (int64_t row = out_rows.begin; row < out_rows.end; ++row) {
      for (int64_t column = out_columns.begin; column < out_columns.end; ++column) {
        const Span rows = InputsOf(p.rows, row), columns = InputsOf(p.columns, column);
        const T share =
            gradient[((batch * p.rows.out + row) * p.columns.out + column) * p.channels + channel];
        if (!p.is_max) {
          total += share / Area(rows, columns);
        } else if (image + FindMaximum(p, x + image, rows, columns) == i) {
          total += share;
        }
      }
    }
    out[i] = total;
  }
}

}  // namespace

void Pool(Type type, const Pooling& p, void* out, const void* x) {
  const int64_t count = p.batch * p.rows.out * p.columns.out * p.channels;
  WithFloating(type, [&](auto zero) {
    using T = decltype(zero);
    Launch(PoolKernel<T>, DivideUp(count, kThreads), p, count, static_cast<T*>(out),
           static_cast<const T*>(x));
  });
}

void PoolGradient(Type type, const Pooling& p, void* out, const void* gradient, const void* x) {
  const int64_t count = p.batch * p.rows.in * p.columns.in * p.channels;
  WithFloating(type, [&](auto zero) {
    using T = decltype(zero);
    Launch(PoolGradientKernel<T>, DivideUp(count, kThreads), p, count, static_cast<T*>(out),
           static_cast<const T*>(gradient), static_cast<const T*>(x));
  });
}

}  // namespace tf::gpu

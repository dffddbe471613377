// BLAS runs single-threaded on tiles of the output, which the pool shares out.

#include "tensorflow/core/kernels/gemm.h"

#include <cblas.h>

#include <algorithm>
#include <cstring>
#include <limits>
#include <type_traits>

#include "tensorflow/core/platform/error.h"
#include "tensorflow/core/platform/threads.h"

namespace tf {
namespace {

// The fewest multiplications that are worth handing to another thread.
constexpr double kWorkPerTile = 1 << 20;
constexpr int64_t kLongest = std::numeric_limits<blasint>::max();

int64_t OffsetInA(const Product& p, int64_t row, int64_t i) {
  return p.transpose_a ? i * p.a_stride + row : row * p.a_stride + i;
}

int64_t OffsetInB(const Product& p, int64_t i, int64_t col) {
  return p.transpose_b ? col * p.b_stride + i : i * p.b_stride + col;
}

template <typename T>
void MultiplyIntegers(const Product& p, const T* a, const T* b, T* out) {
  using Wrapping = std::make_unsigned_t<T>;
  for (int64_t row = 0; row < p.m; ++row, out += p.out_stride) {
    if (!p.accumulate) std::fill_n(out, p.n, 0);
    for (int64_t i = 0; i < p.k; ++i) {
      const Wrapping factor = a[OffsetInA(p, row, i)];
      for (int64_t col = 0; col < p.n; ++col) out[col] += factor * b[OffsetInB(p, i, col)];
    }
  }
}

struct Grid {
  int64_t rows = 1, cols = 1;
};

// Each tile packs its own strips of both inputs, so the squarest tiles repeat the least work.
Grid ChooseGrid(const Product& p, int64_t tiles) {
  Grid best{tiles, 1};
  for (int64_t cols = 2; cols <= tiles; ++cols) {
    const int64_t rows = tiles / cols;
    if (rows * cols == tiles && p.m * cols + p.n * rows < p.m * best.cols + p.n * best.rows) {
      best = {rows, cols};
    }
  }
  return best;
}

// Where part `i` of `parts` starts: on a multiple of 16, which suits BLAS's register tiles.
int64_t Cut(int64_t length, int64_t i, int64_t parts) {
  return i == parts ? length : length * i / parts / 16 * 16;
}

// Which of the matrices of `x` goes into matrix `index` of the output, under broadcasting.
int64_t SourceMatrix(const Shape& x, const Shape& out, int64_t index) {
  int64_t source = 0, stride = 1;
  for (int i = 3; i <= x.rank(); ++i) {
    const int64_t size = x[x.rank() - i], out_size = out[out.rank() - i];
    source += index % out_size % size * stride;
    stride *= size;
    index /= out_size;
  }
  return source;
}

}  // namespace

void Gemm(DType dtype, const Product& p, const void* a, const void* b, void* out) {
  Require(std::max({p.m, p.n, p.k, p.a_stride, p.b_stride, p.out_stride}) <= kLongest,
          "a side of a matrix cannot exceed ", kLongest);
  VisitNumeric(dtype, [&]<typename T>(T) {
    const T *x = static_cast<const T*>(a), *y = static_cast<const T*>(b);
    const auto call = [&](auto gemm, auto gemv) {
      if (p.m == 1) {  // gemm would spend most of its time on packing `b`.
        if (!p.accumulate) std::fill_n(static_cast<T*>(out), p.n, 0);
        return gemv(CblasRowMajor, p.transpose_b ? CblasNoTrans : CblasTrans,
                    p.transpose_b ? p.n : p.k, p.transpose_b ? p.k : p.n, 1, y, p.b_stride, x,
                    p.transpose_a ? p.a_stride : 1, 1, static_cast<T*>(out), 1);
      }
      gemm(CblasRowMajor, p.transpose_a ? CblasTrans : CblasNoTrans,
           p.transpose_b ? CblasTrans : CblasNoTrans, p.m, p.n, p.k, 1, x, p.a_stride, y,
           p.b_stride, p.accumulate, static_cast<T*>(out), p.out_stride);
    };
    if constexpr (std::is_same_v<T, float>) {
      call(cblas_sgemm, cblas_sgemv);
    } else if constexpr (std::is_same_v<T, double>) {
      call(cblas_dgemm, cblas_dgemv);
    } else {
      MultiplyIntegers(p, x, y, static_cast<T*>(out));
    }
  });
}

void MultiplyMatrices(const Tensor& a, const Tensor& b, bool transpose_a, bool transpose_b,
                      const Tensor& out) {
  if (out.size() == 0) return;
  const Shape& shape = out.shape();
  Product p{.m = shape[shape.rank() - 2],
            .n = shape[shape.rank() - 1],
            .k = a.shape()[a.shape().rank() - 1 - transpose_a],
            .transpose_a = transpose_a,
            .transpose_b = transpose_b};
  if (p.k == 0) {
    std::memset(out.data(), 0, out.byte_size());
    return;
  }
  int64_t batch = out.size() / (p.m * p.n);
  if (b.size() == p.k * p.n && !transpose_a && batch * p.m <= kLongest) {
    // A batch against one matrix is a single, taller product.
    p.m *= batch;
    batch = 1;
  }
  const double worthwhile = static_cast<double>(p.m) * p.n * p.k / kWorkPerTile;
  const Grid grid =
      worthwhile < 2
          ? Grid()
          : ChooseGrid(p, std::min<double>(worthwhile, (ThreadBudget() - 1) / batch + 1));
  const int64_t tiles = grid.rows * grid.cols, size = SizeOf(out.dtype());
  ParallelFor(batch * tiles, 1 / worthwhile, [&](int64_t begin, int64_t end) {
    for (int64_t task = begin; task < end; ++task) {
      const int64_t matrix = task / tiles, i = task % tiles / grid.cols, j = task % grid.cols;
      const int64_t top = Cut(p.m, i, grid.rows), left = Cut(p.n, j, grid.cols);
      Product tile = p;
      tile.m = Cut(p.m, i + 1, grid.rows) - top;
      tile.n = Cut(p.n, j + 1, grid.cols) - left;
      if (tile.m == 0 || tile.n == 0) continue;
      const int64_t x = SourceMatrix(a.shape(), shape, matrix) * p.m * p.k + OffsetInA(p, top, 0);
      const int64_t y = SourceMatrix(b.shape(), shape, matrix) * p.k * p.n + OffsetInB(p, 0, left);
      Gemm(out.dtype(), tile, a.data() + x * size, b.data() + y * size,
           out.data() + ((matrix * p.m + top) * p.n + left) * size);
    }
  });
}

}  // namespace tf

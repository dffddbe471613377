// BLAS runs single-threaded on tiles of the output, which the pool shares out.

#include "tensorflow/core/kernels/gemm.h"

#include <algorithm>
#include <cstring>
#include <limits>
#include <type_traits>

#include "tensorflow/core/kernels/blas.h"
#include "tensorflow/core/platform/error.h"
#include "tensorflow/core/platform/threads.h"

namespace tf {
namespace {

// The fewest multiplications that are worth handing to another thread.
constexpr double kWorkPerTile = 1 << 20;
constexpr int64_t kLongest = std::numeric_limits<int32_t>::max();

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
    if constexpr (std::is_floating_point_v<T>) {
      BlasProduct(p, x, y, static_cast<T*>(out));
    } else {
      PlainProduct<std::make_unsigned_t<T>>(p, x, y, static_cast<T*>(out));  // It wraps.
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
      const int64_t x = SourceMatrix(a.shape(), shape, matrix) * p.m * p.k + p.OffsetInA(top, 0);
      const int64_t y = SourceMatrix(b.shape(), shape, matrix) * p.k * p.n + p.OffsetInB(0, left);
      Gemm(out.dtype(), tile, a.data() + x * size, b.data() + y * size,
           out.data() + ((matrix * p.m + top) * p.n + left) * size);
    }
  });
}

}  // namespace tf

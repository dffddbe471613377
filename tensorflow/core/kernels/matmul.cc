// Matrix products. BLAS runs single-threaded on tiles of the output, which the pool shares out.

#include <cblas.h>

#include <algorithm>
#include <cstring>
#include <limits>
#include <type_traits>

#include "tensorflow/core/framework/kernel.h"
#include "tensorflow/core/kernels/walk.h"
#include "tensorflow/core/platform/threads.h"

namespace tf {
namespace {

// The fewest multiplications that are worth handing to another thread.
constexpr double kWorkPerTile = 1 << 20;

// A product of [m, k] and [k, n], once the inputs are transposed.
struct Product {
  int64_t m, n, k;
  bool transpose_a, transpose_b;

  int64_t a_stride() const { return transpose_a ? m : k; }
  int64_t b_stride() const { return transpose_b ? k : n; }
  int64_t a_offset(int64_t row, int64_t i) const { return transpose_a ? i * m + row : row * k + i; }
  int64_t b_offset(int64_t i, int64_t col) const { return transpose_b ? col * k + i : i * n + col; }
};

// Computes `rows` by `cols` of the output. The pointers are at the tile's first row and column.
template <typename T>
void MultiplyTile(const Product& p, int64_t rows, int64_t cols, const T* a, const T* b, T* out) {
  if constexpr (std::is_integral_v<T>) {
    using Wrapping = std::make_unsigned_t<T>;
    for (int64_t row = 0; row < rows; ++row, out += p.n) {
      std::fill_n(out, cols, 0);
      for (int64_t i = 0; i < p.k; ++i) {
        const Wrapping factor = a[p.a_offset(row, i)];
        for (int64_t col = 0; col < cols; ++col) out[col] += factor * b[p.b_offset(i, col)];
      }
    }
  } else {
    const auto gemm = [] {
      if constexpr (std::is_same_v<T, float>) {
        return cblas_sgemm;
      } else {
        return cblas_dgemm;
      }
    }();
    gemm(CblasRowMajor, p.transpose_a ? CblasTrans : CblasNoTrans,
         p.transpose_b ? CblasTrans : CblasNoTrans, rows, cols, p.k, 1, a, p.a_stride(), b,
         p.b_stride(), 0, out, p.n);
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

void Multiply(KernelContext& c, bool transpose_a, bool transpose_b) {
  const Tensor &a = c.input(0), &b = c.input(1), &out = c.Allocate(0);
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
  constexpr int64_t kLongest = std::numeric_limits<blasint>::max();
  Require(std::max({p.m, p.n, p.k}) <= kLongest, "a side of a matrix cannot exceed ", kLongest);
  int64_t batch = out.size() / (p.m * p.n);
  if (b.shape().rank() == 2 && !transpose_a && batch * p.m <= kLongest) {
    // A batch against one matrix is a single, taller product.
    p.m *= batch;
    batch = 1;
  }
  const double worthwhile = static_cast<double>(p.m) * p.n * p.k / kWorkPerTile;
  const Grid grid =
      worthwhile < 2
          ? Grid()
          : ChooseGrid(p, std::min<double>(worthwhile, (ThreadBudget() - 1) / batch + 1));
  const int64_t tiles = grid.rows * grid.cols;
  VisitNumeric(out.dtype(), [&]<typename T>(T) {
    ParallelFor(batch * tiles, 1 / worthwhile, [&](int64_t begin, int64_t end) {
      for (int64_t task = begin; task < end; ++task) {
        const int64_t matrix = task / tiles, i = task % tiles / grid.cols, j = task % grid.cols;
        const int64_t top = Cut(p.m, i, grid.rows), rows = Cut(p.m, i + 1, grid.rows) - top;
        const int64_t left = Cut(p.n, j, grid.cols), cols = Cut(p.n, j + 1, grid.cols) - left;
        if (rows == 0 || cols == 0) continue;
        const T* x = a.data<T>() + SourceMatrix(a.shape(), shape, matrix) * p.m * p.k;
        const T* y = b.data<T>() + SourceMatrix(b.shape(), shape, matrix) * p.k * p.n;
        MultiplyTile(p, rows, cols, x + p.a_offset(top, 0), y + p.b_offset(0, left),
                     out.data<T>() + (matrix * p.m + top) * p.n + left);
      }
    });
  });
}

TF_REGISTER_KERNEL(MatMul, kCpu, [](KernelContext& c) {
  Multiply(c, c.attr("transpose_a").AsBool(), c.attr("transpose_b").AsBool());
});

TF_REGISTER_KERNEL(BatchMatMulV2, kCpu, [](KernelContext& c) {
  Multiply(c, c.attr("adj_x").AsBool(), c.attr("adj_y").AsBool());
});

}  // namespace
}  // namespace tf

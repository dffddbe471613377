// Decompositions and solvers. Threads share out the batch, and each matrix is worked on in float64.

#include <algorithm>
#include <cmath>
#include <limits>
#include <type_traits>

#include "tensorflow/core/framework/convert.h"
#include "tensorflow/core/framework/kernel.h"
#include "tensorflow/core/kernels/lapack.h"
#include "tensorflow/core/kernels/walk.h"
#include "tensorflow/core/platform/threads.h"

namespace tf {
namespace {

// The size of an axis, counted from the end.
int64_t Last(const Tensor& x, int back) { return x.shape()[x.shape().rank() - back]; }

Matrix Read(const Tensor& x, int64_t index) {
  Matrix transposed(Last(x, 1), Last(x, 2));
  const int64_t count = transposed.values.size();
  ConvertElements(x.dtype(), x.data() + index * count * SizeOf(x.dtype()), DType::kFloat64,
                  transposed.data(), count);
  return transposed.Transposed();
}

void Write(const Matrix& matrix, const Tensor& out, int64_t index) {
  const int64_t count = matrix.values.size();
  ConvertElements(DType::kFloat64, matrix.Transposed().data(), out.dtype(),
                  out.data() + index * count * SizeOf(out.dtype()), count);
}

// Visits the index of each matrix of `x`, unless they are empty.
void ForEachMatrix(const Tensor& x, FunctionRef<void(int64_t)> visit) {
  if (x.size() == 0) return;
  const int64_t elements = Last(x, 1) * Last(x, 2);
  ParallelFor(x.size() / elements, kGrain / 16 / elements, [&](int64_t begin, int64_t end) {
    for (int64_t i = begin; i < end; ++i) visit(i);
  });
}

// The orthonormal factor of empty matrices.
void WriteIdentities(const Tensor& out) {
  ForEachMatrix(out, [&](int64_t i) { Write(Matrix(Last(out, 2), Last(out, 1), 1), out, i); });
}

Matrix Solve(Matrix a, bool transpose, Matrix b) {
  if (!a.IsFinite()) a.FillWithNaN();  // An infinite pivot would give plausible zeros.
  const std::vector<int> exchanges = FactorLu(a);
  for (int i = 0; i < a.rows; ++i) Require(a(i, i) != 0, "Input matrix is not invertible.");
  SolveLu(a, exchanges, transpose, b);
  return b;
}

void MatrixSolve(KernelContext& c) {
  const Tensor& out = c.Allocate(0);
  ForEachMatrix(out, [&](int64_t i) {
    Write(Solve(Read(c.input(0), i), c.attr("adjoint").AsBool(), Read(c.input(1), i)), out, i);
  });
}

void MatrixInverse(KernelContext& c) {
  const Tensor& out = c.Allocate(0);
  const int64_t n = Last(out, 1);
  ForEachMatrix(out, [&](int64_t i) {
    Write(Solve(Read(c.input(0), i), c.attr("adjoint").AsBool(), Matrix(n, n, 1)), out, i);
  });
}

void MatrixTriangularSolve(KernelContext& c) {
  const Tensor& out = c.Allocate(0);
  if (out.size() == 0) return;
  Ints dims = out.shape().dims();
  dims.back() = Last(out, 2);
  const Tensor matrices = BroadcastTo(c.input(0), Shape(dims));
  const Tensor sides = BroadcastTo(c.input(1), out.shape());
  ForEachMatrix(out, [&](int64_t i) {
    Matrix a = Read(matrices, i), b = Read(sides, i);
    SolveTriangular(a, c.attr("lower").AsBool(), c.attr("adjoint").AsBool(), b);
    Write(b, out, i);
  });
}

void MatrixSolveLs(KernelContext& c) {
  const bool fast = c.attr("fast").AsBool();
  const double penalty = c.input(2).ToDouble();
  Require(penalty >= 0, "l2_regularizer must be >= 0");
  const Tensor& out = c.Allocate(0);
  if (c.input(0).size() == 0)
    return c.set_output(0, BroadcastTo(Tensor::Scalar(out.dtype(), 0), out.shape()));
  ForEachMatrix(out, [&](int64_t i) {
    Matrix a = Read(c.input(0), i);
    const int m = a.rows, n = a.columns;
    if (fast && penalty > 0) {  // Each unknown gets an equation that pulls it toward 0.
      a = a.Resized(m + n, n);
      for (int j = 0; j < n; ++j) a(m + j, j) = std::sqrt(penalty);
    }
    const double epsilon = !fast && out.dtype() == DType::kFloat32
                               ? std::numeric_limits<float>::epsilon()
                               : std::numeric_limits<double>::epsilon();
    int rank;
    const Matrix b = Read(c.input(1), i);
    Write(LeastSquares(a, b, epsilon * std::min(m, n), rank), out, i);
    if (!fast || rank >= std::min(m, n)) return;
    // LAPACK reports no rank if the right-hand side is 0, so ask again with another.
    LeastSquares(a, Matrix(m, 1, 1), epsilon * std::min(m, n), rank);
    Require(rank >= std::min(m, n),
            "the matrix is rank deficient: pass fast=False, or an l2_regularizer above 0");
  });
}

void Cholesky(KernelContext& c) {
  const Tensor& out = c.Allocate(0);
  ForEachMatrix(out, [&](int64_t i) {
    Matrix a = Read(c.input(0), i);
    if (!FactorCholesky(a)) a.FillWithNaN();
    a.KeepTriangle(/*lower=*/true);
    Write(a, out, i);
  });
}

// With two outputs, these are the sign and the logarithm.
void Determinant(KernelContext& c) {
  const bool in_logarithms = c.num_outputs() == 2;
  const Shape& shape = c.output_spec(0).shape;
  const Tensor first(DType::kFloat64, shape), second(DType::kFloat64, shape);
  std::fill_n(first.data<double>(), first.size(), 1);
  std::fill_n(second.data<double>(), second.size(), 0);
  ForEachMatrix(c.input(0), [&](int64_t i) {
    Matrix a = Read(c.input(0), i);
    const std::vector<int> exchanges = FactorLu(a);
    double fraction = 1, exponent = 0;  // Apart, so that no partial product overflows.
    for (int j = 0, more = 0; j < a.rows; ++j, exponent += more) {
      fraction = std::frexp(fraction * (exchanges[j] == j + 1 ? a(j, j) : -a(j, j)), &more);
    }
    const double sign = std::isnan(fraction) ? fraction : (fraction > 0) - (fraction < 0);
    first.data<double>()[i] =
        in_logarithms ? sign : std::ldexp(fraction, std::clamp(exponent, -1e4, 1e4));
    second.data<double>()[i] = std::log(std::fabs(fraction)) + exponent * std::log(2.0);
  });
  c.set_output(0, Convert(first, c.input_type(0)));
  if (in_logarithms) c.set_output(1, Convert(second, c.input_type(0)));
}

void Qr(KernelContext& c) {
  const Tensor &q = c.Allocate(0), &r = c.Allocate(1);
  if (c.input(0).size() == 0) return WriteIdentities(q);
  ForEachMatrix(c.input(0), [&](int64_t i) {
    Matrix a = Read(c.input(0), i);
    Write(FactorQr(a, Last(q, 1)), q, i);
    Write(a, r, i);
  });
}

void Svd(KernelContext& c) {
  const Tensor &x = c.input(0), &s = c.Allocate(0), &u = c.Allocate(1), &v = c.Allocate(2);
  if (!c.attr("compute_uv").AsBool()) {
    return ForEachMatrix(x,
                         [&](int64_t i) { Write(FactorSvd(Read(x, i), nullptr, nullptr), s, i); });
  }
  if (x.size() == 0) {
    WriteIdentities(u);
    return WriteIdentities(v);
  }
  ForEachMatrix(x, [&](int64_t i) {
    Matrix left(Last(u, 2), Last(u, 1)), right(Last(v, 2), Last(v, 1));
    Write(FactorSvd(Read(x, i), &left, &right), s, i);
    Write(left, u, i);
    Write(right, v, i);
  });
}

void SelfAdjointEig(KernelContext& c) {
  const Tensor &values = c.Allocate(0), &vectors = c.Allocate(1);
  const bool with_vectors = c.attr("compute_v").AsBool();
  ForEachMatrix(c.input(0), [&](int64_t i) {
    Matrix a = Read(c.input(0), i);
    Write(FactorEigen(a, with_vectors), values, i);
    if (with_vectors) Write(a, vectors, i);
  });
}

void Cross(KernelContext& c) {
  const Tensor& out = c.Allocate(0);
  VisitNumeric(out.dtype(), [&]<typename T>(T) {
    // Integers go through the unsigned type, in which overflow wraps.
    using U = std::conditional_t<std::is_integral_v<T>, std::make_unsigned<T>,
                                 std::type_identity<T>>::type;
    const U *a = c.input(0).data<U>(), *b = c.input(1).data<U>();
    for (int64_t i = 0, count = out.size(); i < count; ++i) {
      const int64_t j = i - i % 3 + (i + 1) % 3, k = i - i % 3 + (i + 2) % 3;
      out.data<U>()[i] = a[j] * b[k] - a[k] * b[j];
    }
  });
}

TF_REGISTER_KERNEL(MatrixSolve, kCpu, MatrixSolve);
TF_REGISTER_KERNEL(MatrixInverse, kCpu, MatrixInverse);
TF_REGISTER_KERNEL(MatrixTriangularSolve, kCpu, MatrixTriangularSolve);
TF_REGISTER_KERNEL(MatrixSolveLs, kCpu, MatrixSolveLs);
TF_REGISTER_KERNEL(Cholesky, kCpu, Cholesky);
TF_REGISTER_KERNEL(MatrixDeterminant, kCpu, Determinant);
TF_REGISTER_KERNEL(LogMatrixDeterminant, kCpu, Determinant);
TF_REGISTER_KERNEL(Qr, kCpu, Qr);
TF_REGISTER_KERNEL(Svd, kCpu, Svd);
TF_REGISTER_KERNEL(SelfAdjointEigV2, kCpu, SelfAdjointEig);
TF_REGISTER_KERNEL(Cross, kCpu, Cross);

}  // namespace
}  // namespace tf

#include "tensorflow/core/kernels/lapack.h"

#include <cblas.h>

#include <algorithm>
#include <cmath>
#include <limits>

#include "tensorflow/core/platform/error.h"

// Fortran takes every argument by address, and then the length of each text.
extern "C" {
using In = const int&;
void dgetrf_(In m, In n, double* a, In lda, int* pivots, int& info);
void dgetrs_(const char* trans, In n, In nrhs, double* a, In lda, const int* pivots, double* b,
             In ldb, int& info, size_t);
void dpotrf_(const char* uplo, In n, double* a, In lda, int& info, size_t);
void dgeqrf_(In m, In n, double* a, In lda, double* tau, double* work, In lwork, int& info);
void dorgqr_(In m, In n, In k, double* a, In lda, double* tau, double* work, In lwork, int& info);
void dgesdd_(const char* job, In m, In n, double* a, In lda, double* s, double* u, In ldu,
             double* vt, In ldvt, double* work, In lwork, int* iwork, int& info, size_t);
void dsyevd_(const char* job, const char* uplo, In n, double* a, In lda, double* w, double* work,
             In lwork, int* iwork, In liwork, int& info, size_t, size_t);
void dgelsy_(In m, In n, In nrhs, double* a, In lda, double* b, In ldb, int* pivots,
             const double& rcond, int& rank, double* work, In lwork, int& info);
}

namespace tf {
namespace {

// The largest workspace is about four times a matrix, and its size must fit an int.
constexpr int64_t kMaxElements = 1 << 28;

// Calls `routine(work, size, info)` to ask for the size of its workspace, and then in earnest.
template <typename F>
void WithWorkspace(const char* name, const F& routine) {
  double size = 0;
  int info = 0;
  routine(&size, -1, info);
  std::vector<double> work(std::max(size, 1.0));
  if (info == 0) routine(work.data(), static_cast<int>(work.size()), info);
  if (info < 0) Fail(Code::kInternal, name, " refused its argument ", -info);
  Require(info == 0, name, " did not converge on this matrix");
}

}  // namespace

Matrix::Matrix(int64_t height, int64_t width, double diagonal) : rows(height), columns(width) {
  if (std::max(height, width) > kMaxElements || height * width > kMaxElements) {
    Fail(Code::kUnimplemented, "a matrix of ", height, " x ", width, " is too large: the limit is ",
         kMaxElements, " elements");
  }
  values.resize(height * width);
  for (int i = 0; i < std::min(rows, columns); ++i) (*this)(i, i) = diagonal;
}

Matrix Matrix::Transposed() const {
  Matrix out(columns, rows);
  for (int top = 0; top < rows; top += 8) {  // A cache line of rows at a time.
    for (int j = 0; j < columns; ++j) {
      for (int i = top; i < std::min(top + 8, rows); ++i) out(j, i) = (*this)(i, j);
    }
  }
  return out;
}

Matrix Matrix::Resized(int64_t height, int64_t width) const {
  Matrix out(height, width);
  for (int j = 0; j < std::min(columns, out.columns); ++j) {
    for (int i = 0; i < std::min(rows, out.rows); ++i) out(i, j) = (*this)(i, j);
  }
  return out;
}

void Matrix::KeepTriangle(bool lower) {
  for (int j = 0; j < columns; ++j) {
    for (int i = lower ? 0 : j + 1; i < (lower ? std::min(j, rows) : rows); ++i) (*this)(i, j) = 0;
  }
}

bool Matrix::IsFinite() const {
  return std::ranges::all_of(values, [](double x) { return std::isfinite(x); });
}

void Matrix::FillWithNaN() { std::ranges::fill(values, std::numeric_limits<double>::quiet_NaN()); }

std::vector<int> FactorLu(Matrix& a) {
  std::vector<int> exchanges(a.rows);
  if (std::ranges::any_of(a.values, [](double x) { return std::isnan(x); })) {
    // The search for a pivot would pass over a NaN on some CPUs, and not on others.
    a.FillWithNaN();
    for (int i = 0; i < a.rows; ++i) exchanges[i] = i + 1;
    return exchanges;
  }
  int info;  // The caller looks for zeros on the diagonal itself.
  dgetrf_(a.rows, a.rows, a.data(), a.rows, exchanges.data(), info);
  return exchanges;
}

void SolveLu(Matrix& factors, const std::vector<int>& exchanges, bool transpose, Matrix& b) {
  int info;
  dgetrs_(transpose ? "T" : "N", b.rows, b.columns, factors.data(), b.rows, exchanges.data(),
          b.data(), b.rows, info, 1);
}

void SolveTriangular(Matrix& a, bool lower, bool transpose, Matrix& b) {
  cblas_dtrsm(CblasColMajor, CblasLeft, lower ? CblasLower : CblasUpper,
              transpose ? CblasTrans : CblasNoTrans, CblasNonUnit, b.rows, b.columns, 1, a.data(),
              a.rows, b.data(), b.rows);
}

bool FactorCholesky(Matrix& a) {
  int info;
  dpotrf_("L", a.rows, a.data(), a.rows, info, 1);
  return info == 0;
}

Matrix FactorQr(Matrix& a, int inner) {
  const int m = a.rows, k = std::min(m, a.columns);
  std::vector<double> tau(k);
  const bool is_finite = a.IsFinite();
  for (double& x : a.values) x += 0.0;  // A pivot of -0.0 would flip the signs of a column and row.
  WithWorkspace("dgeqrf", [&](double* work, int size, int& info) {
    dgeqrf_(m, a.columns, a.data(), m, tau.data(), work, size, info);
  });
  Matrix q = a.Resized(m, inner);
  WithWorkspace("dorgqr", [&](double* work, int size, int& info) {
    dorgqr_(m, inner, k, q.data(), m, tau.data(), work, size, info);
  });
  a = a.Resized(inner, a.columns);
  if (!is_finite) {
    q.FillWithNaN();
    a.FillWithNaN();
  }
  a.KeepTriangle(/*lower=*/false);
  return q;
}

Matrix FactorSvd(Matrix a, Matrix* u, Matrix* v) {
  Matrix s(std::min(a.rows, a.columns), 1);
  if (!a.IsFinite()) {
    for (Matrix* result : {&s, u, v}) {
      if (result != nullptr) result->FillWithNaN();
    }
    return s;
  }
  const char* job = u == nullptr ? "N" : u->columns == v->columns ? "S" : "A";
  Matrix vt = v != nullptr ? Matrix(v->columns, v->rows) : Matrix(1, 1);
  std::vector<int> integers(8 * s.rows);
  WithWorkspace("dgesdd", [&](double* work, int size, int& info) {
    dgesdd_(job, a.rows, a.columns, a.data(), a.rows, s.data(), (u ? *u : vt).data(), a.rows,
            vt.data(), vt.rows, work, size, integers.data(), info, 1);
  });
  if (v != nullptr) *v = vt.Transposed();
  return s;
}

Matrix FactorEigen(Matrix& a, bool with_vectors) {
  Matrix values(a.rows, 1);
  a.KeepTriangle(/*lower=*/true);
  if (!a.IsFinite()) {
    a.FillWithNaN();
    values.FillWithNaN();
    return values;
  }
  std::vector<int> integers(3 + 5 * a.rows);
  WithWorkspace("dsyevd", [&](double* work, int size, int& info) {
    dsyevd_(with_vectors ? "V" : "N", "L", a.rows, a.data(), a.rows, values.data(), work, size,
            integers.data(), integers.size(), info, 1, 1);
  });
  return values;
}

Matrix LeastSquares(Matrix a, const Matrix& b, double cutoff, int& rank) {
  Matrix x = b.Resized(std::max(a.rows, a.columns), b.columns);
  if (a.IsFinite() && b.IsFinite()) {
    std::vector<int> pivots(a.columns);
    WithWorkspace("dgelsy", [&](double* work, int size, int& info) {
      dgelsy_(a.rows, a.columns, x.columns, a.data(), a.rows, x.data(), x.rows, pivots.data(),
              cutoff, rank, work, size, info);
    });
  } else {
    x.FillWithNaN();
    rank = std::min(a.rows, a.columns);
  }
  return x.Resized(a.columns, b.columns);
}

}  // namespace tf

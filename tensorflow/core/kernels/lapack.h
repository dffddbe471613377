// The LAPACK routines that the kernels use, in double precision, behind a matrix type.

#ifndef TENSORFLOW_CORE_KERNELS_LAPACK_H_
#define TENSORFLOW_CORE_KERNELS_LAPACK_H_

#include <cstdint>
#include <vector>

namespace tf {

// Column-major, as LAPACK wants it.
struct Matrix {
  // Zeros, with `diagonal` on the diagonal. Fails if LAPACK's 32-bit sizes cannot describe it.
  Matrix(int64_t height, int64_t width, double diagonal = 0);

  double& operator()(int row, int column) { return values[row + size_t{1} * column * rows]; }
  double operator()(int row, int column) const { return values[row + size_t{1} * column * rows]; }
  double* data() { return values.data(); }

  Matrix Transposed() const;
  // The top left corner, padded with zeros where it is larger.
  Matrix Resized(int64_t height, int64_t width) const;
  // Sets everything above the diagonal, or below it, to 0.
  void KeepTriangle(bool lower);
  bool IsFinite() const;
  void FillWithNaN();

  int rows, columns;
  std::vector<double> values;
};

// No matrix may be empty in what follows.

// Replaces `a` by its LU factors, and returns the row exchanges, counted from 1.
std::vector<int> FactorLu(Matrix& a);

// These replace `b` by the solution.
void SolveLu(Matrix& factors, const std::vector<int>& exchanges, bool transpose, Matrix& b);
void SolveTriangular(Matrix& a, bool lower, bool transpose, Matrix& b);

// Works in the lower triangle. Returns whether `a` was positive definite.
bool FactorCholesky(Matrix& a);

// Replaces `a` by R, and returns Q, which gets `inner` columns.
Matrix FactorQr(Matrix& a, int inner);

// Those below iterate, so they keep numbers that are not finite from LAPACK, and give NaN for them.

// Returns the singular values as a column. `u` and `v` are both null, or have their final shapes.
Matrix FactorSvd(Matrix a, Matrix* u, Matrix* v);

// Returns the eigenvalues of the lower triangle, and may replace `a` by the eigenvectors.
Matrix FactorEigen(Matrix& a, bool with_vectors);

// The smallest x that brings a x nearest to b. Directions that `a` scales by less than `cutoff`
// times the most count as lost, and `rank` is the number of the others.
Matrix LeastSquares(Matrix a, const Matrix& b, double cutoff, int& rank);

}  // namespace tf

#endif  // TENSORFLOW_CORE_KERNELS_LAPACK_H_

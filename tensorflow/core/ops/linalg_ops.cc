// Decompositions and solvers, for each matrix in the last two axes.

#include <algorithm>
#include <utility>

#include "tensorflow/core/ops/shape_fns.h"

namespace tf {
namespace {

struct Matrices {
  Shape batch = Shape::Unknown();
  int64_t rows = kUnknownDim, columns = kUnknownDim;

  int64_t shorter() const { return std::min(rows, columns); }

  Shape With(std::initializer_list<int64_t> last) const {
    if (!batch.has_rank()) return batch;
    Ints dims = batch.dims();
    dims.insert(dims.end(), last);
    return Shape(std::move(dims));
  }
};

Matrices MatricesOf(ShapeContext& c, int i) {
  const Shape& x = c.input(i);
  if (!x.has_rank()) return {};
  Require(x.rank() >= 2, "input ", i, " needs at least 2 axes, but has shape ", x);
  return {Shape(Ints(x.dims().begin(), x.dims().end() - 2)), x[x.rank() - 2], x[x.rank() - 1]};
}

Matrices Squares(ShapeContext& c) {
  Matrices a = MatricesOf(c, 0);
  Require(Shape{a.rows}.CompatibleWith({a.columns}),
          "the matrices must be square, but the input has shape ", c.input(0));
  a.rows = a.columns = std::max(a.rows, a.columns);
  return a;
}

void SquareShape(ShapeContext& c) {
  const Matrices a = Squares(c);
  c.set_output(0, a.With({a.rows, a.rows}));
}

void DeterminantShape(ShapeContext& c) {
  for (int i = 0; i < c.num_outputs(); ++i) c.set_output(i, Squares(c).batch);
}

void SetSolution(ShapeContext& c, Matrices a, Shape (*combine)(const Shape&, const Shape&)) {
  const Matrices b = MatricesOf(c, 1);
  Require(Shape{a.rows}.CompatibleWith({b.rows}),
          "the matrix and the right-hand side need as many rows, but have shapes ", c.input(0),
          " and ", c.input(1));
  a.batch = combine(a.batch, b.batch);
  c.set_output(0, a.With({a.columns, b.columns}));
}

void LeastSquaresShape(ShapeContext& c) {
  c.InputOfRank(2, 0);
  SetSolution(c, MatricesOf(c, 0), Merge);
}

void QrShape(ShapeContext& c) {
  const Matrices a = MatricesOf(c, 0);
  const int64_t inner = c.attr("full_matrices").AsBool() ? a.rows : a.shorter();
  c.set_output(0, a.With({a.rows, inner}));
  c.set_output(1, a.With({inner, a.columns}));
}

void SvdShape(ShapeContext& c) {
  const Matrices a = MatricesOf(c, 0);
  const bool wanted = c.attr("compute_uv").AsBool(), full = c.attr("full_matrices").AsBool();
  c.set_output(0, a.With({a.shorter()}));
  c.set_output(1, wanted ? a.With({a.rows, full ? a.rows : a.shorter()}) : Shape{0});
  c.set_output(2, wanted ? a.With({a.columns, full ? a.columns : a.shorter()}) : Shape{0});
}

void EigenShape(ShapeContext& c) {
  const Matrices a = Squares(c);
  c.set_output(0, a.With({a.rows}));
  c.set_output(1, c.attr("compute_v").AsBool() ? a.With({a.rows, a.rows}) : Shape{0});
}

void CrossShape(ShapeContext& c) {
  const Shape shape = Merge(c.input(0), c.input(1));
  Require(!shape.has_rank() || (shape.rank() > 0 && Shape{3}.CompatibleWith({shape.dims().back()})),
          "the last axis must have size 3, but the shape is ", shape);
  c.set_output(0, shape);
}

TF_REGISTER_OP(
    Cholesky, .inputs = "input: T", .outputs = "output: T", .attrs = "T: float32|float64",
    .shape = SquareShape,
    .doc = "Returns the lower triangular L for which L L' is the input, or NaN if there is none.");

TF_REGISTER_OP(MatrixInverse, .inputs = "input: T", .outputs = "output: T",
               .attrs = "adjoint: bool = false; T: float16|float32|float64", .shape = SquareShape,
               .doc = "Inverts square matrices.");

TF_REGISTER_OP(MatrixDeterminant, .inputs = "input: T", .outputs = "output: T",
               .attrs = "T: float32|float64", .shape = DeterminantShape,
               .doc = "Returns the determinants of square matrices.");

TF_REGISTER_OP(LogMatrixDeterminant, .inputs = "input: T",
               .outputs = "sign: T; log_abs_determinant: T", .attrs = "T: float32|float64",
               .shape = DeterminantShape,
               .doc = "Returns the sign of each determinant, and the logarithm of its size.");

TF_REGISTER_OP(
    MatrixSolve, .inputs = "matrix: T; rhs: T", .outputs = "output: T",
    .attrs = "adjoint: bool = false; T: float32|float64",
    .shape = [](ShapeContext& c) { SetSolution(c, Squares(c), Merge); },
    .doc = "Solves systems of linear equations.");

TF_REGISTER_OP(
    MatrixTriangularSolve, .inputs = "matrix: T; rhs: T", .outputs = "output: T",
    .attrs = "lower: bool = true; adjoint: bool = false; T: float32|float64",
    .shape = [](ShapeContext& c) { SetSolution(c, Squares(c), Broadcast); },
    .doc = "Solves triangular systems, with broadcasting. The other triangle is not read.");

TF_REGISTER_OP(
    MatrixSolveLs, .inputs = "matrix: T; rhs: T; l2_regularizer: float64", .outputs = "output: T",
    .attrs = "T: float32|float64; fast: bool = true", .shape = LeastSquaresShape,
    .doc = "Returns the smallest solutions with the least squared error. Only `fast` regularizes.");

TF_REGISTER_OP(Qr, .inputs = "input: T", .outputs = "q: T; r: T",
               .attrs = "full_matrices: bool = false; T: float16|float32|float64", .shape = QrShape,
               .doc = "Factors matrices into an orthonormal and an upper triangular one.");

TF_REGISTER_OP(
    Svd, .inputs = "input: T", .outputs = "s: T; u: T; v: T",
    .attrs = "compute_uv: bool = true; full_matrices: bool = false; T: float32|float64",
    .shape = SvdShape,
    .doc = "Returns the singular values, from the largest down, and the singular vectors.");

TF_REGISTER_OP(
    SelfAdjointEigV2, .inputs = "input: T", .outputs = "e: T; v: T",
    .attrs = "compute_v: bool = true; T: float32|float64", .shape = EigenShape,
    .doc = "Returns the ascending eigenvalues and the eigenvectors, from the lower triangle.");

TF_REGISTER_OP(Cross, .inputs = "a: T; b: T", .outputs = "product: T", .attrs = "T: numeric",
               .shape = CrossShape,
               .doc = "Returns the cross products of the vectors in the last axis.");

}  // namespace
}  // namespace tf

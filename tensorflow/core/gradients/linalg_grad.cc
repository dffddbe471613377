// Gradients of the decompositions, the solvers and the ops on diagonals. A' is the transpose of A.

#include <string>

#include "tensorflow/core/gradients/helpers.h"

namespace tf {
namespace {

Expr Product(const Expr& a, bool transpose_a, const Expr& b, bool transpose_b) {
  return Emit("BatchMatMulV2", {a, b}, {{"adj_x", transpose_a}, {"adj_y", transpose_b}});
}
Expr AB(const Expr& a, const Expr& b) { return Product(a, false, b, false); }
Expr AtB(const Expr& a, const Expr& b) { return Product(a, true, b, false); }
Expr ABt(const Expr& a, const Expr& b) { return Product(a, false, b, true); }

Expr Transposed(const Expr& a) {
  return Emit("Einsum", {a}, {{"equation", std::string("...ij->...ji")}});
}
Expr Int(const Expr& any, int value) {
  return {any.emitter(), any.emitter().Constant(Tensor::Scalar(DType::kInt32, value))};
}
Expr AsRow(const Expr& v) { return Emit("ExpandDims", {v, Int(v, -2)}); }
Expr AsColumn(const Expr& v) { return Emit("ExpandDims", {v, Int(v, -1)}); }
Expr Band(const Expr& a, int below, int above) {
  return Emit("MatrixBandPart", {a, Int(a, below), Int(a, above)});
}
Expr IdentityLike(const Expr& a) { return Band(Emit("OnesLike", {a}), 0, 0); }

// The identity that has as many rows as `a` has columns, and a column for each of `row`.
Expr FirstColumns(const Expr& a, const Expr& row) {
  return IdentityLike(AsColumn(Emit("Sum", {a, Int(a, -2)})) + row);
}

// 1 / x, but 0 near 0, where its own derivative is 0 too.
Expr SafeInverse(const Expr& x) {
  const Expr is_tiny = Emit("Less", {x * x, x.Scalar(1e-20)});
  return Emit("DivNoNan", {x.Scalar(1), Select(is_tiny, x.Scalar(0), x)});
}

// Qr takes float16, which this op does not.
Expr SolveTriangular(const Expr& a, const Expr& b, bool lower, bool adjoint) {
  if (a.dtype() == DType::kFloat16) {
    const auto wide = [](const Expr& x) { return Emit("Cast", {x}, {{"DstT", DType::kFloat32}}); };
    return CastLike(SolveTriangular(wide(a), wide(b), lower, adjoint), a);
  }
  return Emit("MatrixTriangularSolve", {a, b}, {{"lower", lower}, {"adjoint", adjoint}});
}

void InverseGrad(GradientContext& c) {
  const Expr y = c.output(), g = -AtB(y, ABt(c.grad(), y));
  c.Set(0, c.attr("adjoint").AsBool() ? Transposed(g) : g);
}

// With A = U S V', a function of the singular values has the gradient U `slopes` V'. Unlike the
// inverse of A, that exists for a singular matrix too.
void SetBySingularValues(GradientContext& c, const std::vector<Expr>& suv, const Expr& slopes,
                         const Expr& g) {
  c.Set(0, AsColumn(AsColumn(g)) * ABt(suv[1] * AsRow(slopes), suv[2]));
}

void DeterminantGrad(GradientContext& c) {
  const std::vector<Expr> suv = EmitAll("Svd", std::vector{c.input()}, {});
  const Expr sign = Emit("StopGradient", {Emit("MatrixDeterminant", {ABt(suv[1], suv[2])})});
  SetBySingularValues(c, suv, ProductOfOthers(suv[0], -1), sign * c.grad());
}

// A singular value that is lost in the rounding of the largest is left out.
void LogDeterminantGrad(GradientContext& c) {
  const std::vector<Expr> suv = EmitAll("Svd", std::vector{c.input()}, {});
  const Expr s = suv[0], last = Int(s, -1);
  const Expr epsilon = s.Scalar(s.dtype() == DType::kFloat64 ? 0x1p-52 : 0x1p-23);
  const Expr count = ReduceKeepingDims("Sum", Emit("OnesLike", {s}), last);
  const Expr counts = Emit("Greater", {s, epsilon * count * ReduceKeepingDims("Max", s, last)});
  SetBySingularValues(c, suv, Select(counts, Emit("Reciprocal", {s}), s.Scalar(0)), c.grad(1));
}

// The gradient of a solver by its matrix, from that by its right-hand side.
Expr ByMatrix(GradientContext& c, const Expr& by_side) {
  return -(c.attr("adjoint").AsBool() ? ABt(c.output(), by_side) : ABt(by_side, c.output()));
}

void SolveGrad(GradientContext& c) {
  const Expr by_side =
      Emit("MatrixSolve", {c.input(0), c.grad()}, {{"adjoint", !c.attr("adjoint").AsBool()}});
  if (c.needs(0)) c.Set(0, ByMatrix(c, by_side));
  c.Set(1, by_side);
}

void TriangularSolveGrad(GradientContext& c) {
  const bool lower = c.attr("lower").AsBool();
  const Expr by_side = SolveTriangular(c.input(0), c.grad(), lower, !c.attr("adjoint").AsBool());
  if (c.needs(0)) c.Set(0, Unbroadcast(Band(ByMatrix(c, by_side), -lower, -!lower), c.input(0)));
  if (c.needs(1)) c.Set(1, Unbroadcast(by_side, c.input(1)));
}

// With a penalty p, x is Z A' b, where Z inverts A'A + p. Without one, x is the pseudo-inverse
// times b, whose derivative holds for tall and wide matrices alike, as long as the rank stays.
void LeastSquaresGrad(GradientContext& c) {
  const Expr a = c.input(0), at = Transposed(a), x = c.output(), g = c.grad();
  const auto solve = [&](const Expr& matrix, const Expr& side) {
    return Emit("MatrixSolveLs", {matrix, side, c.input(2)}, {{"fast", c.attr("fast")}});
  };
  const Expr by_side = solve(at, g), residual = c.input(1) - AB(a, x);
  c.Set(1, by_side);
  if (!c.needs(0)) return;
  const Expr penalty = c.attr("fast").AsBool() ? CastLike(c.input(2), a) : a.Scalar(0);
  const Expr is_free = Emit("Equal", {penalty, a.Scalar(0)});
  const Expr unreached = g - AB(at, by_side), once = solve(a, by_side);
  // With a penalty, `unreached` is p Z g.
  const Expr penalized = ABt(residual, Emit("DivNoNan", {unreached, penalty}));
  const Expr free = ABt(residual, once) + ABt(solve(at, x), unreached);
  c.Set(0, Select(is_free, free, penalized) - ABt(by_side, x));
}

void CholeskyGrad(GradientContext& c) {
  const Expr l = c.output(), half = l.Scalar(0.5), inner = AtB(l, c.grad());
  const Expr middle = Band(inner, -1, 0) - half * Band(inner, 0, 0);
  const Expr g = SolveTriangular(l, Transposed(SolveTriangular(l, middle, true, true)), true, true);
  c.Set(0, half * (g + Transposed(g)));
}

// The columns of an orthonormal factor that the input determines, and their gradient. The others
// of a full factor are taken to turn only as far as they must to stay orthogonal to these.
struct Basis {
  Basis(const Expr& factor, const Expr& grad, const Expr& row, bool full) : u(factor), g(grad) {
    if (!full) return;
    const Expr first = FirstColumns(factor, row);
    u = AB(factor, first);
    g = AB(grad, first);
    g = g - AB(factor, AtB(grad, u)) + AB(u, AtB(g, u));
  }

  // The part of the gradient that lies outside the columns' span.
  Expr Outside() const { return g - AB(u, AtB(u, g)); }
  Expr Rotation() const { return AtB(u, g) - AtB(g, u); }

  Expr u, g;
};

// A wide A is [X, Y], with X = Q U and Y = Q V. `first` picks the columns of X.
void QrGrad(GradientContext& c) {
  const Expr a = c.input();
  const bool full = c.attr("full_matrices").AsBool();
  const Expr row = AsRow(Emit("MatrixDiagPartV3", {a, Int(a, 0), a.Scalar(0)}));
  const Basis q(c.output(0), c.grad(0), row, full);
  const auto thin = [&](const Expr& r) {
    return full ? AtB(FirstColumns(c.output(0), row), r) : r;
  };
  const Expr r = thin(c.output(1)), by_r = thin(c.grad(1)), first = IdentityLike(r);
  const Expr u = ABt(r, first), by_u = ABt(by_r, first), by_v = by_r - AB(by_u, first);
  const Expr by_q = q.g + ABt(a, by_v);
  const Expr m = ABt(u, by_u) - AtB(by_q, q.u), lower = Band(m, -1, 0);
  const Expr top = by_q + AB(q.u, lower + Transposed(lower) - Band(m, 0, 0));
  c.Set(0, AtB(SolveTriangular(u, Transposed(top), false, false), first) + AB(q.u, by_v));
}

void SvdGrad(GradientContext& c) {
  if (!c.attr("compute_uv").AsBool()) {
    const std::vector<Expr> suv = EmitAll("Svd", std::vector{c.input()}, {});
    return c.Set(0, ABt(suv[1] * AsRow(c.grad(0)), suv[2]));
  }
  const Expr row = AsRow(c.output(0)), column = AsColumn(c.output(0));
  const bool full = c.attr("full_matrices").AsBool();
  const Basis left(c.output(1), c.grad(1), row, full), right(c.output(2), c.grad(2), row, full);
  const Expr gaps = SafeInverse(row * row - column * column), inverse = SafeInverse(row);
  Expr front = left.u * AsRow(c.grad(0));
  if (c.has_grad(1))
    front = front + AB(left.u, gaps * left.Rotation() * row) + left.Outside() * inverse;
  if (!c.has_grad(2)) return c.Set(0, ABt(front, right.u));
  front = front + AB(left.u, gaps * right.Rotation() * column);
  c.Set(0, ABt(front, right.u) + ABt(left.u * inverse, right.Outside()));
}

// The op reads only the lower triangle, which therefore gets the gradient of both.
void EigenGrad(GradientContext& c) {
  const bool has_vectors = c.attr("compute_v").AsBool();
  const Expr e = c.output(0);
  const Expr v =
      has_vectors ? c.output(1) : EmitAll("SelfAdjointEigV2", std::vector{c.input()}, {})[1];
  Expr front = v * AsRow(c.grad(0));
  if (has_vectors && c.has_grad(1))
    front = front + AB(v, SafeInverse(AsRow(e) - AsColumn(e)) * AtB(v, c.grad(1)));
  const Expr g = ABt(front, v);
  c.Set(0, Band(g + Transposed(g), -1, 0) - Band(g, 0, 0));
}

// These pass on the op's own `k` and `align`.
Expr Diagonals(GradientContext& c, const Expr& matrices, const Expr& k) {
  return Emit("MatrixDiagPartV3", {matrices, k, matrices.Scalar(0)}, {{"align", c.attr("align")}});
}

Expr WithDiagonals(GradientContext& c, const Expr& matrices, const Expr& diagonals, const Expr& k) {
  return Emit("MatrixSetDiagV3", {matrices, diagonals, k}, {{"align", c.attr("align")}});
}

TF_REGISTER_GRADIENT(MatrixInverse, InverseGrad);
TF_REGISTER_GRADIENT(MatrixDeterminant, DeterminantGrad);
TF_REGISTER_GRADIENT(LogMatrixDeterminant, LogDeterminantGrad);
TF_REGISTER_GRADIENT(MatrixSolve, SolveGrad);
TF_REGISTER_GRADIENT(MatrixTriangularSolve, TriangularSolveGrad);
TF_REGISTER_GRADIENT(MatrixSolveLs, LeastSquaresGrad);
TF_REGISTER_GRADIENT(Cholesky, CholeskyGrad);
TF_REGISTER_GRADIENT(Qr, QrGrad);
TF_REGISTER_GRADIENT(Svd, SvdGrad);
TF_REGISTER_GRADIENT(SelfAdjointEigV2, EigenGrad);

TF_REGISTER_GRADIENT(Cross, [](GradientContext& c) {
  if (c.needs(0)) c.Set(0, Emit("Cross", {c.input(1), c.grad()}));
  if (c.needs(1)) c.Set(1, Emit("Cross", {c.grad(), c.input(0)}));
});

TF_REGISTER_GRADIENT(MatrixBandPart, [](GradientContext& c) {
  c.Set(0, Emit("MatrixBandPart", {c.grad(), c.input(1), c.input(2)}));
});

TF_REGISTER_GRADIENT(MatrixDiagV3, [](GradientContext& c) {
  // An empty diagonal may lie outside the matrix.
  const bool is_empty = c.input().shape().num_elements() == 0;
  c.Set(0, is_empty ? Emit("ZerosLike", {c.input()}) : Diagonals(c, c.grad(), c.input(1)));
});

TF_REGISTER_GRADIENT(MatrixDiagPartV3, [](GradientContext& c) {
  c.Set(0, WithDiagonals(c, Emit("ZerosLike", {c.input()}), c.grad(), c.input(1)));
});

TF_REGISTER_GRADIENT(MatrixSetDiagV3, [](GradientContext& c) {
  if (c.needs(0)) c.Set(0, WithDiagonals(c, c.grad(), Emit("ZerosLike", {c.input(1)}), c.input(2)));
  if (c.needs(1)) c.Set(1, Diagonals(c, c.grad(), c.input(2)));
});

}  // namespace
}  // namespace tf

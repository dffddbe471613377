// Gradients of the reductions and scans.

#include "tensorflow/core/gradients/helpers.h"

namespace tf {
namespace {

// Gives `value`, which has the shape of a reduction's output, the reduced axes back with size 1.
Expr WithReducedAxes(GradientContext& c, const Expr& value) {
  if (c.attr("keep_dims").AsBool() || value.shape().rank() == 0) return value;
  const Expr x = c.input(0), axes = c.input(1);
  const Tensor* known = axes.value()->operand().value;
  if (known == nullptr || !x.shape().fully_defined()) {
    return ReshapeLike(value, ReduceKeepingDims("Sum", x, axes));
  }
  Ints dims = x.shape().dims();
  for (const int64_t axis : known->ToInts()) dims[CanonicalAxis(axis, x.shape().rank())] = 1;
  return Emit("Reshape", {value, x.Indices(dims)});
}

Expr SizeAsNumber(const Expr& x) {
  if (x.shape().fully_defined()) return x.Scalar(x.shape().num_elements());
  return CastLike(Emit("Size", {x}, {{"out_type", DType::kInt64}}), x);
}

void SumGrad(GradientContext& c) {
  c.Set(0, BroadcastLike(WithReducedAxes(c, c.grad()), c.input()));
}

void MeanGrad(GradientContext& c) {
  const Expr count = SizeAsNumber(c.input()) / SizeAsNumber(c.output());
  c.Set(0, BroadcastLike(WithReducedAxes(c, c.grad()) / count, c.input()));
}

// Ties share the gradient equally.
void ExtremeGrad(GradientContext& c) {
  const Expr x = c.input();
  const Expr chosen = CastLike(Emit("Equal", {x, WithReducedAxes(c, c.output())}), x);
  c.Set(0, chosen / ReduceKeepingDims("Sum", chosen, c.input(1)) * WithReducedAxes(c, c.grad()));
}

// The reduced axes go first and become one, along which each element gets the product of the rest.
void ProdGrad(GradientContext& c) {
  const Expr x = c.input(), shape = ShapeOf(x, DType::kInt32);
  const Expr zero = shape.Scalar(0), one = shape.Scalar(1), rank = Emit("Size", {shape});
  const Expr axes = Emit("Reshape", {CastLike(c.input(1), shape), x.Indices({-1, 1})});
  const Expr matches =
      Emit("Equal", {Emit("FloorMod", {axes, rank}), Emit("Range", {zero, rank, one})});
  const Expr is_reduced = Emit("Any", {matches, zero});
  const Expr order = EmitAll("TopKV2", std::vector{CastLike(is_reduced, shape), rank}, {})[1];
  const Expr moved = Emit("Transpose", {x, order});
  const Expr factors = Emit("Prod", {Select(is_reduced, shape, one), zero});
  const Expr products = Emit("Prod", {Select(is_reduced, one, shape), zero});
  const Expr others =
      ProductOfOthers(Emit("Reshape", {moved, Emit("Pack", {factors, products})}), 0);
  const Expr back =
      Emit("Transpose", {ReshapeLike(others, moved), Emit("InvertPermutation", {order})});
  c.Set(0, ReshapeLike(back, x) * WithReducedAxes(c, c.grad()));
}

// At a norm of 0 it is 0.
void EuclideanNormGrad(GradientContext& c) {
  c.Set(0, Emit("DivNoNan", {c.input(), WithReducedAxes(c, c.output())}) *
               WithReducedAxes(c, c.grad()));
}

// Scans `value` as the op did its input, or in the other direction.
Expr Scan(GradientContext& c, const char* op, const Expr& value, bool backward) {
  return Emit(
      op, {value, c.input(1)},
      {{"exclusive", c.attr("exclusive")}, {"reverse", c.attr("reverse").AsBool() != backward}});
}

// Each product is divided by the factor in question. A factor of 0 matters only to the products in
// which it is the only one, and those are taken without it.
void CumprodGrad(GradientContext& c) {
  const Expr x = c.input(), zero = x.Scalar(0), is_zero = Emit("Equal", {x, zero});
  const Expr by_nonzero = Emit("DivNoNan", {Scan(c, "Cumsum", c.output() * c.grad(), true), x});
  const Expr zeros = Scan(c, "Cumsum", CastTo(is_zero, DType::kInt32), false);
  const Expr rest = Scan(c, "Cumprod", Select(is_zero, x.Scalar(1), x), false);
  const Expr terms = Select(Emit("Equal", {zeros, zeros.Scalar(1)}), rest * c.grad(), zero);
  c.Set(0, Select(is_zero, Scan(c, "Cumsum", terms, true), by_nonzero));
}

// The sum stays in logarithms, where it cannot overflow, so each sign of the gradient goes apart.
void CumulativeLogsumexpGrad(GradientContext& c) {
  const auto positive_part = [&](const Expr& g) {
    const Expr counts = Emit("Greater", {g, g.Scalar(0)});
    const Expr nothing = g.Scalar(-LargestFloat(g.dtype()));
    const Expr logarithm = Select(counts, Emit("Log", {Select(counts, g, g.Scalar(1))}), nothing);
    return Emit("Exp", {Scan(c, "CumulativeLogsumexp", logarithm - c.output(), true) + c.input()});
  };
  c.Set(0, positive_part(c.grad()) - positive_part(-c.grad()));
}

TF_REGISTER_GRADIENT(Cumsum,
                     [](GradientContext& c) { c.Set(0, Scan(c, "Cumsum", c.grad(), true)); });
TF_REGISTER_GRADIENT(Cumprod, CumprodGrad);
TF_REGISTER_GRADIENT(CumulativeLogsumexp, CumulativeLogsumexpGrad);
TF_REGISTER_GRADIENT(EuclideanNorm, EuclideanNormGrad);
TF_REGISTER_GRADIENT(Sum, SumGrad);
TF_REGISTER_GRADIENT(Mean, MeanGrad);
TF_REGISTER_GRADIENT(Prod, ProdGrad);
TF_REGISTER_GRADIENT(Max, ExtremeGrad);
TF_REGISTER_GRADIENT(Min, ExtremeGrad);

}  // namespace
}  // namespace tf

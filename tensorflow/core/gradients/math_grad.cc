// Gradients of the reductions and scans.

#include "tensorflow/core/gradients/helpers.h"
#include "tensorflow/core/gradients/product_of_others.h"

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

void ProdGrad(GradientContext& c) {
  const auto sum = [&](const Expr& v) { return ReduceKeepingDims("Sum", v, c.input(1)); };
  const auto product = [&](const Expr& v) { return ReduceKeepingDims("Prod", v, c.input(1)); };
  c.Set(0, ProductOfOthers(c.input(), sum, product) * WithReducedAxes(c, c.grad()));
}

void EuclideanNormGrad(GradientContext& c) {
  c.Set(0, c.input() * WithReducedAxes(c, c.grad() / c.output()));
}

// Scans `value` as the op did its input, or in the other direction.
Expr Scan(GradientContext& c, const char* op, const Expr& value, bool backward) {
  return Emit(
      op, {value, c.input(1)},
      {{"exclusive", c.attr("exclusive")}, {"reverse", c.attr("reverse").AsBool() != backward}});
}

// As in TensorFlow, an element that is 0 gets the gradient 0.
void CumprodGrad(GradientContext& c) {
  c.Set(0, Emit("DivNoNan", {Scan(c, "Cumsum", c.output() * c.grad(), true), c.input()}));
}

// The sum stays in logarithms, where it cannot overflow, so each sign of the gradient goes apart.
void CumulativeLogsumexpGrad(GradientContext& c) {
  const auto positive_part = [&](const Expr& g) {
    const Expr counts = Emit("Greater", {g, g.Scalar(0)});
    const Expr logarithm = Emit("Log", {Select(counts, g, g.Scalar(1))}) - c.output();
    const Expr nothing = g.Scalar(g.dtype() == DType::kFloat16 ? -6e4 : -1e30);
    return Emit("Exp", {Scan(c, "CumulativeLogsumexp", Select(counts, logarithm, nothing), true) +
                        c.input()});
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

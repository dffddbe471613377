// Gradients of the element-wise ops, reductions and matrix products.

#include "tensorflow/core/gradients/helpers.h"

namespace tf {
namespace {

// In a formula, `g` is the output's gradient, `x` the input and `y` the output.
#define UNARY_GRADIENT(name, ...)                           \
  TF_REGISTER_GRADIENT(name, [](GradientContext& c) {       \
    const Expr g = c.grad(), x = c.input(), y = c.output(); \
    c.Set(0, __VA_ARGS__);                                  \
  })

UNARY_GRADIENT(Neg, -g);
UNARY_GRADIENT(Abs, Emit("Sign", {x}) * g);
UNARY_GRADIENT(Sign, Emit("ZerosLike", {x}));
UNARY_GRADIENT(Square, (x + x) * g);
UNARY_GRADIENT(Sqrt, g / (y + y));
UNARY_GRADIENT(Rsqrt, y.Scalar(-0.5) * g * y * y * y);
UNARY_GRADIENT(Reciprocal, -g * y * y);
UNARY_GRADIENT(Exp, (g * y));
UNARY_GRADIENT(Log, g / x);
UNARY_GRADIENT(Tanh, (y.Scalar(1) - y * y) * g);
UNARY_GRADIENT(Sigmoid, (y.Scalar(1) - y) * y * g);
UNARY_GRADIENT(Sin, Emit("Cos", {x}) * g);
UNARY_GRADIENT(Cos, -g* Emit("Sin", {x}));
UNARY_GRADIENT(Cast, CastLike(g, x));
TF_REGISTER_GRADIENT(Floor, NoGradient);

// Here the inputs are `x` and `y`, and the output is `z`. Broadcasting is undone afterwards.
#define BINARY_GRADIENT(name, for_x, for_y)                                  \
  TF_REGISTER_GRADIENT(name, [](GradientContext& c) {                        \
    const Expr g = c.grad(), x = c.input(0), y = c.input(1), z = c.output(); \
    if (c.needs(0)) c.Set(0, Unbroadcast(for_x, x));                         \
    if (c.needs(1)) c.Set(1, Unbroadcast(for_y, y));                         \
  })

// `g` where the comparison holds, else 0. A tie gives the whole gradient to x.
Expr Where(const char* comparison, const Expr& x, const Expr& y, const Expr& g) {
  return Select(Emit(comparison, {x, y}), g, g.Scalar(0));
}

Expr Unless(const char* comparison, const Expr& x, const Expr& y, const Expr& g) {
  return Select(Emit(comparison, {x, y}), g.Scalar(0), g);
}

// log(x) where x is positive, and 0 where a power has no real derivative by its exponent.
Expr SafeLog(const Expr& x) {
  return Emit("Log", {Select(Emit("Greater", {x, x.Scalar(0)}), x, x.Scalar(1))});
}

BINARY_GRADIENT(Add, g, g);
BINARY_GRADIENT(AddV2, g, g);
BINARY_GRADIENT(Sub, g, -g);
BINARY_GRADIENT(Mul, (g * y), (g * x));
BINARY_GRADIENT(RealDiv, g / y, (-z / y * g));
BINARY_GRADIENT(FloorMod, g, (-g * Emit("FloorDiv", {x, y})));
BINARY_GRADIENT(Pow, (g * y * Emit("Pow", {x, y - y.Scalar(1)})), (g * z * SafeLog(x)));
BINARY_GRADIENT(Maximum, Where("GreaterEqual", x, y, g), Unless("GreaterEqual", x, y, g));
BINARY_GRADIENT(Minimum, Where("LessEqual", x, y, g), Unless("LessEqual", x, y, g));
TF_REGISTER_GRADIENT(FloorDiv, NoGradient);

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

// The product of the other elements, without dividing by zero. Where exactly one of them is zero,
// that element itself is the factor, which keeps the second derivative right.
void ProdGrad(GradientContext& c) {
  const Expr x = c.input(), axes = c.input(1), zero = x.Scalar(0), one = x.Scalar(1);
  const auto sum_of_others = [&](const Expr& v) { return ReduceKeepingDims("Sum", v, axes) - v; };
  const Expr is_zero = Emit("Equal", {x, zero});
  const Expr nonzero = Select(is_zero, one, x);
  const Expr other_zeros = sum_of_others(CastLike(is_zero, x));
  const Expr lone_zero = Where("Equal", other_zeros, one, sum_of_others(Select(is_zero, x, zero)));
  const Expr factor = Select(Emit("Equal", {other_zeros, zero}), one, lone_zero);
  const Expr others = ReduceKeepingDims("Prod", nonzero, axes) / nonzero * factor;
  c.Set(0, others * WithReducedAxes(c, c.grad()));
}

TF_REGISTER_GRADIENT(Sum, SumGrad);
TF_REGISTER_GRADIENT(Mean, MeanGrad);
TF_REGISTER_GRADIENT(Prod, ProdGrad);
TF_REGISTER_GRADIENT(Max, ExtremeGrad);
TF_REGISTER_GRADIENT(Min, ExtremeGrad);

// `op` multiplies matrices, and its attrs `flag_a` and `flag_b` transpose them first.
void ProductGrad(GradientContext& c, const char* op, const char* flag_a, const char* flag_b) {
  const Expr g = c.grad(), a = c.input(0), b = c.input(1);
  const bool ta = c.attr(flag_a).AsBool(), tb = c.attr(flag_b).AsBool();
  const auto product = [&](const Expr& x, bool tx, const Expr& y, bool ty) {
    return Emit(op, {x, y}, {{flag_a, tx}, {flag_b, ty}});
  };
  if (c.needs(0))
    c.Set(0, Unbroadcast(ta ? product(b, tb, g, true) : product(g, false, b, !tb), a));
  if (c.needs(1))
    c.Set(1, Unbroadcast(tb ? product(g, true, a, ta) : product(a, !ta, g, false), b));
}

TF_REGISTER_GRADIENT(MatMul, [](GradientContext& c) {
  ProductGrad(c, "MatMul", "transpose_a", "transpose_b");
});
TF_REGISTER_GRADIENT(BatchMatMulV2,
                     [](GradientContext& c) { ProductGrad(c, "BatchMatMulV2", "adj_x", "adj_y"); });

}  // namespace
}  // namespace tf

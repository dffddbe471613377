// Gradients of the element-wise ops. The order of the factors matters: it decides where an edge
// value gives 0, an infinity or NaN, and there each formula must agree with TensorFlow.

#include <numbers>

#include "tensorflow/core/gradients/helpers.h"

namespace tf {
namespace {

Expr One(const Expr& x) { return x.Scalar(1); }
Expr Square(const Expr& x) { return Emit("Square", {x}); }
Expr Inverse(const Expr& x) { return Emit("Reciprocal", {x}); }
Expr DivNoNan(const Expr& x, const Expr& y) { return Emit("DivNoNan", {x, y}); }
Expr Xdivy(const Expr& x, const Expr& y) { return Emit("Xdivy", {x, y}); }

Expr ErfSlope(const Expr& x) {
  return Emit("Exp", {-Square(x)}) * x.Scalar(2 * std::numbers::inv_sqrtpi);
}

// A complex gradient is multiplied by the conjugate of the derivative. The formulas have real
// coefficients, so it is enough to give them conjugate arguments.
Expr Conj(const Expr& x) { return IsComplex(x.dtype()) ? Emit("Conj", {x}) : x; }

Expr ZeroWhereZero(const Expr& x, const Expr& value) {
  return Select(Emit("Equal", {x, x.Scalar(0)}), x.Scalar(0), value);
}

// A complex sign turns with its number, and so has a gradient along the unit circle.
Expr SignGrad(GradientContext& c) {
  const Expr g = c.grad(), x = c.input(), y = c.output();
  if (!IsComplex(x.dtype())) return Emit("ZerosLike", {x});
  return ZeroWhereZero(x, (g - Square(y) * Conj(g)) / (x * Conj(y + y)));
}

// The fused ops for these two take only real numbers. Like them, they keep a gradient of 0.
Expr SqrtGrad(const Expr& y, const Expr& g) {
  return IsComplex(y.dtype()) ? ZeroWhereZero(g, g / (y + y)) : Emit("SqrtGrad", {y, g});
}

Expr ReciprocalGrad(const Expr& y, const Expr& g) {
  return IsComplex(y.dtype()) ? ZeroWhereZero(g, -g * Square(y)) : Emit("ReciprocalGrad", {y, g});
}

// In float64, TensorFlow takes the slope from x, so it stays above 0 where y has been rounded to 1.
Expr TanhGrad(const Expr& x, const Expr& y, const Expr& g) {
  if (x.dtype() != DType::kFloat64) return Emit("TanhGrad", {y, g});
  const Expr small = Emit("Exp", {Emit("Abs", {x}) * x.Scalar(-2)});
  return g * (x.Scalar(4) * small / Square(One(x) + small));
}

// In a formula, `g` is the output's gradient, `x` the input and `y` the output.
#define UNARY_GRADIENT(name, ...)                                       \
  TF_REGISTER_GRADIENT(name, [](GradientContext& c) {                   \
    const Expr g = c.grad(), x = Conj(c.input()), y = Conj(c.output()); \
    c.Set(0, __VA_ARGS__);                                              \
  })

UNARY_GRADIENT(Neg, -g);
UNARY_GRADIENT(Abs, Emit("Sign", {x}) * g);
TF_REGISTER_GRADIENT(Sign, [](GradientContext& c) { c.Set(0, SignGrad(c)); });
UNARY_GRADIENT(Square, (x + x) * g);
UNARY_GRADIENT(Sqrt, SqrtGrad(y, g));
UNARY_GRADIENT(Rsqrt, Emit("RsqrtGrad", {y, g}));
UNARY_GRADIENT(Reciprocal, ReciprocalGrad(y, g));
UNARY_GRADIENT(Inv, Emit("ReciprocalGrad", {y, g}));
UNARY_GRADIENT(Tanh, TanhGrad(x, y, g));
UNARY_GRADIENT(Sigmoid, Emit("SigmoidGrad", {y, g}));
UNARY_GRADIENT(Exp, (g * y));
UNARY_GRADIENT(Expm1, Emit("Exp", {x}) * g);
UNARY_GRADIENT(Log, Inverse(x) * g);
UNARY_GRADIENT(Log1p, Inverse(One(x) + x) * g);
UNARY_GRADIENT(Sin, Emit("Cos", {x}) * g);
UNARY_GRADIENT(Cos, Emit("Sin", {x}) * -g);
UNARY_GRADIENT(Tan, (One(y) + Square(y)) * g);
UNARY_GRADIENT(Asin, Emit("Rsqrt", {One(x) - Square(x)}) * g);
UNARY_GRADIENT(Acos, Emit("Rsqrt", {One(x) - Square(x)}) * -g);
UNARY_GRADIENT(Atan, Inverse(One(x) + Square(x)) * g);
UNARY_GRADIENT(Sinh, Emit("Cosh", {x}) * g);
UNARY_GRADIENT(Cosh, Emit("Sinh", {x}) * g);
UNARY_GRADIENT(Asinh, g / Emit("Cosh", {y}));
UNARY_GRADIENT(Acosh, g / Emit("Sinh", {y}));
UNARY_GRADIENT(Atanh, Inverse(One(x) - Square(x)) * g);
UNARY_GRADIENT(Erf, ErfSlope(x) * g);
UNARY_GRADIENT(Erfc, ErfSlope(x) * -g);
UNARY_GRADIENT(Erfinv, g / ErfSlope(y));
UNARY_GRADIENT(Lgamma, Emit("Digamma", {x}) * g);

TF_REGISTER_GRADIENT(Cast, [](GradientContext& c) {
  const RowsGradient* rows = RowsGradient::Of(c.raw_grad());
  if (rows == nullptr) return c.Set(0, CastLike(c.grad(), c.input()));
  c.SetRaw(0, RowsGradient::Make(CastLike(rows->values, c.input()), rows->indices,
                                 rows->dense_shape, rows->spec.shape));
});

// Polygamma takes no 16-bit type.
TF_REGISTER_GRADIENT(Digamma, [](GradientContext& c) {
  const Expr x = Emit("Cast", {c.input()}, {{"DstT", ComputeType(c.input().dtype())}});
  c.Set(0, CastLike(Emit("Polygamma", {One(x), x}), c.input()) * c.grad());
});

// Here the inputs are `x` and `y`, and the output is `z`. Broadcasting is undone afterwards.
#define BINARY_GRADIENT(name, for_x, for_y)                                                    \
  TF_REGISTER_GRADIENT(name, [](GradientContext& c) {                                          \
    const Expr g = c.grad(), x = Conj(c.input(0)), y = Conj(c.input(1)), z = Conj(c.output()); \
    if (c.needs(0)) c.Set(0, Unbroadcast(for_x, x));                                           \
    if (c.needs(1)) c.Set(1, Unbroadcast(for_y, y));                                           \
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

Expr IsNonzero(const Expr& x) { return CastLike(Emit("NotEqual", {x, x.Scalar(0)}), x); }

// Adding a scalar leaves the gradient as it is, even if that consists of rows.
void AddGrad(GradientContext& c) {
  for (const int i : {0, 1}) {
    if (c.input(1 - i).shape().rank() == 0) {
      c.SetRaw(i, c.raw_grad());
    } else if (c.needs(i)) {
      c.Set(i, Unbroadcast(c.grad(), c.input(i)));
    }
  }
}

TF_REGISTER_GRADIENT(Add, AddGrad);
TF_REGISTER_GRADIENT(AddV2, AddGrad);
BINARY_GRADIENT(Mul, (g * y), (g * x));
BINARY_GRADIENT(RealDiv, g / y, (-z / y * g));
BINARY_GRADIENT(Div, g / y, (-z / y * g));
BINARY_GRADIENT(FloorMod, g, (-g * Emit("FloorDiv", {x, y})));
BINARY_GRADIENT(Mod, g, (-g * Emit("TruncateDiv", {x, y})));
BINARY_GRADIENT(TruncateMod, g, (-g * Emit("TruncateDiv", {x, y})));
BINARY_GRADIENT(Pow, (g * y * Emit("Pow", {x, y - One(y)})), (g * z * SafeLog(x)));
BINARY_GRADIENT(Maximum, Where("GreaterEqual", x, y, g), Unless("GreaterEqual", x, y, g));
BINARY_GRADIENT(Minimum, Where("LessEqual", x, y, g), Unless("LessEqual", x, y, g));
BINARY_GRADIENT(DivNoNan, DivNoNan(g, y), DivNoNan(-z, y) * g);
BINARY_GRADIENT(MulNoNan, Emit("MulNoNan", {g, y}), Emit("MulNoNan", {x, g}));
BINARY_GRADIENT(Xdivy, Xdivy(IsNonzero(x), y) * g, Xdivy(-x, Square(y)) * g);
BINARY_GRADIENT(Xlogy, Emit("Log", {y}) * g, Xdivy(x, y) * g);
BINARY_GRADIENT(Xlog1py, Emit("Log1p", {y}) * g, Xdivy(x, y + One(y)) * g);
BINARY_GRADIENT(Atan2, (g / (Square(x) + Square(y)) * y), (g / (Square(x) + Square(y)) * -x));
BINARY_GRADIENT(TanhGrad, (x.Scalar(-2) * g * y * x), Emit("TanhGrad", {x, g}));
BINARY_GRADIENT(SigmoidGrad, (g * y - x.Scalar(2) * (g * y) * x), Emit("SigmoidGrad", {x, g}));
BINARY_GRADIENT(SqrtGrad, (-(g / x) * z), (g / x * x.Scalar(0.5)));
BINARY_GRADIENT(RsqrtGrad, (x.Scalar(-1.5) * g * y * Square(x)), Emit("RsqrtGrad", {x, g}));
BINARY_GRADIENT(ReciprocalGrad, (x.Scalar(-2) * g * y * x), Emit("ReciprocalGrad", {x, g}));

// The gradient of a function of x - y. Negating comes last, when there is least to negate.
void SetDifference(GradientContext& c, const Expr& g) {
  if (c.needs(0)) c.Set(0, Unbroadcast(g, c.input(0)));
  if (c.needs(1)) c.Set(1, -Unbroadcast(g, c.input(1)));
}

TF_REGISTER_GRADIENT(Sub, [](GradientContext& c) { SetDifference(c, c.grad()); });
TF_REGISTER_GRADIENT(SquaredDifference, [](GradientContext& c) {
  SetDifference(c, c.grad() * c.grad().Scalar(2) * (c.input(0) - c.input(1)));
});

// These two have no gradient by their order, which is the first input.
TF_REGISTER_GRADIENT(Polygamma, [](GradientContext& c) {
  const Expr n = c.input(0), x = c.input(1);
  c.Set(1, Unbroadcast(Emit("Polygamma", {n + One(n), x}) * c.grad(), x));
});
TF_REGISTER_GRADIENT(Zeta, [](GradientContext& c) {
  const Expr s = c.input(0), q = c.input(1);
  c.Set(1, Unbroadcast(-s * Emit("Zeta", {s + One(s), q}) * c.grad(), q));
});

TF_REGISTER_GRADIENT(AddN, [](GradientContext& c) {
  for (int i = 0; i < c.num_inputs(); ++i) c.SetRaw(i, c.raw_grad());
});

TF_REGISTER_GRADIENT(ClipByValue, [](GradientContext& c) {
  const Expr g = c.grad(), x = c.input(0), low = c.input(1), high = c.input(2);
  c.Set(0, Unless("Less", x, low, Unless("Greater", x, high, g)));
  if (c.needs(1)) c.Set(1, Unbroadcast(Where("Less", x, low, g), low));
  if (c.needs(2)) c.Set(2, Unbroadcast(Where("Greater", x, high, g), high));
});

TF_REGISTER_GRADIENT(Floor, NoGradient);
TF_REGISTER_GRADIENT(Ceil, NoGradient);
TF_REGISTER_GRADIENT(Round, NoGradient);
TF_REGISTER_GRADIENT(Rint, NoGradient);
TF_REGISTER_GRADIENT(FloorDiv, NoGradient);
TF_REGISTER_GRADIENT(TruncateDiv, NoGradient);

}  // namespace
}  // namespace tf

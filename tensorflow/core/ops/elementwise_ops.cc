// Ops that work element by element.

#include <algorithm>
#include <utility>

#include "tensorflow/core/ops/shape_fns.h"

namespace tf {
namespace {

#define UNARY_OP(name, types, summary)                                            \
  TF_REGISTER_OP(name, .inputs = "x: T", .outputs = "y: T", .attrs = "T: " types, \
                 .shape = SameShape, .doc = "Returns " summary ", element by element.")

UNARY_OP(Neg, "floating|signed|complex", "-x");
UNARY_OP(Abs, "floating|signed", "the absolute value of x");
UNARY_OP(Sign, "floating|signed|complex", "-1, 0 or 1 by the sign of x");
UNARY_OP(Square, "numeric|complex", "x * x");
UNARY_OP(Sqrt, "floating|complex", "the square root of x");
UNARY_OP(Rsqrt, "floating", "1 / sqrt(x)");
UNARY_OP(Reciprocal, "floating|complex", "1 / x");
UNARY_OP(Inv, "floating", "1 / x");
UNARY_OP(Exp, "floating|complex", "e to the power of x");
UNARY_OP(Expm1, "floating", "exp(x) - 1, precisely even near 0");
UNARY_OP(Log, "floating|complex", "the natural logarithm of x");
UNARY_OP(Log1p, "floating", "log(1 + x), precisely even near 0");
UNARY_OP(Sigmoid, "floating", "1 / (1 + exp(-x))");
UNARY_OP(Sin, "floating", "the sine of x");
UNARY_OP(Cos, "floating", "the cosine of x");
UNARY_OP(Tan, "floating", "the tangent of x");
UNARY_OP(Asin, "floating", "the inverse sine of x");
UNARY_OP(Acos, "floating", "the inverse cosine of x");
UNARY_OP(Atan, "floating", "the inverse tangent of x");
UNARY_OP(Sinh, "floating", "the hyperbolic sine of x");
UNARY_OP(Cosh, "floating", "the hyperbolic cosine of x");
UNARY_OP(Tanh, "floating", "the hyperbolic tangent of x");
UNARY_OP(Asinh, "floating", "the inverse hyperbolic sine of x");
UNARY_OP(Acosh, "floating", "the inverse hyperbolic cosine of x");
UNARY_OP(Atanh, "floating", "the inverse hyperbolic tangent of x");
UNARY_OP(Erf, "floating", "the error function of x");
UNARY_OP(Erfc, "floating", "1 - erf(x), precisely even for large x");
UNARY_OP(Erfinv, "float32|float64", "the inverse error function of x");
UNARY_OP(Lgamma, "float16|float32|float64", "the logarithm of the size of gamma(x)");
UNARY_OP(Digamma, "float16|float32|float64", "the derivative of lgamma at x");
UNARY_OP(Floor, "floating", "the largest whole number not above x");
UNARY_OP(Ceil, "floating", "the smallest whole number not below x");
UNARY_OP(Round, "floating|index", "the nearest whole number, the even one in a tie");
UNARY_OP(Rint, "float32|float64", "the nearest whole number, the even one in a tie");
UNARY_OP(Invert, "integer", "x with every bit flipped");

#define PROPERTY_OP(name, types, result, summary)                                       \
  TF_REGISTER_OP(name, .inputs = "x: T", .outputs = "y: " result, .attrs = "T: " types, \
                 .shape = SameShape, .doc = "Returns " summary ", element by element.")

PROPERTY_OP(IsNan, "floating", "bool", "whether x is NaN");
PROPERTY_OP(IsInf, "floating", "bool", "whether x is infinite");
PROPERTY_OP(IsFinite, "floating", "bool", "whether x is neither infinite nor NaN");
PROPERTY_OP(PopulationCount, "integer", "uint8", "the number of bits that are set in x");

bool IsShortIndexVector(ShapeContext& c, int i) {
  const bool is_index = c.input_type(i) == DType::kInt32 || c.input_type(i) == DType::kInt64;
  const int64_t count = c.input(i).num_elements();
  return is_index && c.input(i).rank() <= 1 && count > 0 && count <= kMaxRank;
}

// Arithmetic on sizes passes on what a graph knows of them. `f` returns false if it has no result.
template <bool (*f)(int64_t, int64_t, int64_t*)>
void ArithmeticShape(ShapeContext& c) {
  BroadcastShape(c);
  if (!c.for_graph() || !IsShortIndexVector(c, 0) || !IsShortIndexVector(c, 1)) return;
  const PartialInts x = *c.ints(0), y = *c.ints(1);
  PartialInts results(std::max(x.size(), y.size()));
  for (size_t i = 0; i < results.size(); ++i) {
    const std::optional<int64_t> a = x[i % x.size()], b = y[i % y.size()];
    if (int64_t result; a && b && f(*a, *b, &result)) results[i] = result;
  }
  c.set_ints(0, std::move(results));
}

bool Plus(int64_t x, int64_t y, int64_t* z) { return !__builtin_add_overflow(x, y, z); }
bool Minus(int64_t x, int64_t y, int64_t* z) { return !__builtin_sub_overflow(x, y, z); }
bool Times(int64_t x, int64_t y, int64_t* z) { return !__builtin_mul_overflow(x, y, z); }
bool Over(int64_t x, int64_t y, int64_t* z) {
  if (y > 0) *z = x / y - (x % y < 0);
  return y > 0;
}

#define PAIR_OP(name, operands, result, attributes, shape_fn, summary)                   \
  TF_REGISTER_OP(name, .inputs = operands, .outputs = "z: " result, .attrs = attributes, \
                 .shape = shape_fn,                                                      \
                 .doc = "Returns " summary ", element by element, with broadcasting.")
#define ARITHMETIC_OP(name, types, f, summary) \
  PAIR_OP(name, "x: T; y: T", "T", "T: " types, ArithmeticShape<f>, summary)
#define BINARY_OP(name, types, summary) \
  PAIR_OP(name, "x: T; y: T", "T", "T: " types, BroadcastShape, summary)
#define ORDER_OP(name, summary) \
  PAIR_OP(name, "x: T; y: T", "bool", "T: numeric", BroadcastShape, summary)

ARITHMETIC_OP(Add, "floating|signed|uint8|string|complex", Plus, "x + y");
ARITHMETIC_OP(AddV2, "numeric|complex", Plus, "x + y");
ARITHMETIC_OP(Sub, "numeric|complex", Minus, "x - y");
ARITHMETIC_OP(Mul, "numeric|complex", Times, "x * y");
ARITHMETIC_OP(FloorDiv, "numeric", Over, "x / y rounded down");
BINARY_OP(RealDiv, "floating|complex", "x / y");
BINARY_OP(Div, "numeric", "x / y, which for integers is rounded toward 0");
BINARY_OP(TruncateDiv, "numeric", "x / y rounded toward 0");
BINARY_OP(FloorMod, "numeric", "the remainder of x / y, which has the sign of y");
BINARY_OP(Mod, "float32|float64|index", "the remainder of x / y, which has the sign of x");
BINARY_OP(TruncateMod, "float32|float64|index", "the remainder of x / y, which has the sign of x");
BINARY_OP(Pow, "floating|signed", "x to the power of y");
BINARY_OP(Maximum, "numeric", "the larger of x and y, or NaN if either is");
BINARY_OP(Minimum, "numeric", "the smaller of x and y, or NaN if either is");
BINARY_OP(SquaredDifference, "floating|index", "the square of x - y");
BINARY_OP(DivNoNan, "floating", "x / y, or 0 where y is 0");
BINARY_OP(MulNoNan, "floating", "x * y, or 0 where y is 0");
BINARY_OP(Xdivy, "floating", "x / y, or 0 where x is 0");
BINARY_OP(Xlogy, "floating", "x * log(y), or 0 where x is 0");
BINARY_OP(Xlog1py, "floating", "x * log1p(y), or 0 where x is 0");
BINARY_OP(BitwiseAnd, "integer", "the bits that are set in both x and y");
BINARY_OP(BitwiseOr, "integer", "the bits that are set in x or y");
BINARY_OP(BitwiseXor, "integer", "the bits in which x and y differ");
BINARY_OP(LeftShift, "integer", "x shifted left by y bits");
BINARY_OP(RightShift, "integer", "x shifted right by y bits, with its sign");
PAIR_OP(Atan2, "y: T; x: T", "T", "T: floating", BroadcastShape, "the angle of the point (x, y)");
PAIR_OP(Polygamma, "a: T; x: T", "T", "T: float32|float64", BroadcastShape,
        "derivative number a of digamma at x");
PAIR_OP(Zeta, "x: T; q: T", "T", "T: float32|float64", BroadcastShape, "the Hurwitz zeta function");
ORDER_OP(Less, "x < y");
ORDER_OP(LessEqual, "x <= y");
ORDER_OP(Greater, "x > y");
ORDER_OP(GreaterEqual, "x >= y");
PAIR_OP(LogicalAnd, "x: bool; y: bool", "bool", "", BroadcastShape, "x and y");
PAIR_OP(LogicalOr, "x: bool; y: bool", "bool", "", BroadcastShape, "x or y");

TF_REGISTER_OP(LogicalNot, .inputs = "x: bool", .outputs = "y: bool", .shape = SameShape,
               .doc = "Returns not x, element by element.");

// If incompatible shapes are no error, they give a scalar.
void EqualityShape(ShapeContext& c) {
  if (c.attr("incompatible_shape_error").AsBool()) return BroadcastShape(c);
  const Shape &x = c.input(0), &y = c.input(1);
  bool is_certain = true;
  for (int i = 1; i <= std::min(x.rank(), y.rank()); ++i) {
    const auto [low, high] = std::minmax({x[x.rank() - i], y[y.rank() - i]});
    if (low == 1 || high == 1) continue;
    if (low != kUnknownDim && low != high) return c.set_output(0, Shape());
    is_certain = is_certain && low != kUnknownDim;
  }
  if (is_certain) BroadcastShape(c);
}

#define EQUALITY_OP(name, summary)                                                              \
  PAIR_OP(name, "x: T; y: T", "bool", "T: plain|string; incompatible_shape_error: bool = true", \
          EqualityShape, summary)

EQUALITY_OP(Equal, "x == y");
EQUALITY_OP(NotEqual, "x != y");

void CommonShape(ShapeContext& c) {
  Shape shape = c.input(0);
  for (int i = 1; i < c.num_inputs(); ++i) shape = Merge(shape, c.input(i));
  c.set_output(0, std::move(shape));
}

#define GRADIENT_OP(name)                                                             \
  TF_REGISTER_OP(                                                                     \
      name##Grad, .inputs = "y: T; dy: T", .outputs = "z: T", .attrs = "T: floating", \
      .shape = CommonShape,                                                           \
      .doc = "Returns the gradient of " #name " from its output and that output's gradient.")

GRADIENT_OP(Tanh);
GRADIENT_OP(Sigmoid);
GRADIENT_OP(Sqrt);
GRADIENT_OP(Rsqrt);
GRADIENT_OP(Reciprocal);

TF_REGISTER_OP(AddN, .inputs = "inputs: N * T", .outputs = "sum: T",
               .attrs = "N: int; T: numeric|complex|variant", .shape = CommonShape,
               .doc = "Sums tensors of one shape.");

void ClipShape(ShapeContext& c) {
  for (const int i : {1, 2}) {
    Require(c.input(i).rank() == 0 || c.input(i).CompatibleWith(c.input(0)),
            "a limit must be a scalar or have the shape ", c.input(0), ", not ", c.input(i));
  }
  SameShape(c);
}

TF_REGISTER_OP(ClipByValue, .inputs = "t: T; clip_value_min: T; clip_value_max: T",
               .outputs = "output: T", .attrs = "T: floating|signed|uint8|uint16",
               .shape = ClipShape, .doc = "Moves each element into a range.");

void CastShape(ShapeContext& c) {
  if (c.attr("Truncate").AsBool()) Fail(Code::kUnimplemented, "Truncate=true is not supported");
  SameShape(c);
  if (c.for_graph() && IsShortIndexVector(c, 0)) c.set_ints(0, *c.ints(0));
}

TF_REGISTER_OP(Cast, .inputs = "x: SrcT", .outputs = "y: DstT",
               .attrs = "SrcT: plain; DstT: plain; Truncate: bool = false", .shape = CastShape,
               .doc = "Converts x to another type. Floats become integers by rounding toward 0.");

}  // namespace
}  // namespace tf

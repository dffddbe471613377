// Element-wise ops, reductions and matrix products.

#include <utility>

#include "tensorflow/core/ops/shape_fns.h"

namespace tf {
namespace {

#define UNARY_OP(name, types, summary)                                            \
  TF_REGISTER_OP(name, .inputs = "x: T", .outputs = "y: T", .attrs = "T: " types, \
                 .shape = SameShape, .doc = "Returns " summary ", element by element.")

UNARY_OP(Neg, "numeric", "-x");
UNARY_OP(Abs, "numeric", "the absolute value of x");
UNARY_OP(Sign, "numeric", "-1, 0 or 1 by the sign of x");
UNARY_OP(Square, "numeric", "x * x");
UNARY_OP(Sqrt, "floating", "the square root of x");
UNARY_OP(Rsqrt, "floating", "1 / sqrt(x)");
UNARY_OP(Reciprocal, "floating", "1 / x");
UNARY_OP(Exp, "floating", "e to the power of x");
UNARY_OP(Log, "floating", "the natural logarithm of x");
UNARY_OP(Tanh, "floating", "the hyperbolic tangent of x");
UNARY_OP(Sigmoid, "floating", "1 / (1 + exp(-x))");
UNARY_OP(Sin, "floating", "the sine of x");
UNARY_OP(Cos, "floating", "the cosine of x");
UNARY_OP(Floor, "floating", "the largest whole number not above x");

#define BINARY_OP(name, operand, result, attributes, summary)                            \
  TF_REGISTER_OP(name, .inputs = "x: " operand "; y: " operand, .outputs = "z: " result, \
                 .attrs = attributes, .shape = BroadcastShape,                           \
                 .doc = "Returns " summary ", element by element, with broadcasting.")

BINARY_OP(Add, "T", "T", "T: numeric", "x + y");
BINARY_OP(AddV2, "T", "T", "T: numeric", "x + y");
BINARY_OP(Sub, "T", "T", "T: numeric", "x - y");
BINARY_OP(Mul, "T", "T", "T: numeric", "x * y");
BINARY_OP(RealDiv, "T", "T", "T: floating", "x / y");
BINARY_OP(FloorDiv, "T", "T", "T: numeric", "x / y rounded down");
BINARY_OP(FloorMod, "T", "T", "T: numeric", "the remainder of x / y, which has the sign of y");
BINARY_OP(Pow, "T", "T", "T: numeric", "x to the power of y");
BINARY_OP(Maximum, "T", "T", "T: numeric", "the larger of x and y, or NaN if either is");
BINARY_OP(Minimum, "T", "T", "T: numeric", "the smaller of x and y, or NaN if either is");
BINARY_OP(Equal, "T", "bool", "T: plain", "x == y");
BINARY_OP(NotEqual, "T", "bool", "T: plain", "x != y");
BINARY_OP(Less, "T", "bool", "T: numeric", "x < y");
BINARY_OP(LessEqual, "T", "bool", "T: numeric", "x <= y");
BINARY_OP(Greater, "T", "bool", "T: numeric", "x > y");
BINARY_OP(GreaterEqual, "T", "bool", "T: numeric", "x >= y");
BINARY_OP(LogicalAnd, "bool", "bool", "", "x and y");
BINARY_OP(LogicalOr, "bool", "bool", "", "x or y");

TF_REGISTER_OP(LogicalNot, .inputs = "x: bool", .outputs = "y: bool", .shape = SameShape,
               .doc = "Returns not x, element by element.");

void CastShape(ShapeContext& c) {
  if (c.attr("Truncate").AsBool()) Fail(Code::kUnimplemented, "Truncate=true is not supported");
  SameShape(c);
}

TF_REGISTER_OP(Cast, .inputs = "x: SrcT", .outputs = "y: DstT",
               .attrs = "SrcT: plain; DstT: plain; Truncate: bool = false", .shape = CastShape,
               .doc = "Converts x to another type. Floats become integers by rounding toward 0.");

void ReductionShape(ShapeContext& c) {
  const Shape& x = c.input(0);
  const bool keep_dims = c.attr("keep_dims").AsBool();
  Require(c.input(1).rank() <= 1, "the axes must be a scalar or a vector, not ", c.input(1));
  if (!x.has_rank()) return;
  if (c.value(1) == nullptr) {
    const int64_t count = c.input(1).num_elements();
    if (keep_dims || count >= 0) c.set_output(0, Shape::OfRank(x.rank() - (keep_dims ? 0 : count)));
    return;
  }
  std::vector<bool> reduced(x.rank());
  for (const int64_t given : c.value(1)->ToInts()) {
    const int axis = CanonicalAxis(given, x.rank());
    Require(!reduced[axis], "axis ", axis, " is given twice");
    reduced[axis] = true;
  }
  Ints dims;
  for (int i = 0; i < x.rank(); ++i) {
    if (!reduced[i] || keep_dims) dims.push_back(reduced[i] ? 1 : x[i]);
  }
  c.set_output(0, Shape(std::move(dims)));
}

#define REDUCTION_OP(name, type, type_attr, summary)                                        \
  TF_REGISTER_OP(name, .inputs = "input: " type "; axis: Tidx", .outputs = "output: " type, \
                 .attrs = "keep_dims: bool = false; Tidx: index = int32" type_attr,         \
                 .shape = ReductionShape, .doc = "Returns " summary " along the given axes.")

REDUCTION_OP(Sum, "T", "; T: numeric", "the sum");
REDUCTION_OP(Mean, "T", "; T: numeric", "the mean");
REDUCTION_OP(Prod, "T", "; T: numeric", "the product");
REDUCTION_OP(Max, "T", "; T: numeric", "the largest element");
REDUCTION_OP(Min, "T", "; T: numeric", "the smallest element");
REDUCTION_OP(All, "bool", "", "whether all elements are true");
REDUCTION_OP(Any, "bool", "", "whether any element is true");

void ArgExtremeShape(ShapeContext& c) {
  c.InputOfRank(1, 0);
  const Shape& x = c.input(0);
  if (!x.has_rank()) return;
  if (c.value(1) == nullptr) return c.set_output(0, Shape::OfRank(x.rank() - 1));
  const int axis = CanonicalAxis(c.value(1)->ToInts()[0], x.rank());
  Require(x[axis] != 0, "axis ", axis, " of shape ", x, " is empty");
  Ints dims = x.dims();
  dims.erase(dims.begin() + axis);
  c.set_output(0, Shape(std::move(dims)));
}

#define ARG_EXTREME_OP(name, which)                                                             \
  TF_REGISTER_OP(name, .inputs = "input: T; dimension: Tidx", .outputs = "output: output_type", \
                 .attrs = "T: plain; Tidx: index = int32; output_type: index = int64",          \
                 .shape = ArgExtremeShape,                                                      \
                 .doc = "Returns the first index of the " which " element along an axis.")

ARG_EXTREME_OP(ArgMax, "largest");
ARG_EXTREME_OP(ArgMin, "smallest");

}  // namespace
}  // namespace tf

// Reductions and scans.

#include <utility>

#include "tensorflow/core/ops/shape_fns.h"

namespace tf {
namespace {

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

// The product of a shape's sizes is a size itself.
void ProdShape(ShapeContext& c) {
  ReductionShape(c);
  if (!c.for_graph() || !IsInteger(c.input_type(0)) || c.input(0).rank() != 1) return;
  if (c.input(1).num_elements() != 1 || c.input(0)[0] > kMaxRank) return;
  if (ComputeType(c.input_type(0)) != c.input_type(0)) return;
  const std::optional<PartialInts> factors = c.ints(0);
  if (!factors) return;
  int64_t product = 1;
  for (const std::optional<int64_t> factor : *factors) {
    if (!factor || __builtin_mul_overflow(product, *factor, &product)) return;
  }
  c.set_ints(0, {product});
}

#define REDUCTION_OP(name, shape_fn, type, type_attr, summary)                      \
  TF_REGISTER_OP(name, .inputs = "input: " type "; reduction_indices: Tidx",        \
                 .outputs = "output: " type,                                        \
                 .attrs = "keep_dims: bool = false; Tidx: index = int32" type_attr, \
                 .shape = shape_fn, .doc = "Returns " summary " along the given axes.")

REDUCTION_OP(Sum, ReductionShape, "T", "; T: numeric|complex", "the sum");
REDUCTION_OP(Mean, ReductionShape, "T", "; T: numeric|complex", "the mean");
REDUCTION_OP(Prod, ProdShape, "T", "; T: numeric", "the product");
REDUCTION_OP(Max, ReductionShape, "T", "; T: numeric", "the largest element");
REDUCTION_OP(Min, ReductionShape, "T", "; T: numeric", "the smallest element");
REDUCTION_OP(EuclideanNorm, ReductionShape, "T", "; T: numeric", "the root of the sum of squares");
REDUCTION_OP(All, ReductionShape, "bool", "", "whether all elements are true");
REDUCTION_OP(Any, ReductionShape, "bool", "", "whether any element is true");

void ScanShape(ShapeContext& c) {
  c.InputOfRank(1, 0);
  if (c.input(0).has_rank() && c.value(1)) CanonicalAxis(c.value(1)->ToInt(), c.input(0).rank());
  SameShape(c);
}

#define SCAN_OP(name, types, summary)                                                 \
  TF_REGISTER_OP(name, .inputs = "x: T; axis: Tidx", .outputs = "out: T",             \
                 .attrs = "exclusive: bool = false; reverse: bool = false; T: " types \
                          "; Tidx: index = int32",                                    \
                 .shape = ScanShape, .doc = "Returns the running " summary " along an axis.")

SCAN_OP(Cumsum, "numeric", "sum");
SCAN_OP(Cumprod, "numeric", "product");
SCAN_OP(CumulativeLogsumexp, "floating", "log(sum(exp(x)))");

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
  TF_REGISTER_OP(                                                                               \
      name, .inputs = "input: T; dimension: Tidx", .outputs = "output: output_type",            \
      .attrs = "T: numeric|bool; Tidx: index = int32; output_type: index|int16|uint16 = int64", \
      .shape = ArgExtremeShape,                                                                 \
      .doc = "Returns the first index of the " which " element along an axis.")

ARG_EXTREME_OP(ArgMax, "largest");
ARG_EXTREME_OP(ArgMin, "smallest");

}  // namespace
}  // namespace tf

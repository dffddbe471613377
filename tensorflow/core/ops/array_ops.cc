// Ops that make tensors or move their elements about.

#include <algorithm>
#include <utility>

#include "tensorflow/core/ops/shape_fns.h"

namespace tf {
namespace {

// The shape that input `i` holds as its value. A scalar counts as a vector of one size.
Shape ShapeFromValue(ShapeContext& c, int i) {
  Require(c.input(i).rank() <= 1, "a shape must be a vector, but has shape ", c.input(i));
  if (c.value(i) == nullptr) return Shape::OfRank(c.input(i).num_elements());
  Ints dims = c.value(i)->ToInts();
  for (const int64_t dim : dims) Require(dim >= 0, "the size of an axis cannot be ", dim);
  return Shape(std::move(dims));
}

void ConstShape(ShapeContext& c) {
  const Tensor& value = c.attr("value").AsTensor();
  Require(value.dtype() == c.attr("dtype").AsType(), "the value is ", value.dtype(),
          ", but dtype is ", c.attr("dtype").AsType());
  c.set_output(0, value.shape());
  c.set_value(0, c.attr("value").AsTensor());
}

void PlaceholderShape(ShapeContext& c) {
  c.set_output(0, c.attr("shape").AsShape());
  const int64_t held = c.attr("_held_type").AsInt();
  c.set_contents(
      0, {held == 0 ? DType::kInvalid : DTypeFromNumber(held), c.attr("_held_shape").AsShape()});
}

void ReshapeShape(ShapeContext& c) {
  if (c.value(1) == nullptr || c.input(1).rank() > 1) return c.set_output(0, ShapeFromValue(c, 1));
  Ints dims = c.value(1)->ToInts();
  const Shape wanted(dims);
  const int64_t size = c.input(0).num_elements();
  Require(std::ranges::count(dims, kUnknownDim) <= 1, "only one size may be -1 in ", wanted);
  if (size == kUnknownDim) return c.set_output(0, wanted);
  if (const auto free = std::ranges::find(dims, kUnknownDim); free != dims.end()) {
    // With a 0 among the wanted sizes, the free one follows from the sizes that are not 0.
    const bool skip_zeros = std::ranges::count(dims, 0) > 0;
    int64_t have = 1, fixed = 1;
    for (const int64_t dim : c.input(0).dims()) have *= dim == 0 && skip_zeros ? 1 : dim;
    for (const int64_t dim : dims) fixed *= std::max<int64_t>(dim, 1);
    *free = have / fixed;
  }
  Shape shape(std::move(dims));
  Require(shape.num_elements() == size, "cannot reshape a tensor of shape ", c.input(0), " (", size,
          " elements) to ", wanted);
  c.set_output(0, std::move(shape));
}

void CheckPermutation(const Ints& axes) {
  std::vector<bool> seen(axes.size());
  for (const int64_t axis : axes) {
    Require(axis >= 0 && axis < std::ssize(axes) && !seen[axis], "the permutation has ", axis,
            " twice or out of range; it must hold each of 0 to ", std::ssize(axes) - 1, " once");
    seen[axis] = true;
  }
}

void TransposeShape(ShapeContext& c) {
  const int64_t length = c.InputOfRank(1, 1)[0];
  const Shape x = c.input(0).has_rank() ? c.input(0) : Shape::OfRank(length);
  Require(length == kUnknownDim || length == x.rank(), "the permutation has ", length,
          " entries, but the input has shape ", x);
  if (c.value(1) == nullptr) return c.set_output(0, Shape::OfRank(x.rank()));
  Ints dims = c.value(1)->ToInts();
  for (int64_t& axis : dims) axis = CanonicalAxis(axis, x.rank());
  CheckPermutation(dims);
  for (int64_t& entry : dims) entry = x[entry];
  c.set_output(0, Shape(std::move(dims)));
}

void InvertPermutationShape(ShapeContext& c) {
  c.set_output(0, c.InputOfRank(0, 1));
  if (c.value(0) != nullptr) CheckPermutation(c.value(0)->ToInts());
}

void BroadcastToShape(ShapeContext& c) {
  const Shape shape = ShapeFromValue(c, 1);
  Require(Broadcast(c.input(0), shape).CompatibleWith(shape), "cannot broadcast ", c.input(0),
          " to ", shape);
  c.set_output(0, shape);
}

void BroadcastGradientArgsShape(ShapeContext& c) {
  Broadcast(ShapeFromValue(c, 0), ShapeFromValue(c, 1));
  for (const int i : {0, 1}) c.set_output(i, Shape::OfRank(1));
}

Shape WithAxis(const Shape& shape, int64_t axis, int64_t size) {
  if (!shape.has_rank()) return shape;
  Ints dims = shape.dims();
  dims.insert(dims.begin() + CanonicalAxis(axis, shape.rank() + 1), size);
  return Shape(std::move(dims));
}

void ExpandDimsShape(ShapeContext& c) {
  Require(!c.input(1).fully_defined() || c.input(1).num_elements() == 1,
          "the axis must be a single number, but has shape ", c.input(1));
  if (c.value(1) != nullptr) {
    c.set_output(0, WithAxis(c.input(0), c.value(1)->ToInts()[0], 1));
  } else if (c.input(0).has_rank()) {
    c.set_output(0, Shape::OfRank(c.input(0).rank() + 1));
  }
}

void PackShape(ShapeContext& c) {
  Shape part = c.input(0);
  for (int i = 1; i < c.num_inputs(); ++i) part = Merge(part, c.input(i));
  c.set_output(0, WithAxis(part, c.attr("axis").AsInt(), c.num_inputs()));
}

void UnpackShape(ShapeContext& c) {
  if (!c.input(0).has_rank()) return;
  Ints dims = c.input(0).dims();
  const int axis = CanonicalAxis(c.attr("axis").AsInt(), c.input(0).rank());
  Require(dims[axis] == kUnknownDim || dims[axis] == c.num_outputs(), "cannot split axis ", axis,
          " of ", c.input(0), " into ", c.num_outputs(), " parts");
  dims.erase(dims.begin() + axis);
  for (int i = 0; i < c.num_outputs(); ++i) c.set_output(i, Shape(dims));
}

void FillShape(ShapeContext& c) {
  c.InputOfRank(1, 0);
  c.set_output(0, ShapeFromValue(c, 0));
}

TF_REGISTER_OP(NoOp, .shape = NoOutputs, .doc = "Does nothing; it gathers control inputs.");

TF_REGISTER_OP(Const, .outputs = "output: dtype", .attrs = "value: tensor; dtype: plain|string",
               .shape = ConstShape, .doc = "Returns a constant.");

TF_REGISTER_OP(
    Placeholder, .outputs = "output: dtype",
    .attrs =
        "dtype: type; shape: shape = unknown; _held_shape: shape = unknown; _held_type: int = 0",
    .shape = PlaceholderShape, .doc = "Stands for a value that is fed to the graph.");

TF_REGISTER_OP(Identity, .inputs = "input: T", .outputs = "output: T", .attrs = "T: type",
               .shape = SameShape, .doc = "Returns its input.");

TF_REGISTER_OP(StopGradient, .inputs = "input: T", .outputs = "output: T", .attrs = "T: type",
               .shape = SameShape, .doc = "Returns its input, and lets no gradient through.");

TF_REGISTER_OP(
    Shape, .inputs = "input: T", .outputs = "output: out_type",
    .attrs = "T: type; out_type: index = int32",
    .shape = [](ShapeContext& c) { c.set_output(0, {c.input(0).rank()}); },
    .doc = "Returns the sizes of the input's axes.");

TF_REGISTER_OP(
    Size, .inputs = "input: T", .outputs = "output: out_type",
    .attrs = "T: type; out_type: index = int32",
    .shape = [](ShapeContext& c) { c.set_output(0, Shape()); },
    .doc = "Returns the number of the input's elements.");

TF_REGISTER_OP(Reshape, .inputs = "tensor: T; shape: Tshape", .outputs = "output: T",
               .attrs = "T: plain; Tshape: index = int32", .shape = ReshapeShape,
               .doc = "Gives the elements another shape, in which one size may be -1.");

TF_REGISTER_OP(ExpandDims, .inputs = "input: T; axis: Tdim", .outputs = "output: T",
               .attrs = "T: plain; Tdim: index = int32", .shape = ExpandDimsShape,
               .doc = "Inserts an axis of size 1.");

TF_REGISTER_OP(Transpose, .inputs = "x: T; perm: Tperm", .outputs = "y: T",
               .attrs = "T: plain; Tperm: index = int32", .shape = TransposeShape,
               .doc = "Reorders axes: axis i of the output is axis perm[i] of the input.");

TF_REGISTER_OP(InvertPermutation, .inputs = "x: T", .outputs = "y: T", .attrs = "T: index = int32",
               .shape = InvertPermutationShape, .doc = "Returns y such that y[x[i]] is i.");

TF_REGISTER_OP(BroadcastTo, .inputs = "input: T; shape: Tidx", .outputs = "output: T",
               .attrs = "T: plain; Tidx: index = int32", .shape = BroadcastToShape,
               .doc = "Repeats the input until it has the given shape.");

TF_REGISTER_OP(BroadcastGradientArgs, .inputs = "s0: T; s1: T", .outputs = "r0: T; r1: T",
               .attrs = "T: index = int32", .shape = BroadcastGradientArgsShape,
               .doc = "Returns the axes along which each of two shapes is broadcast.");

TF_REGISTER_OP(Fill, .inputs = "dims: index_type; value: T", .outputs = "output: T",
               .attrs = "T: plain; index_type: index = int32", .shape = FillShape,
               .doc = "Returns a tensor of shape dims, filled with a scalar.");

TF_REGISTER_OP(ZerosLike, .inputs = "x: T", .outputs = "y: T", .attrs = "T: plain",
               .shape = SameShape, .doc = "Returns zeros of the input's shape and type.");

TF_REGISTER_OP(OnesLike, .inputs = "x: T", .outputs = "y: T", .attrs = "T: plain",
               .shape = SameShape, .doc = "Returns ones of the input's shape and type.");

TF_REGISTER_OP(Pack, .inputs = "values: N * T", .outputs = "output: T",
               .attrs = "N: int; T: plain; axis: int = 0", .shape = PackShape,
               .doc = "Stacks tensors of one shape along a new axis.");

TF_REGISTER_OP(Unpack, .inputs = "value: T", .outputs = "output: num * T",
               .attrs = "num: int; T: plain; axis: int = 0", .shape = UnpackShape,
               .doc = "Splits a tensor into its slices along an axis.");

TF_REGISTER_OP(SelectV2, .inputs = "condition: bool; t: T; e: T", .outputs = "output: T",
               .attrs = "T: plain", .shape = BroadcastShape,
               .doc = "Takes t where the condition holds and e elsewhere, with broadcasting.");

}  // namespace
}  // namespace tf

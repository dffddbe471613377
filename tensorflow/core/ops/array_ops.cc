// Ops that make tensors or move their elements about.

#include <algorithm>
#include <cmath>
#include <utility>

#include "tensorflow/core/ops/array_shapes.h"

namespace tf {
namespace {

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

// The size that -1 stands for among `dims`, all others of which are known.
int64_t FreeSize(const Shape& input, const Ints& dims) {
  // With a 0 among the wanted sizes, the free one follows from the sizes that are not 0.
  const bool skip_zeros = std::ranges::count(dims, 0) > 0;
  int64_t have = 1, fixed = 1;
  for (const int64_t dim : input.dims()) have *= dim == 0 && skip_zeros ? 1 : dim;
  for (const int64_t dim : dims) fixed *= std::max<int64_t>(dim, 1);
  return have / fixed;
}

void ReshapeShape(ShapeContext& c) {
  Require(c.input(1).rank() <= 1, "a shape must be a vector, but has shape ", c.input(1));
  const std::optional<PartialInts> sizes = c.ints(1);
  if (!sizes) return;
  Ints dims;
  for (const std::optional<int64_t> size : *sizes) dims.push_back(size.value_or(kUnknownDim));
  const Shape wanted(dims);
  Require(std::ranges::count(*sizes, std::optional(kUnknownDim)) <= 1,
          "only one size may be -1 in ", wanted);
  const int64_t size = c.input(0).num_elements(), unknown = std::ranges::count(dims, kUnknownDim);
  if (size == kUnknownDim || unknown > 1) return c.set_output(0, wanted);
  if (unknown == 1) {
    const size_t free = std::ranges::find(dims, kUnknownDim) - dims.begin();
    if (!(*sizes)[free] && size == 0) return c.set_output(0, wanted);
    dims[free] = FreeSize(c.input(0), dims);
  }
  Shape shape(std::move(dims));
  Require(shape.num_elements() == size, "cannot reshape a tensor of shape ", c.input(0), " (", size,
          " elements) to ", wanted);
  c.set_output(0, std::move(shape));
  PassOnInts(c);
}

void SqueezeShape(ShapeContext& c) {
  const Shape& x = c.input(0);
  if (!x.has_rank()) return;
  const Ints& axes = c.attr("squeeze_dims").AsInts();
  if (axes.empty() && !x.fully_defined()) return;
  std::vector<bool> named(x.rank());
  for (const int64_t axis : axes) named[CanonicalAxis(axis, x.rank())] = true;
  Ints dims;
  for (int i = 0; i < x.rank(); ++i) {
    Require(!named[i] || x[i] == 1 || x[i] == kUnknownDim, "cannot squeeze axis ", i, " of ", x);
    if (axes.empty() ? x[i] != 1 : !named[i]) dims.push_back(x[i]);
  }
  c.set_output(0, Shape(std::move(dims)));
  PassOnInts(c);
}

std::optional<int64_t> IfKnown(int64_t size) {
  return size >= 0 ? std::optional(size) : std::nullopt;
}

void ShapesShape(ShapeContext& c) {
  for (int i = 0; i < c.num_inputs(); ++i) {
    c.set_output(i, {c.input(i).rank()});
    if (!c.for_graph()) continue;
    PartialInts sizes;
    for (const int64_t size : c.input(i).dims()) sizes.push_back(IfKnown(size));
    c.set_ints(i, std::move(sizes));
  }
}

void SetCount(ShapeContext& c, int64_t count) {
  c.set_output(0, Shape());
  if (c.for_graph()) c.set_ints(0, {IfKnown(count)});
}

void IdentityShape(ShapeContext& c) {
  for (int i = 0; i < c.num_inputs(); ++i) {
    c.set_output(i, c.input(i));
    if (IsOpaque(c.input_type(i))) c.set_contents(i, c.contents(i));
    if (std::optional<PartialInts> ints = ShapeLikeInts(c, i)) c.set_ints(i, *std::move(ints));
  }
}

void RangeShape(ShapeContext& c) {
  for (const int i : {0, 1, 2}) c.InputOfRank(i, 0);
  c.set_output(0, {kUnknownDim});
  if (c.value(0) == nullptr || c.value(1) == nullptr || c.value(2) == nullptr) return;
  const DType dtype = ComputeType(c.input_type(0));
  const int64_t count = VisitNumeric(dtype, [&]<typename T>(T) -> int64_t {
    const auto input = [&](int i) -> T {
      return IsFloating(dtype) ? T(c.value(i)->ToDouble()) : T(c.value(i)->ToInt());
    };
    const T start = input(0), limit = input(1), delta = input(2);
    Require(delta != 0, "delta must not be zero");
    Require(delta > 0 ? start <= limit : start >= limit, "delta must lead from start to limit");
    if constexpr (std::is_integral_v<T>) {
      const uint64_t span = uint64_t(std::max(start, limit)) - uint64_t(std::min(start, limit));
      const uint64_t step = delta > 0 ? uint64_t(delta) : -uint64_t(delta);
      return span / step + (span % step != 0);
    } else {
      const T steps = std::ceil(std::abs((limit - start) / delta));
      return steps < 0x1p62 ? static_cast<int64_t>(steps) : -1;
    }
  });
  Require(count >= 0, "the range is too long");
  c.set_output(0, {count});
  if (!c.for_graph() || IsFloating(dtype) || count > kMaxRank) return;
  PartialInts ints;
  const uint64_t start = c.value(0)->ToInt(), delta = c.value(2)->ToInt();
  for (int64_t i = 0; i < count; ++i) ints.push_back(start + i * delta);
  c.set_ints(0, std::move(ints));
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

void ExpandDimsShape(ShapeContext& c) {
  if (const std::optional<int64_t> axis = SingleInt(c, 1)) {
    c.set_output(0, WithAxis(c.input(0), *axis, 1));
    PassOnInts(c);
  } else if (c.input(0).has_rank()) {
    c.set_output(0, Shape::OfRank(c.input(0).rank() + 1));
  }
}

void PackShape(ShapeContext& c) {
  Shape part = c.input(0);
  for (int i = 1; i < c.num_inputs(); ++i) part = Merge(part, c.input(i));
  c.set_output(0, WithAxis(part, c.attr("axis").AsInt(), c.num_inputs()));
  if (c.attr("axis").AsInt() != 0 && part.rank() != 0) return;
  PartialInts ints;
  for (int i = 0; i < c.num_inputs(); ++i) {
    const std::optional<PartialInts> items = ShapeLikeInts(c, i);
    if (!items) return;
    ints.insert(ints.end(), items->begin(), items->end());
  }
  c.set_ints(0, std::move(ints));
}

void UnpackShape(ShapeContext& c) {
  if (!c.input(0).has_rank()) return;
  Ints dims = c.input(0).dims();
  const int axis = CanonicalAxis(c.attr("axis").AsInt(), c.input(0).rank());
  Require(dims[axis] == kUnknownDim || dims[axis] == c.num_outputs(), "cannot split axis ", axis,
          " of ", c.input(0), " into ", c.num_outputs(), " parts");
  dims.erase(dims.begin() + axis);
  for (int i = 0; i < c.num_outputs(); ++i) c.set_output(i, Shape(dims));
  const std::optional<PartialInts> ints = dims.empty() ? ShapeLikeInts(c, 0) : std::nullopt;
  for (int i = 0; ints && i < c.num_outputs(); ++i) c.set_ints(i, {(*ints)[i]});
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
               .shape = IdentityShape, .doc = "Returns its input.");

TF_REGISTER_OP(StopGradient, .inputs = "input: T", .outputs = "output: T", .attrs = "T: type",
               .shape = SameShape, .doc = "Returns its input, and lets no gradient through.");

TF_REGISTER_OP(PreventGradient, .inputs = "input: T", .outputs = "output: T",
               .attrs = "T: type; message: string = ''", .shape = SameShape,
               .doc = "Returns its input. To take its gradient is an error.");

TF_REGISTER_OP(Shape, .inputs = "input: T", .outputs = "output: out_type",
               .attrs = "T: type; out_type: index = int32", .shape = ShapesShape,
               .doc = "Returns the sizes of the input's axes.");

TF_REGISTER_OP(
    Size, .inputs = "input: T", .outputs = "output: out_type",
    .attrs = "T: type; out_type: index = int32",
    .shape = [](ShapeContext& c) { SetCount(c, c.input(0).num_elements()); },
    .doc = "Returns the number of the input's elements.");

TF_REGISTER_OP(ShapeN, .inputs = "input: N * T", .outputs = "output: N * out_type",
               .attrs = "N: int; T: type; out_type: index = int32", .shape = ShapesShape,
               .doc = "Returns the shape of each input.");

TF_REGISTER_OP(
    Rank, .inputs = "input: T", .outputs = "output: int32", .attrs = "T: type",
    .shape = [](ShapeContext& c) { SetCount(c, c.input(0).rank()); },
    .doc = "Returns the number of the input's axes.");

TF_REGISTER_OP(
    Range, .inputs = "start: Tidx; limit: Tidx; delta: Tidx", .outputs = "output: Tidx",
    .attrs = "Tidx: floating|signed|uint16|uint32|uint64 = int32", .shape = RangeShape,
    .doc = "Returns the numbers from start up to, but without, limit, in steps of delta.");

TF_REGISTER_OP(Squeeze, .inputs = "input: T", .outputs = "output: T",
               .attrs = "T: plain|string; squeeze_dims: list(int) = []", .shape = SqueezeShape,
               .doc = "Removes the given axes of size 1, or all of them.");

TF_REGISTER_OP(Reshape, .inputs = "tensor: T; shape: Tshape", .outputs = "output: T",
               .attrs = "T: plain|string; Tshape: index = int32", .shape = ReshapeShape,
               .doc = "Gives the elements another shape, in which one size may be -1.");

TF_REGISTER_OP(ExpandDims, .inputs = "input: T; dim: Tdim", .outputs = "output: T",
               .attrs = "T: plain|string; Tdim: index = int32", .shape = ExpandDimsShape,
               .doc = "Inserts an axis of size 1.");

TF_REGISTER_OP(Transpose, .inputs = "x: T; perm: Tperm", .outputs = "y: T",
               .attrs = "T: plain|string; Tperm: index = int32", .shape = TransposeShape,
               .doc = "Reorders axes: axis i of the output is axis perm[i] of the input.");

TF_REGISTER_OP(InvertPermutation, .inputs = "x: T", .outputs = "y: T", .attrs = "T: index = int32",
               .shape = InvertPermutationShape, .doc = "Returns y such that y[x[i]] is i.");

TF_REGISTER_OP(BroadcastTo, .inputs = "input: T; shape: Tidx", .outputs = "output: T",
               .attrs = "T: plain|string; Tidx: index = int32", .shape = BroadcastToShape,
               .doc = "Repeats the input until it has the given shape.");

TF_REGISTER_OP(BroadcastGradientArgs, .inputs = "s0: T; s1: T", .outputs = "r0: T; r1: T",
               .attrs = "T: index = int32", .shape = BroadcastGradientArgsShape,
               .doc = "Returns the axes along which each of two shapes is broadcast.");

TF_REGISTER_OP(Fill, .inputs = "dims: index_type; value: T", .outputs = "output: T",
               .attrs = "T: plain|string; index_type: index = int32", .shape = FillShape,
               .doc = "Returns a tensor of shape dims, filled with a scalar.");

TF_REGISTER_OP(ZerosLike, .inputs = "x: T", .outputs = "y: T", .attrs = "T: plain|string|variant",
               .shape = SameShape, .doc = "Returns zeros of the input's shape and type.");

TF_REGISTER_OP(OnesLike, .inputs = "x: T", .outputs = "y: T", .attrs = "T: plain",
               .shape = SameShape, .doc = "Returns ones of the input's shape and type.");

TF_REGISTER_OP(Pack, .inputs = "values: N * T", .outputs = "output: T",
               .attrs = "N: int; T: plain|string; axis: int = 0", .shape = PackShape,
               .doc = "Stacks tensors of one shape along a new axis.");

TF_REGISTER_OP(Unpack, .inputs = "value: T", .outputs = "output: num * T",
               .attrs = "num: int; T: plain|string; axis: int = 0", .shape = UnpackShape,
               .doc = "Splits a tensor into its slices along an axis.");

TF_REGISTER_OP(SelectV2, .inputs = "condition: bool; t: T; e: T", .outputs = "output: T",
               .attrs = "T: plain|string", .shape = BroadcastShape,
               .doc = "Takes t where the condition holds and e elsewhere, with broadcasting.");

}  // namespace
}  // namespace tf

// Ops that read or write elements by their indices.

#include "tensorflow/core/ops/array_shapes.h"

namespace tf {
namespace {

void GatherShape(ShapeContext& c) {
  const Shape &params = c.input(0), &indices = c.input(1);
  c.InputOfRank(2, 0);
  Require(params.rank() != 0, "params must have at least one axis");
  if (!params.has_rank() || !indices.has_rank()) return;
  int64_t batch = c.attr("batch_dims").AsInt();
  if (batch < 0) batch += indices.rank();
  Require(batch >= 0 && batch <= indices.rank() && batch < params.rank(), "batch_dims cannot be ",
          c.attr("batch_dims").AsInt(), " for params ", params, " and indices ", indices);
  const std::optional<int64_t> given = SingleInt(c, 2);
  if (!given) return c.set_output(0, Shape::OfRank(params.rank() - 1 + indices.rank() - batch));
  const int axis = CanonicalAxis(*given, params.rank());
  Require(batch <= axis, "batch_dims (", batch, ") must not exceed axis (", axis, ")");
  const Shape outer = Concatenate(Merge(Axes(params, 0, batch), Axes(indices, 0, batch)),
                                  Axes(params, batch, axis));
  c.set_output(0, Concatenate(Concatenate(outer, Axes(indices, batch, indices.rank())),
                              Axes(params, axis + 1, params.rank())));

  const std::optional<PartialInts> items = ShapeLikeInts(c, 0), places = ShapeLikeInts(c, 1);
  if (!items || !places || params.rank() != 1) return;
  PartialInts ints;
  for (const std::optional<int64_t> i : *places) {
    ints.push_back(i && *i >= 0 && *i < params[0] ? (*items)[*i] : std::nullopt);
  }
  c.set_ints(0, std::move(ints));
}

// The shape of all the slices of `whole` that the last axis of `indices` points at.
Shape SlicesShape(ShapeContext& c, const Shape& whole, const Shape& indices) {
  const std::string& policy = c.attr("bad_indices_policy").AsString();
  Require(policy.empty() || policy == "DEFAULT" || policy == "ERROR" || policy == "IGNORE",
          "bad_indices_policy must be DEFAULT, ERROR or IGNORE, not ", policy);
  Require(whole.rank() != 0 && indices.rank() != 0, "neither the tensor (", whole,
          ") nor the indices (", indices, ") can be a scalar");
  if (!whole.has_rank() || !indices.has_rank() || indices.dims().back() < 0)
    return Shape::Unknown();
  const int64_t depth = indices.dims().back();
  Require(depth <= whole.rank(), "an index has ", depth, " entries, but the shape is ", whole);
  return Concatenate(Axes(indices, 0, indices.rank() - 1), Axes(whole, depth, whole.rank()));
}

void SetScattered(ShapeContext& c, const Shape& whole, const Shape& indices, const Shape& updates) {
  const Shape slices = SlicesShape(c, whole, indices);
  Require(updates.CompatibleWith(slices), "updates must have shape ", slices, ", not ", updates);
  c.set_output(0, whole);
}

void OneHotShape(ShapeContext& c) {
  for (const int i : {1, 2, 3}) c.InputOfRank(i, 0);
  const std::optional<int64_t> depth = SingleInt(c, 1);
  const int64_t axis = c.attr("axis").AsInt();
  Require(depth.value_or(0) >= 0, "depth must not be negative");
  Require(axis >= -1, "axis must be -1 or more, not ", axis);
  c.set_output(0, WithAxis(c.input(0), axis, depth.value_or(kUnknownDim)));
}

TF_REGISTER_OP(
    GatherV2, .inputs = "params: Tparams; indices: Tindices; axis: Taxis",
    .outputs = "output: Tparams",
    .attrs = "batch_dims: int = 0; Tparams: plain|string; Tindices: int16|index; Taxis: index",
    .shape = GatherShape, .doc = "Takes slices along an axis, by their indices.");

TF_REGISTER_OP(
    GatherNd, .inputs = "params: Tparams; indices: Tindices", .outputs = "output: Tparams",
    .attrs = "Tparams: plain|string; Tindices: int16|index; bad_indices_policy: string = ''",
    .shape = [](ShapeContext& c) { c.set_output(0, SlicesShape(c, c.input(0), c.input(1))); },
    .doc = "Takes the slices that the last axis of the indices points at.");

TF_REGISTER_OP(
    ScatterNd, .inputs = "indices: Tindices; updates: T; shape: Tindices", .outputs = "output: T",
    .attrs = "T: plain; Tindices: int16|index; bad_indices_policy: string = ''",
    .shape = [](ShapeContext& c) { SetScattered(c, c.ValueAsShape(2), c.input(0), c.input(1)); },
    .doc = "Adds slices to zeros of the given shape.");

void TensorScatterShape(ShapeContext& c) { SetScattered(c, c.input(0), c.input(1), c.input(2)); }

#define TENSOR_SCATTER(name, types, index_types, text)                                     \
  TF_REGISTER_OP(                                                                          \
      name, .inputs = "tensor: T; indices: Tindices; updates: T", .outputs = "output: T",  \
      .attrs = "T: " types "; Tindices: " index_types "; bad_indices_policy: string = ''", \
      .shape = TensorScatterShape, .doc = text)

TENSOR_SCATTER(TensorScatterUpdate, "plain|string", "int16|index", "Replaces slices of a copy.");
TENSOR_SCATTER(TensorScatterAdd, "plain", "index", "Adds to slices of a copy.");
TENSOR_SCATTER(TensorScatterSub, "numeric", "index", "Subtracts from slices of a copy.");
TENSOR_SCATTER(TensorScatterMin, "numeric", "index", "Lowers slices of a copy to the updates.");
TENSOR_SCATTER(TensorScatterMax, "numeric", "index", "Raises slices of a copy to the updates.");

TF_REGISTER_OP(
    Where, .inputs = "input: T", .outputs = "index: int64", .attrs = "T: plain = bool",
    .shape = [](ShapeContext& c) { c.set_output(0, {kUnknownDim, c.input(0).rank()}); },
    .doc = "Returns the index of each element that is not zero, one a row.");

TF_REGISTER_OP(OneHot, .inputs = "indices: TI; depth: int32; on_value: T; off_value: T",
               .outputs = "output: T",
               .attrs = "axis: int = -1; T: plain|string; TI: uint8|int8|index = int64",
               .shape = OneHotShape,
               .doc = "Adds an axis that holds on_value at each index, and off_value elsewhere.");

}  // namespace
}  // namespace tf

// Ops that create, read and update variables.

#include "tensorflow/core/ops/shape_fns.h"

namespace tf {
namespace {

void HandleShape(ShapeContext& c) {
  c.set_output(0, Shape());
  c.set_contents(0, {c.attr("dtype").AsType(), c.attr("shape").AsShape()});
}

void AssignShape(ShapeContext& c) {
  const Shape held = c.contents(0).shape;
  Require(held.CompatibleWith(c.input(1)), "the variable has shape ", held, ", but the value has ",
          c.input(1));
}

void GatherShape(ShapeContext& c) {
  if (c.attr("batch_dims").AsInt() != 0) Fail(Code::kUnimplemented, "batch_dims is not supported");
  const Shape held = c.contents(0).shape;
  Require(held.rank() != 0, "the variable must have at least one axis");
  if (!held.has_rank() || !c.input(1).has_rank()) return;
  Ints dims = c.input(1).dims();
  dims.insert(dims.end(), held.dims().begin() + 1, held.dims().end());
  c.set_output(0, Shape(std::move(dims)));
}

void ScatterNdShape(ShapeContext& c) {
  const std::string& policy = c.attr("bad_indices_policy").AsString();
  if (policy.empty() || policy == "DEFAULT" || policy == "ERROR") return;
  Fail(Code::kUnimplemented, "bad_indices_policy '", policy, "' is not supported");
}

void DefaultShape(ShapeContext& c) {
  Merge(c.attr("shape").AsShape(), c.input(0));
  c.set_output(0, c.attr("shape").AsShape());
}

TF_REGISTER_OP(PlaceholderWithDefault, .inputs = "input: dtype", .outputs = "output: dtype",
               .attrs = "dtype: type; shape: shape", .shape = DefaultShape,
               .doc = "Returns its input, unless another value is fed.");

TF_REGISTER_OP(VarHandleOp, .outputs = "resource: resource",
               .attrs =
                   "container: string = ''; shared_name: string = ''; debug_name: string = ''; "
                   "dtype: plain|string; shape: shape; allowed_devices: list(string) = []",
               .shape = HandleShape,
               .doc = "Returns the handle of a session's variable, or eagerly of a new one.");

TF_REGISTER_OP(
    ReadVariableOp, .inputs = "resource: resource", .outputs = "value: dtype",
    .attrs = "dtype: plain|string",
    .shape = [](ShapeContext& c) { c.set_output(0, c.contents(0).shape); }, .effect = Effect::kRead,
    .doc = "Returns a variable's current value.");

TF_REGISTER_OP(
    VarIsInitializedOp, .inputs = "resource: resource", .outputs = "is_initialized: bool",
    .shape = [](ShapeContext& c) { c.set_output(0, Shape()); }, .effect = Effect::kRead,
    .doc = "Returns whether a variable has a value.");

TF_REGISTER_OP(
    VariableShape, .inputs = "input: resource", .outputs = "output: out_type",
    .attrs = "out_type: index = int32",
    .shape = [](ShapeContext& c) { c.set_output(0, {c.contents(0).shape.rank()}); },
    .effect = Effect::kRead, .doc = "Returns the sizes of the axes of a variable's value.");

TF_REGISTER_OP(ResourceGather, .inputs = "resource: resource; indices: Tindices",
               .outputs = "output: dtype",
               .attrs =
                   "batch_dims: int = 0; validate_indices: bool = true; dtype: plain|string; "
                   "Tindices: index",
               .shape = GatherShape, .effect = Effect::kRead, .doc = "Returns rows of a variable.");

#define ASSIGN_OP(name, types, summary)                                                        \
  TF_REGISTER_OP(name, .inputs = "resource: resource; value: dtype", .attrs = "dtype: " types, \
                 .shape = AssignShape, .effect = Effect::kWrite, .doc = summary)

ASSIGN_OP(AssignVariableOp, "plain|string; validate_shape: bool = false",
          "Replaces a variable's value.");
ASSIGN_OP(AssignAddVariableOp, "numeric|complex", "Atomically adds to a variable.");
ASSIGN_OP(AssignSubVariableOp, "numeric|complex", "Atomically subtracts from a variable.");

TF_REGISTER_OP(
    ResourceApplyGradientDescent, .inputs = "var: resource; alpha: T; delta: T",
    .attrs = "T: numeric; use_locking: bool = false",
    .shape = [](ShapeContext& c) { c.InputOfRank(1, 0); }, .effect = Effect::kWrite,
    .doc = "Atomically subtracts alpha times delta from a variable.");

#define SCATTER_OP(name, types, summary)                                                  \
  TF_REGISTER_OP(name, .inputs = "resource: resource; indices: Tindices; updates: dtype", \
                 .attrs = "dtype: " types "; Tindices: index", .shape = NoOutputs,        \
                 .effect = Effect::kWrite, .doc = summary " rows of a variable.")

SCATTER_OP(ResourceScatterUpdate, "plain|string", "Replaces");
SCATTER_OP(ResourceScatterAdd, "numeric", "Adds to");
SCATTER_OP(ResourceScatterSub, "numeric", "Subtracts from");
SCATTER_OP(ResourceScatterMul, "numeric", "Multiplies");
SCATTER_OP(ResourceScatterDiv, "numeric", "Divides");
SCATTER_OP(ResourceScatterMin, "numeric", "Puts upper limits on");
SCATTER_OP(ResourceScatterMax, "numeric", "Puts lower limits on");

#define SCATTER_ND_OP(name, types, summary)                                      \
  TF_REGISTER_OP(name, .inputs = "ref: resource; indices: Tindices; updates: T", \
                 .attrs = "T: " types                                            \
                          "; Tindices: index; use_locking: bool = true; "        \
                          "bad_indices_policy: string = ''",                     \
                 .shape = ScatterNdShape, .effect = Effect::kWrite,              \
                 .doc = summary " the slices of a variable at some coordinates.")

SCATTER_ND_OP(ResourceScatterNdUpdate, "plain|string", "Replaces");
SCATTER_ND_OP(ResourceScatterNdAdd, "numeric", "Adds to");
SCATTER_ND_OP(ResourceScatterNdSub, "numeric", "Subtracts from");

TF_REGISTER_OP(ResourceStridedSliceAssign,
               .inputs = "ref: resource; begin: Index; end: Index; strides: Index; value: T",
               .attrs =
                   "T: plain|string; Index: index; begin_mask: int = 0; end_mask: int = 0; "
                   "ellipsis_mask: int = 0; new_axis_mask: int = 0; shrink_axis_mask: int = 0",
               .shape = NoOutputs, .effect = Effect::kWrite,
               .doc = "Replaces a strided slice of a variable.");

}  // namespace
}  // namespace tf

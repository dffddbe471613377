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

TF_REGISTER_OP(VarHandleOp, .outputs = "resource: resource",
               .attrs =
                   "container: string = ''; shared_name: string = ''; dtype: plain; "
                   "shape: shape",
               .shape = HandleShape,
               .doc = "Returns the handle of a session's variable, or eagerly of a new one.");

TF_REGISTER_OP(
    ReadVariableOp, .inputs = "resource: resource", .outputs = "value: dtype",
    .attrs = "dtype: plain", .shape = [](ShapeContext& c) { c.set_output(0, c.contents(0).shape); },
    .effect = Effect::kRead, .doc = "Returns a variable's current value.");

#define ASSIGN_OP(name, types, summary)                                                        \
  TF_REGISTER_OP(name, .inputs = "resource: resource; value: dtype", .attrs = "dtype: " types, \
                 .shape = AssignShape, .effect = Effect::kWrite, .doc = summary)

ASSIGN_OP(AssignVariableOp, "plain", "Replaces a variable's value.");
ASSIGN_OP(AssignAddVariableOp, "numeric", "Atomically adds to a variable.");
ASSIGN_OP(AssignSubVariableOp, "numeric", "Atomically subtracts from a variable.");

}  // namespace
}  // namespace tf

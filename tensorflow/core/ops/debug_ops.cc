// Ops that print and check.

#include "tensorflow/core/ops/shape_fns.h"

namespace tf {
namespace {

TF_REGISTER_OP(
    StringFormat, .inputs = "inputs: T", .outputs = "output: string",
    .attrs =
        "T: list(type); template: string = '%s'; placeholder: string = '%s'; "
        "summarize: int = 3",
    .shape = [](ShapeContext& c) { c.set_output(0, Shape()); },
    .doc = "Puts tensors into a template, with `summarize` items from each end of each axis.");

TF_REGISTER_OP(
    PrintV2, .inputs = "input: string",
    .attrs = "output_stream: string = 'stderr'; end: string = '\n'",
    .shape = [](ShapeContext& c) { c.InputOfRank(0, 0); }, .effect = Effect::kOrdered,
    .doc = "Writes a string to 'stdout' or 'stderr', or appends it to 'file://PATH'.");

TF_REGISTER_OP(Assert, .inputs = "condition: bool; data: T",
               .attrs = "T: list(type); summarize: int = 3", .shape = NoOutputs,
               .effect = Effect::kOrdered,
               .doc = "Fails, and shows the data, unless the condition holds.");

TF_REGISTER_OP(CheckNumerics, .inputs = "tensor: T", .outputs = "output: T",
               .attrs = "T: floating; message: string", .shape = SameShape,
               .effect = Effect::kOrdered,
               .doc = "Returns its input, or fails if that holds a NaN or an infinity.");

}  // namespace
}  // namespace tf

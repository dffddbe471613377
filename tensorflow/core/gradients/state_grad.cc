// The gradient of a variable's handle is that of its value.

#include "tensorflow/core/gradients/helpers.h"

namespace tf {
namespace {

TF_REGISTER_GRADIENT(ResourceGather, [](GradientContext& c) {
  const Shape& held = c.input(0).value()->operand().contents->shape;
  const Expr first = c.input(0).Indices({0});
  const Expr rows = held.rank() > 0 && held[0] >= 0
                        ? c.input(0).Indices({held[0]})
                        : Emit("GatherV2", {Emit("VariableShape", {c.input(0)}), first,
                                            Emit("Squeeze", {first})});
  c.Set(0, Emit("UnsortedSegmentSum", {c.grad(), c.input(1), Emit("Squeeze", {rows})}));
});

TF_REGISTER_GRADIENT(PlaceholderWithDefault, PassGradient);

TF_REGISTER_GRADIENT(CheckNumerics, [](GradientContext& c) {
  const std::string message = "In the gradient: " + c.attr("message").AsString();
  c.Set(0, Emit("CheckNumerics", {c.grad()}, {{"message", message}}));
});

}  // namespace
}  // namespace tf

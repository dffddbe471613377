// The gradient of a variable's handle is that of its value.

#include "tensorflow/core/gradients/helpers.h"

namespace tf {
namespace {

TF_REGISTER_GRADIENT(ResourceGather, [](GradientContext& c) {
  const Expr variable = c.input(0);
  const Shape& held = variable.value()->operand().contents->shape;
  const Expr shape = held.fully_defined() ? Sizes(variable, held, DType::kInt32)
                                          : Emit("VariableShape", {variable});
  c.SetRaw(0, GatheredRows(c.grad(), c.input(1), shape, held));
});

TF_REGISTER_GRADIENT(PlaceholderWithDefault, PassGradient);

TF_REGISTER_GRADIENT(CheckNumerics, [](GradientContext& c) {
  const std::string message = "In the gradient: " + c.attr("message").AsString();
  c.Set(0, Emit("CheckNumerics", {c.grad()}, {{"message", message}}));
});

}  // namespace
}  // namespace tf

// The gradient of an optional is an optional that holds the gradients of its tensors.

#include <vector>

#include "tensorflow/core/gradients/helpers.h"

namespace tf {
namespace {

TF_REGISTER_GRADIENT(OptionalFromValue, [](GradientContext& c) {
  std::vector<Shape> shapes;
  for (int i = 0; i < c.num_inputs(); ++i) shapes.push_back(c.input(i).shape());
  const std::vector<Expr> grads =
      EmitAll("OptionalGetValue", std::vector{c.grad()},
              {{"output_types", c.attr("Toutput_types")}, {"output_shapes", shapes}});
  for (int i = 0; i < c.num_inputs(); ++i) c.Set(i, grads[i]);
});

TF_REGISTER_GRADIENT(OptionalGetValue, [](GradientContext& c) {
  std::vector<Expr> grads;
  for (int i = 0; i < c.num_outputs(); ++i) grads.push_back(c.grad(i));
  c.Set(0, EmitAll("OptionalFromValue", grads, {}).front());
});

}  // namespace
}  // namespace tf

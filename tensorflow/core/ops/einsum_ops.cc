// Sums of products over labelled axes.

#include "tensorflow/core/framework/einsum_equation.h"
#include "tensorflow/core/ops/shape_fns.h"

namespace tf {
namespace {

void EinsumShape(ShapeContext& c) {
  const EinsumEquation equation(c.attr("equation").AsString(), c.num_inputs());
  std::vector<Shape> shapes;
  for (int i = 0; i < c.num_inputs(); ++i) {
    const std::string& subscript = equation.inputs[i];
    if (!c.input(i).has_rank() && subscript.find('.') != std::string::npos) return;
    shapes.push_back(c.input(i).has_rank() ? c.input(i) : Shape::OfRank(subscript.size()));
  }
  const EinsumAxes axes(equation, shapes);
  c.set_output(0, axes.ShapeOf(axes.output));
}

TF_REGISTER_OP(
    Einsum, .inputs = "inputs: N * T", .outputs = "output: T",
    .attrs = "equation: string; N: int; T: floating|index", .shape = EinsumShape,
    .doc = "Multiplies one or two tensors, and sums over the labels that the output lacks.");

}  // namespace
}  // namespace tf

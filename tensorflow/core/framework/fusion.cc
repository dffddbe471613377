#include "tensorflow/core/framework/fusion.h"

#include <algorithm>

#include "tensorflow/core/platform/error.h"

namespace tf {

Fusion FusionOf(const CallContext& c) {
  // In the order of Activation, from kRelu on.
  static constexpr std::string_view kNames[] = {
      "Relu", "Relu6", "Elu", "LeakyRelu", "Tanh", "Sigmoid", "GeluApproximate", "GeluExact"};
  const std::vector<std::string>& ops = c.attr("fused_ops").AsStrings();
  if (ops.empty() || ops[0] != "BiasAdd") {
    Fail(Code::kUnimplemented, "'fused_ops' must start with BiasAdd");
  }
  Fusion fusion{.adds = ops.size() > 1 && ops[1] == "Add",
                .alpha = c.attr("leakyrelu_alpha").AsFloat()};
  for (size_t i = 1 + fusion.adds; i < ops.size(); ++i) {
    const auto found = std::ranges::find(kNames, ops[i]);
    if (found == std::end(kNames) || fusion.activation != Activation::kNone) {
      Fail(Code::kUnimplemented, "'fused_ops' cannot have ", ops[i], " after ", ops[i - 1]);
    }
    fusion.activation = static_cast<Activation>(found - kNames + 1);
  }
  return fusion;
}

void SetFusedOutput(ShapeContext& c, const Shape& product, int channel_axis) {
  const Fusion fusion = FusionOf(c);
  const int args = 1 + fusion.adds;
  Require(c.num_inputs() == 2 + args && c.attr("num_args").AsInt() == args, "these fused ops take ",
          args, " 'args', which 'num_args' must say too");
  for (int i = 2; i < c.num_inputs(); ++i) {
    Require(c.input_type(i) == c.input_type(0), "'args' must have the type ", c.input_type(0));
  }
  Require(c.input(2).CompatibleWith({product[channel_axis]}), "a bias of shape ", c.input(2),
          " does not fit a product of shape ", product);
  c.set_output(0, fusion.adds ? Merge(product, c.input(3)) : product);
}

}  // namespace tf

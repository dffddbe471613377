// What _FusedMatMul and the fused convolutions do to a product before they store it.

#ifndef TENSORFLOW_CORE_FRAMEWORK_FUSION_H_
#define TENSORFLOW_CORE_FRAMEWORK_FUSION_H_

#include "tensorflow/core/framework/op_call.h"

namespace tf {

enum class Activation {
  kNone,
  kRelu,
  kRelu6,
  kElu,
  kLeakyRelu,
  kTanh,
  kSigmoid,
  kGeluApproximate,
  kGeluExact,
};

// Input 2 is the bias.
struct Fusion {
  bool adds = false;  // Input 3, which has the output's shape, is added next.
  Activation activation = Activation::kNone;
  float alpha = 0;  // LeakyRelu's slope.
};

// Reads the attr `fused_ops`: BiasAdd, then perhaps Add, then perhaps an activation.
Fusion FusionOf(const CallContext& c);

// Checks the further inputs of a fused op against its product, and sets the output's shape.
void SetFusedOutput(ShapeContext& c, const Shape& product, int channel_axis);

}  // namespace tf

#endif  // TENSORFLOW_CORE_FRAMEWORK_FUSION_H_

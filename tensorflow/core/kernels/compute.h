#ifndef TENSORFLOW_CORE_KERNELS_COMPUTE_H_
#define TENSORFLOW_CORE_KERNELS_COMPUTE_H_

#include <vector>

#include "tensorflow/core/framework/kernel.h"

namespace tf {

// Runs another op on the CPU, and returns its only output.
inline Tensor Compute(const char* op, const std::vector<Tensor>& inputs, const Attrs& attrs = {}) {
  const std::vector<Operand> operands(inputs.begin(), inputs.end());
  const OpCall call(FindOp(op), operands, attrs);
  Tensor output;
  RunKernel(call, operands, call.InferOutputs(operands), {&output, 1}, {.device = "/device:CPU:0"});
  return output;
}

inline Tensor ReplaceNaN(const Tensor& x, double number) {
  if (!IsFloating(x.dtype())) return x;
  return Compute("SelectV2", {Compute("IsNan", {x}), Tensor::Scalar(x.dtype(), number), x});
}

}  // namespace tf

#endif  // TENSORFLOW_CORE_KERNELS_COMPUTE_H_

#include "tensorflow/core/framework/kernel.h"

#include <utility>

namespace tf {

const Tensor& KernelContext::Allocate(int i) {
  return outputs_[i] = Tensor(specs_[i].dtype, specs_[i].shape);
}

void KernelContext::set_output(int i, Tensor tensor) { outputs_[i] = std::move(tensor); }

void RunKernel(const OpCall& call, Operands inputs, std::span<const TensorSpec> specs,
               std::span<Tensor> outputs, const KernelSite& site) {
  try {
    const KernelFn kernel = call.op().kernels[static_cast<int>(Device::kCpu)];
    if (kernel == nullptr) Fail(Code::kNotFound, "no kernel is registered for the CPU");
    KernelContext context(call, inputs, specs, outputs, site);
    kernel(context);
    for (size_t i = 0; i < outputs.size(); ++i) {
      if (outputs[i].dtype() == specs[i].dtype) continue;
      Fail(Code::kInternal, "the kernel gave ", outputs[i].dtype(), " for output ", i);
    }
  } catch (Error& error) {
    error.AddContext(call.op().name);
    throw;
  }
}

bool IsHeavy(Operands inputs, std::span<const TensorSpec> specs) {
  constexpr int64_t kHeavyElements = 1 << 14;
  for (const Operand& input : inputs) {
    if (input.shape->num_elements() >= kHeavyElements) return true;
  }
  for (const TensorSpec& spec : specs) {
    if (spec.shape.num_elements() >= kHeavyElements) return true;
  }
  return false;
}

}  // namespace tf

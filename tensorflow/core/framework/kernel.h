#ifndef TENSORFLOW_CORE_FRAMEWORK_KERNEL_H_
#define TENSORFLOW_CORE_FRAMEWORK_KERNEL_H_

#include <span>
#include <string_view>

#include "tensorflow/core/framework/op_call.h"
#include "tensorflow/core/platform/error.h"

namespace tf {

class VariableStore;

// Where a kernel runs. An eager call has neither a node nor a store.
struct KernelSite {
  std::string_view node_name;
  VariableStore* variables = nullptr;
};

// A kernel's inputs and outputs. The op's shape function has already accepted the inputs.
class KernelContext : public CallContext {
 public:
  KernelContext(const OpCall& call, Operands inputs, std::span<const TensorSpec> specs,
                std::span<Tensor> outputs, const KernelSite& site)
      : CallContext(call, inputs), specs_(specs), outputs_(outputs), site_(site) {}

  const Tensor& input(int i) const { return *inputs_[i].value; }
  const KernelSite& site() const { return site_; }

  int num_outputs() const { return static_cast<int>(outputs_.size()); }
  const TensorSpec& output_spec(int i) const { return specs_[i]; }
  // Allocates an output of the inferred type and shape, for the kernel to fill.
  const Tensor& Allocate(int i);
  void set_output(int i, Tensor tensor);

 private:
  std::span<const TensorSpec> specs_;
  std::span<Tensor> outputs_;
  const KernelSite& site_;
};

// Runs the op's kernel. `specs` are from call.InferOutputs(inputs), and every input has a value.
void RunKernel(const OpCall& call, Operands inputs, std::span<const TensorSpec> specs,
               std::span<Tensor> outputs, const KernelSite& site);

// Whether a call has enough data that involving another thread could pay.
bool IsHeavy(Operands inputs, std::span<const TensorSpec> specs);

}  // namespace tf

#endif  // TENSORFLOW_CORE_FRAMEWORK_KERNEL_H_

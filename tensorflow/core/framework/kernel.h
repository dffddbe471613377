#ifndef TENSORFLOW_CORE_FRAMEWORK_KERNEL_H_
#define TENSORFLOW_CORE_FRAMEWORK_KERNEL_H_

#include <cstdint>
#include <memory>
#include <mutex>
#include <span>
#include <string_view>

#include "tensorflow/core/framework/op_call.h"
#include "tensorflow/core/platform/error.h"
#include "tensorflow/core/platform/function_ref.h"

namespace tf {

class VariableStore;

struct RunContext;

// An object that is made on first use. Thread-safe.
class LazyState {
 public:
  std::shared_ptr<void> Get(FunctionRef<std::shared_ptr<void>()> make);

 private:
  std::mutex mutex_;
  std::shared_ptr<void> object_;
};

// Where a kernel runs. An eager call has only a device.
struct KernelSite {
  std::string_view node_name;
  VariableStore* variables = nullptr;
  std::string_view device;       // As it was asked for. Empty leaves the choice.
  LazyState* state = nullptr;    // Lasts from one run of the node to the next.
  RunContext* run = nullptr;     // The executor's, for kernels that call functions.
  uint32_t expiring_inputs = 0;  // Bit i: no other node or input will read this copy of input i.
  uint32_t constant_inputs = 0;  // Bit i: input i is the same tensor in every run.
};

// A kernel's inputs and outputs. The op's shape function has already accepted the inputs.
class KernelContext : public CallContext {
 public:
  KernelContext(const OpCall& call, Operands inputs, std::span<const TensorSpec> specs,
                std::span<Tensor> outputs, const KernelSite& site, Device device)
      : CallContext(call, inputs), specs_(specs), outputs_(outputs), site_(site), device_(device) {}

  const Tensor& input(int i) const { return *inputs_[i].value; }
  const KernelSite& site() const { return site_; }
  Device device() const { return device_; }
  bool is_constant(int input) const { return input < 32 && (site_.constant_inputs >> input & 1); }

  // The node's own object, which `make()` returns as a shared_ptr on first use. Runs that overlap
  // share it. An eager call makes one each time.
  template <typename T, typename F>
  std::shared_ptr<T> State(const F& make) const {
    if (site_.state == nullptr) return make();
    return std::static_pointer_cast<T>(
        site_.state->Get([&]() -> std::shared_ptr<void> { return make(); }));
  }

  int num_outputs() const { return static_cast<int>(outputs_.size()); }
  const TensorSpec& output_spec(int i) const { return specs_[i]; }
  // Allocates an output of the inferred type and shape, for the kernel to fill.
  const Tensor& Allocate(int i);
  // The same for an output whose shape depends on the data.
  const Tensor& Allocate(int i, Shape shape);
  // Like Allocate, but takes over the memory of an input of the same type and size that nothing
  // else needs. For kernels that write each element only after they have read its counterparts.
  const Tensor& AllocateInPlace(int i);
  void set_output(int i, Tensor tensor);

 private:
  std::span<const TensorSpec> specs_;
  std::span<Tensor> outputs_;
  const KernelSite& site_;
  Device device_;
};

// Runs the op's kernel. `specs` are from call.InferOutputs(inputs), and every input has a value.
void RunKernel(const OpCall& call, Operands inputs, std::span<const TensorSpec> specs,
               std::span<Tensor> outputs, const KernelSite& site);

// Whether a call may take so long that involving another thread could pay.
bool IsHeavy(const Op& op, Operands inputs, std::span<const TensorSpec> specs);

}  // namespace tf

#endif  // TENSORFLOW_CORE_FRAMEWORK_KERNEL_H_

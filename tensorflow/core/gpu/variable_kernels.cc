// Reads and updates of variables that live on the GPU.

#include "tensorflow/core/framework/placement.h"
#include "tensorflow/core/framework/variable.h"
#include "tensorflow/core/gpu/launch.h"

namespace tf::gpu {
namespace {

Variable& Target(KernelContext& c) {
  Variable& variable = Variable::FromHandle(c.input(0));
  const DType dtype = c.attr("dtype").AsType();
  Require(variable.dtype() == dtype, "the variable holds ", variable.dtype(), ", not ", dtype);
  return variable;
}

void Assign(KernelContext& c) {
  Variable& variable = Target(c);
  if (c.attr("validate_shape").AsBool() && variable.is_initialized()) {
    Merge(variable.Read().shape(), c.input(1).shape());
  }
  variable.Assign(c.input(1));
}

template <Binary op>
void UpdateWhole(KernelContext& c) {
  const Tensor& delta = c.input(1);
  Target(c).Update([&](const Tensor& current, const Tensor& next) {
    Require(current.shape() == delta.shape(), "the variable has shape ", current.shape(),
            ", but the value has ", delta.shape());
    // Another thread may have given the variable its first value, on the CPU, since the placement.
    Require(current.device() == Device::kGpu, "the variable is still being initialized");
    Combine(op, next, current, delta);
  });
}

TF_REGISTER_KERNEL(VarHandleOp, kGpu, LeaveDataInPlace);
TF_REGISTER_KERNEL(VarIsInitializedOp, kGpu, LeaveDataInPlace);
TF_REGISTER_KERNEL(ReadVariableOp, kGpu,
                   [](KernelContext& c) { c.set_output(0, Target(c).Read()); }, {.float16 = true});
TF_REGISTER_KERNEL(AssignVariableOp, kGpu, Assign, {.float16 = true});
TF_REGISTER_KERNEL(AssignAddVariableOp, kGpu, UpdateWhole<Binary::kAdd>, {.float16 = true});
TF_REGISTER_KERNEL(AssignSubVariableOp, kGpu, UpdateWhole<Binary::kSub>, {.float16 = true});

}  // namespace
}  // namespace tf::gpu

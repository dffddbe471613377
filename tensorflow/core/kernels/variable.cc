// Kernels that create, read and update variables.

#include "tensorflow/core/framework/variable.h"

#include "tensorflow/core/framework/kernel.h"
#include "tensorflow/core/kernels/loops.h"
#include "tensorflow/core/kernels/walk.h"

namespace tf {
namespace {

void Handle(KernelContext& c) {
  const DType dtype = c.attr("dtype").AsType();
  const Shape& shape = c.attr("shape").AsShape();
  const std::string& container = c.attr("container").AsString();
  const std::string& name = c.attr("shared_name").AsString();
  if (c.site().variables != nullptr) {
    const std::string key = Join({container, "/", name.empty() ? c.site().node_name : name});
    return c.set_output(0, c.site().variables->FindOrCreate(key, dtype, shape));
  }
  if (!name.empty() || !container.empty()) {
    Fail(Code::kUnimplemented, "shared_name and container are supported only in a session");
  }
  c.set_output(0, Variable::NewHandle(dtype, shape));
}

Variable& Target(KernelContext& c) {
  Variable& variable = Variable::FromHandle(c.input(0));
  const DType dtype = c.attr("dtype").AsType();
  Require(variable.dtype() == dtype, "the variable holds ", variable.dtype(), ", not ", dtype);
  return variable;
}

template <BinaryLoop Loops::* loop>
void Update(KernelContext& c) {
  const Tensor& delta = c.input(1);
  Target(c).Update([&](const Tensor& current, const Tensor& next) {
    Require(current.shape() == delta.shape(), "the variable has shape ", current.shape(),
            ", but the value has ", delta.shape());
    ApplyBinary(LoopsFor(delta.dtype()).*loop, current, delta, next);
  });
}

TF_REGISTER_KERNEL(VarHandleOp, kCpu, Handle);
TF_REGISTER_KERNEL(ReadVariableOp, kCpu,
                   [](KernelContext& c) { c.set_output(0, Target(c).Read()); },
                   {.all_types = true});
TF_REGISTER_KERNEL(AssignVariableOp, kCpu, [](KernelContext& c) { Target(c).Assign(c.input(1)); },
                   {.all_types = true});
TF_REGISTER_KERNEL(AssignAddVariableOp, kCpu, Update<&Loops::add>);
TF_REGISTER_KERNEL(AssignSubVariableOp, kCpu, Update<&Loops::sub>);

}  // namespace
}  // namespace tf

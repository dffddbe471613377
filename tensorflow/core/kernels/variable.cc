// Kernels that create, read and update variables.

#include "tensorflow/core/framework/variable.h"

#include "tensorflow/core/framework/convert.h"
#include "tensorflow/core/kernels/compute.h"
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

void Combine(Variable& variable, BinaryLoop Loops::* loop, const Tensor& delta) {
  const DType dtype = variable.dtype();
  Require(dtype == delta.dtype(), "the variable holds ", dtype, ", not ", delta.dtype());
  variable.Update([&](const Tensor& current, const Tensor& next) {
    Require(current.shape() == delta.shape(), "the variable has shape ", current.shape(),
            ", but the value has ", delta.shape());
    const DType wide = ComputeType(dtype);
    if (wide == dtype) return ApplyBinary(LoopsFor(dtype).*loop, current, delta, next);
    const Tensor result = Convert(current, wide);
    ApplyBinary(LoopsFor(wide).*loop, result, Convert(delta, wide), result);
    ConvertElements(wide, result.data(), dtype, next.data(), next.size());
  });
}

template <BinaryLoop Loops::* loop>
void Update(KernelContext& c) {
  Combine(Target(c), loop, c.input(1));
}

void Descend(KernelContext& c) {
  Combine(Variable::FromHandle(c.input(0)), &Loops::sub, Compute("Mul", {c.input(1), c.input(2)}));
}

void Assign(KernelContext& c) {
  Variable& variable = Target(c);
  if (c.attr("validate_shape").AsBool() && variable.is_initialized()) {
    Merge(variable.Read().shape(), c.input(1).shape());
  }
  variable.Assign(c.input(1));
}

void IsInitialized(KernelContext& c) {
  c.set_output(0, Tensor::Scalar(DType::kBool, Variable::FromHandle(c.input(0)).is_initialized()));
}

void CurrentShape(KernelContext& c) {
  const Tensor value = Variable::FromHandle(c.input(0)).Read();
  c.set_output(0, Tensor::FromInts(c.attr("out_type").AsType(), value.shape().dims()));
}

TF_REGISTER_KERNEL(PlaceholderWithDefault, kCpu,
                   [](KernelContext& c) { c.set_output(0, c.input(0)); }, {.all_types = true});
TF_REGISTER_KERNEL(VarIsInitializedOp, kCpu, IsInitialized);
TF_REGISTER_KERNEL(VariableShape, kCpu, CurrentShape);
TF_REGISTER_KERNEL(ResourceApplyGradientDescent, kCpu, Descend, {.all_types = true});
TF_REGISTER_KERNEL(VarHandleOp, kCpu, Handle);
TF_REGISTER_KERNEL(ReadVariableOp, kCpu,
                   [](KernelContext& c) { c.set_output(0, Target(c).Read()); },
                   {.all_types = true});
TF_REGISTER_KERNEL(AssignVariableOp, kCpu, Assign, {.all_types = true});
TF_REGISTER_KERNEL(AssignAddVariableOp, kCpu, Update<&Loops::add>, {.all_types = true});
TF_REGISTER_KERNEL(AssignSubVariableOp, kCpu, Update<&Loops::sub>, {.all_types = true});

}  // namespace
}  // namespace tf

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
void Update(KernelContext& c) {
  const Tensor& delta = c.input(1);
  Target(c).Update([&](const Tensor& current, const Tensor& next) {
    Require(current.shape() == delta.shape(), "the variable has shape ", current.shape(),
            ", but the value has ", delta.shape());
    // Another thread may have given the variable its first value, on the CPU, since the placement.
    Require(current.device() == Device::kGpu, "the variable is still being initialized");
    Combine(op, next, current, delta);
  });
}

// The step of an optimizer on an embedding.
template <bool subtract>
void AddRows(KernelContext& c) {
  const Ints rows = c.input(1).ToInts();
  Target(c).Update([&](const Tensor& current, const Tensor& next) {
    Require(current.device() == Device::kGpu, "the variable is still being initialized");
    const Shape& shape = current.shape();
    Require(shape.rank() > 0, "the variable must have at least one axis");
    Ints dims = c.input(1).shape().dims();
    dims.insert(dims.end(), shape.dims().begin() + 1, shape.dims().end());
    const Shape wanted(std::move(dims));
    Require(c.input(2).shape().rank() == 0 || c.input(2).shape() == wanted,
            "the updates must have shape ", wanted, ", not ", c.input(2).shape());
    for (const int64_t row : rows) {
      Require(row >= 0 && row < shape[0], "index ", row, " is not in [0, ", shape[0], ")");
    }
    if (next.data() != current.data()) BroadcastInto(next, current);
    if (wanted.num_elements() == 0) return;
    Tensor updates = Expanded(c.input(2), wanted);
    if (subtract) {
      const Tensor negated(updates.dtype(), wanted, Device::kGpu);
      FillWithZeros(negated);
      Combine(Binary::kSub, negated, negated, updates);
      updates = negated;
    }
    ScatterAdd(TypeOf(next.dtype()), rows.size(), shape.Product(1, shape.rank()), next.data(),
               updates.data(), Uploaded(rows).data<int64_t>());
  });
}

bool AddsFloats(const OpCall& call, Operands inputs) {
  return IsFloating(inputs[2].dtype) && AnyType(call, inputs);
}

TF_REGISTER_KERNEL(VarHandleOp, kGpu, LeaveDataInPlace);
TF_REGISTER_KERNEL(VarIsInitializedOp, kGpu, LeaveDataInPlace);
TF_REGISTER_KERNEL(ReadVariableOp, kGpu,
                   [](KernelContext& c) { c.set_output(0, Target(c).Read()); });
TF_REGISTER_KERNEL(AssignVariableOp, kGpu, Assign);
TF_REGISTER_KERNEL(AssignAddVariableOp, kGpu, Update<Binary::kAdd>);
TF_REGISTER_KERNEL(AssignSubVariableOp, kGpu, Update<Binary::kSub>);
TF_REGISTER_KERNEL(ResourceScatterAdd, kGpu, AddRows<false>,
                   {.host_inputs = 0b10, .accepts = AddsFloats});
TF_REGISTER_KERNEL(ResourceScatterSub, kGpu, AddRows<true>,
                   {.host_inputs = 0b10, .accepts = AddsFloats});

}  // namespace
}  // namespace tf::gpu

#include "tensorflow/core/framework/variable.h"

#include <utility>

#include "tensorflow/core/framework/placement.h"
#include "tensorflow/core/platform/error.h"

namespace tf {

Tensor Variable::NewHandle(DType dtype, Shape shape) {
  return Tensor(DType::kResource, Shape(), std::make_shared<Variable>(dtype, std::move(shape)));
}

Variable& Variable::FromHandle(const Tensor& handle) {
  auto* variable = dynamic_cast<Variable*>(handle.buffer());
  Require(variable != nullptr, "the tensor is not the handle of a variable of this process");
  return *variable;
}

Variable::Variable(DType dtype, Shape shape) : contents_{dtype, std::move(shape)} {}

bool Variable::is_initialized() const {
  std::lock_guard lock(mutex_);
  return value_.valid();
}

void Variable::CheckInitialized() const {
  if (!value_.valid())
    Fail(Code::kFailedPrecondition, "the variable has no value; assign it first");
}

std::optional<LongWork> Variable::BeginCopies(Device other) const {
  if (home_ == Device::kCpu && other == Device::kCpu) return std::nullopt;
  return std::optional<LongWork>(std::in_place);
}

Tensor Variable::Read() const {
  const std::optional<LongWork> copies = BeginCopies(Device::kCpu);
  std::lock_guard lock(mutex_);
  CheckInitialized();
  return value_.device() == Device::kCpu || GpuKernelScope::IsActive() ? value_
                                                                       : value_.On(Device::kCpu);
}

void Variable::Assign(const Tensor& value) {
  Require(value.dtype() == dtype() && shape().CompatibleWith(value.shape()), "cannot assign ",
          value.dtype(), value.shape(), " to a variable of ", dtype(), shape());
  const std::optional<LongWork> copies = BeginCopies(value.device());
  Tensor replacement = value.buffer()->is_private() ? value : value.Clone();
  std::lock_guard lock(mutex_);
  if (value_.valid() && value_.device() != value.device()) replacement = value.On(value_.device());
  std::swap(value_, replacement);
  home_ = value_.device();
}

void Variable::Update(FunctionRef<void(const Tensor&, const Tensor&)> update) {
  const std::optional<LongWork> copies = BeginCopies(Device::kCpu);
  std::lock_guard lock(mutex_);
  CheckInitialized();
  if (value_.device() != Device::kCpu && !GpuKernelScope::IsActive()) {
    const Tensor on_host = value_.On(Device::kCpu);
    update(on_host, on_host);
    value_ = on_host.On(value_.device());
    return;
  }
  if (value_.is_exclusive()) return update(value_, value_);
  Tensor next(dtype(), value_.shape(), value_.device());
  update(value_, next);
  value_ = std::move(next);
}

Tensor VariableStore::FindOrCreate(const std::string& name, FunctionRef<Tensor()> make) {
  std::lock_guard lock(mutex_);
  Tensor& handle = handles_[name];
  if (!handle.valid()) handle = make();
  return handle;
}

Tensor VariableStore::FindOrCreate(const std::string& name, DType dtype, const Shape& shape) {
  const Tensor handle = FindOrCreate(name, [&] { return Variable::NewHandle(dtype, shape); });
  const Variable& variable = Variable::FromHandle(handle);
  Require(variable.dtype() == dtype && variable.shape() == shape, "variable '", name,
          "' already exists as ", variable.dtype(), variable.shape());
  return handle;
}

}  // namespace tf

#ifndef TENSORFLOW_CORE_FRAMEWORK_VARIABLE_H_
#define TENSORFLOW_CORE_FRAMEWORK_VARIABLE_H_

#include <atomic>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <string>

#include "tensorflow/core/framework/tensor.h"
#include "tensorflow/core/platform/function_ref.h"
#include "tensorflow/core/platform/long_work.h"

namespace tf {

// Mutable state. Its handle is a scalar tensor of type kResource, whose buffer it is.
// A value that was read never changes: an update copies the buffer if a reader still shares it.
class Variable final : public Buffer {
 public:
  // Returns the handle of a new variable that has no value yet.
  static Tensor NewHandle(DType dtype, Shape shape);
  // Fails if `handle` is not a variable's.
  static Variable& FromHandle(const Tensor& handle);

  Variable(DType dtype, Shape shape);

  DType dtype() const { return contents_.dtype; }
  const Shape& shape() const { return contents_.shape; }
  const Contents* contents() const override { return &contents_; }
  bool is_initialized() const;
  // A variable stays on the device of its first value. Without one, this is the CPU.
  Device device_of_value() const { return home_; }

  // Read and Update fail with kFailedPrecondition before the first Assign.
  Tensor Read() const;
  void Assign(const Tensor& value);
  // Atomically calls `update(current, next)`, which must fill `next`. They may share memory.
  void Update(FunctionRef<void(const Tensor&, const Tensor&)> update);

 private:
  void CheckInitialized() const;
  // A copy from or to a GPU gives the interpreter's lock up. To take that back while holding
  // `mutex_` could deadlock, so this is called first.
  std::optional<LongWork> BeginCopies(Device other) const;

  const Contents contents_;
  mutable std::mutex mutex_;
  Tensor value_;
  std::atomic<Device> home_ = Device::kCpu;
};

// The variables and tables of a session, by name. Thread-safe.
class VariableStore {
 public:
  Tensor FindOrCreate(const std::string& name, DType dtype, const Shape& shape);
  Tensor FindOrCreate(const std::string& name, FunctionRef<Tensor()> make);

 private:
  std::mutex mutex_;
  std::map<std::string, Tensor> handles_;
};

}  // namespace tf

#endif  // TENSORFLOW_CORE_FRAMEWORK_VARIABLE_H_

#ifndef TENSORFLOW_CORE_RUNTIME_HANDLE_H_
#define TENSORFLOW_CORE_RUNTIME_HANDLE_H_

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

#include "tensorflow/core/framework/gradient.h"
#include "tensorflow/core/framework/graph.h"
#include "tensorflow/core/framework/kernel.h"

namespace tf {

class Trace;

// A tensor on a device that the runtime knows nothing of. Immutable.
class ForeignTensor {
 public:
  ForeignTensor(TensorSpec spec, std::string device);
  virtual ~ForeignTensor();

  const TensorSpec& spec() const { return spec_; }
  const std::string& device_name() const { return device_; }

 private:
  friend class Handle;

  // Copies it from its device. `self` is a handle of it.
  virtual Tensor Fetch(const Value& self) const = 0;

  const TensorSpec spec_;
  const std::string device_;
  mutable LazyState fetched_;
};

// What a program holds as "a tensor": a computed one, or a symbolic edge of a trace.
// Its id is what tapes and captures know it by. Immutable.
class Handle final : public AbstractValue {
 public:
  // `trainable` marks the handle of a variable that tapes watch without being asked.
  static Value Eager(Tensor tensor, bool trainable = false);
  // One that a function takes as an argument, and never copies into its graph as a constant.
  static Value AlwaysCaptured(Tensor tensor);
  static Value Foreign(std::shared_ptr<const ForeignTensor> tensor);
  // The same computed or foreign tensor under a new id.
  static Value Renewed(const Value& value);
  static Value Symbolic(std::shared_ptr<Trace> trace, Edge edge, uint64_t id);
  static uint64_t NewId();

  // Every Value in the runtime is a Handle.
  static const Handle& Of(const Value& value) { return static_cast<const Handle&>(*value); }

  Handle(Tensor tensor, bool trainable, std::shared_ptr<Trace> trace, Edge edge, uint64_t id);

  // That of a foreign tensor has no value.
  Operand operand() const override;
  uint64_t id() const { return id_; }
  bool trainable() const { return trainable_; }
  bool is_always_captured() const { return is_always_captured_; }
  // Null unless it is symbolic.
  Trace* trace() const { return trace_.get(); }
  Edge edge() const { return edge_; }
  // Null unless it is one.
  const ForeignTensor* foreign() const { return foreign_.get(); }
  // Fails if it is symbolic. A foreign tensor is copied from its device, the first time.
  const Tensor& tensor() const;

  [[noreturn]] void FailOutOfScope() const;

 private:
  uint64_t id_;
  Tensor tensor_;
  bool trainable_;
  bool is_always_captured_ = false;
  std::shared_ptr<Trace> trace_;
  Edge edge_;
  std::shared_ptr<const ForeignTensor> foreign_;
};

// Whether a gradient can flow into a value of this type.
constexpr bool CarriesGradient(DType dtype) {
  return IsFloating(PartType(dtype)) || IsOpaque(dtype);
}

// Runs an op on computed values, with no trace or tape involved.
Values Execute(const OpCall& call, Operands inputs, std::string_view device);

}  // namespace tf

#endif  // TENSORFLOW_CORE_RUNTIME_HANDLE_H_

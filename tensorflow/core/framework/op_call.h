#ifndef TENSORFLOW_CORE_FRAMEWORK_OP_CALL_H_
#define TENSORFLOW_CORE_FRAMEWORK_OP_CALL_H_

#include <span>
#include <string_view>
#include <vector>

#include "tensorflow/core/framework/registry.h"
#include "tensorflow/core/framework/tensor.h"

namespace tf {

// What is known about an output before it is computed.
struct TensorSpec {
  DType dtype = DType::kInvalid;
  Shape shape = Shape::Unknown();
  Shape held_shape = Shape::Unknown();  // For a handle: its variable's shape.
};

// A borrowed view of an input, be it a tensor or an edge of a graph.
struct Operand {
  Operand(const Tensor& tensor);
  Operand(const TensorSpec& spec, const Tensor* constant);

  DType dtype;
  const Shape* shape;
  const Shape* held_shape;  // May be null.
  const Tensor* value;      // Null while it is unknown.
};

using Operands = std::span<const Operand>;

// An op with all of its attrs settled.
class OpCall {
 public:
  // Takes type and length attrs from `inputs` and the others from `attrs` or their defaults.
  // Fails if the inputs' number or types do not fit, or an attr is missing or unknown.
  OpCall(const Op& op, Operands inputs, const Attrs& attrs);
  OpCall(const OpCall&);
  OpCall(OpCall&&) noexcept;
  ~OpCall();

  const Op& op() const { return *op_; }
  const AttrValue& attr(std::string_view name) const { return attrs_[op_->FindAttr(name)]; }
  Attrs attrs() const;

  // Runs the op's shape function.
  std::vector<TensorSpec> InferOutputs(Operands inputs) const;

 private:
  void BindInputs(Operands inputs);
  void CompleteAttrs();

  const Op* op_;
  std::vector<AttrValue> attrs_;  // In the order of the op's definition.
};

// What shape functions and kernels both see.
class CallContext {
 public:
  CallContext(const OpCall& call, Operands inputs) : call_(call), inputs_(inputs) {}

  int num_inputs() const { return static_cast<int>(inputs_.size()); }
  const AttrValue& attr(std::string_view name) const { return call_.attr(name); }

 protected:
  const OpCall& call_;
  Operands inputs_;
};

class ShapeContext : public CallContext {
 public:
  ShapeContext(const OpCall& call, Operands inputs, std::span<TensorSpec> outputs)
      : CallContext(call, inputs), outputs_(outputs) {}

  const Shape& input(int i) const { return *inputs_[i].shape; }
  // The same, after a check that its rank can be `rank`. The result has that rank.
  Shape InputOfRank(int i, int rank) const;
  // The input's value, or null while it is unknown.
  const Tensor* value(int i) const { return inputs_[i].value; }
  // The shape of the variable whose handle input `i` is.
  Shape held_shape(int i) const;

  int num_outputs() const { return static_cast<int>(outputs_.size()); }
  // An output that is not set has an unknown shape.
  void set_output(int i, Shape shape);
  void set_held_shape(int i, Shape shape);

 private:
  std::span<TensorSpec> outputs_;
};

}  // namespace tf

#endif  // TENSORFLOW_CORE_FRAMEWORK_OP_CALL_H_

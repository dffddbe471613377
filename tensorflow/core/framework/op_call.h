#ifndef TENSORFLOW_CORE_FRAMEWORK_OP_CALL_H_
#define TENSORFLOW_CORE_FRAMEWORK_OP_CALL_H_

#include <memory>
#include <optional>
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
  Contents contents;  // For a resource or a variant.
  // In a graph, for an integer scalar or vector such as a shape. May be null.
  std::shared_ptr<const PartialInts> ints;
  // In a graph, for a constant and for integers that are all known. May be null.
  std::shared_ptr<const Tensor> value;
};

// A borrowed view of an input, be it a tensor or an edge of a graph.
struct Operand {
  Operand(const Tensor& tensor);
  Operand(const TensorSpec& spec);

  DType dtype;
  const Shape* shape;
  const Contents* contents;  // May be null.
  const PartialInts* ints;   // May be null.
  const Tensor* value;       // Null while it is unknown.
};

using Operands = std::span<const Operand>;

// An op with all of its attrs settled.
class OpCall {
 public:
  // Takes type and length attrs from `inputs` and the others from `attrs` or their defaults.
  // Fails if the inputs' number or types do not fit, or an attr is missing or unknown. If the op
  // takes several lists, `attrs` must settle the lengths of all but one.
  OpCall(const Op& op, Operands inputs, const Attrs& attrs);
  OpCall(const OpCall&);
  OpCall(OpCall&&) noexcept;
  ~OpCall();

  const Op& op() const { return *op_; }
  const AttrValue& attr(std::string_view name) const { return attrs_[op_->FindAttr(name)]; }
  Attrs attrs() const;

  // How many tensors an input or output of the op stands for in this call.
  int64_t Length(const ArgDef& arg) const;

  // Runs the op's shape function, for a node of a graph or just before its kernel.
  std::vector<TensorSpec> InferOutputs(Operands inputs, bool for_graph = false) const;

 private:
  void BindInputs(Operands inputs);
  void BindInput(const ArgDef& arg, Operands tensors);
  void CompleteAttrs();

  const Op* op_;
  std::vector<AttrValue> attrs_;  // In the order of the op's definition.
};

// What shape functions and kernels both see.
class CallContext {
 public:
  CallContext(const OpCall& call, Operands inputs) : call_(call), inputs_(inputs) {}

  const OpCall& call() const { return call_; }
  int num_inputs() const { return static_cast<int>(inputs_.size()); }
  DType input_type(int i) const { return inputs_[i].dtype; }
  const AttrValue& attr(std::string_view name) const { return call_.attr(name); }

 protected:
  const OpCall& call_;
  Operands inputs_;
};

class ShapeContext : public CallContext {
 public:
  ShapeContext(const OpCall& call, Operands inputs, std::span<TensorSpec> outputs, bool for_graph)
      : CallContext(call, inputs), outputs_(outputs), for_graph_(for_graph) {}

  // False just before a kernel, when all shapes and values are known.
  bool for_graph() const { return for_graph_; }

  const Shape& input(int i) const { return *inputs_[i].shape; }
  // The same, after a check that its rank can be `rank`. The result has that rank.
  Shape InputOfRank(int i, int rank) const;
  // The input's value, or null while it is unknown. It may be on any device: use ToInts and its
  // kin.
  const Tensor* value(int i) const { return inputs_[i].value; }
  // What is known of the elements of an integer input; nothing if not even their number is.
  std::optional<PartialInts> ints(int i) const;
  // An integer vector as the shape that it describes. Fails if a known size is negative.
  Shape ValueAsShape(int i) const;
  // What the resource or variant that is input `i` contains.
  Contents contents(int i) const;

  int num_outputs() const { return static_cast<int>(outputs_.size()); }
  // An output that is not set has an unknown shape.
  void set_output(int i, Shape shape);
  void set_contents(int i, Contents contents);
  // Ops that compute with shapes pass on what they know, after set_output and only for_graph().
  void set_ints(int i, PartialInts ints);
  void set_value(int i, Tensor value);

 private:
  std::span<TensorSpec> outputs_;
  bool for_graph_;
};

}  // namespace tf

#endif  // TENSORFLOW_CORE_FRAMEWORK_OP_CALL_H_

// Gradients are written against an Emitter, so the same code runs ops at once under a tape and adds
// nodes to a graph. As they are made of ordinary ops, they can be differentiated in turn.
//
//   TF_REGISTER_GRADIENT(Exp, [](GradientContext& c) { c.Set(0, c.grad() * c.output()); });

#ifndef TENSORFLOW_CORE_FRAMEWORK_GRADIENT_H_
#define TENSORFLOW_CORE_FRAMEWORK_GRADIENT_H_

#include <initializer_list>
#include <memory>
#include <span>
#include <string_view>
#include <vector>

#include "tensorflow/core/framework/op_call.h"

namespace tf {

// A tensor or an edge, as some Emitter represents it.
class AbstractValue {
 public:
  virtual ~AbstractValue() = default;
  virtual Operand operand() const = 0;
};

using Value = std::shared_ptr<const AbstractValue>;
using Values = std::vector<Value>;

class Emitter {
 public:
  virtual ~Emitter() = default;
  virtual Values Emit(const Op& op, std::span<const Value> inputs, const Attrs& attrs) = 0;
  virtual Value Constant(Tensor tensor) = 0;
};

// A value together with its emitter, so that formulas read as formulas.
class Expr {
 public:
  Expr(Emitter& emitter, Value value);
  Expr(const Expr&);
  Expr& operator=(const Expr&);
  ~Expr();

  Emitter& emitter() const { return *emitter_; }
  const Value& value() const { return value_; }
  DType dtype() const;
  const Shape& shape() const;

  // A scalar constant of this value's type.
  Expr Scalar(double number) const;
  // An int64 constant with the same emitter.
  Expr Indices(const Ints& numbers) const;

 private:
  Emitter* emitter_;
  Value value_;
};

// Emits an op with at least one input. Emit returns its first output.
Expr Emit(std::string_view op, std::initializer_list<Expr> inputs, const Attrs& attrs = {});
std::vector<Expr> EmitAll(std::string_view op, std::span<const Expr> inputs, const Attrs& attrs);

Expr operator+(const Expr& x, const Expr& y);
Expr operator-(const Expr& x, const Expr& y);
Expr operator*(const Expr& x, const Expr& y);
Expr operator/(const Expr& x, const Expr& y);
Expr operator-(const Expr& x);

// Adds no op if `x` has that type already.
Expr CastTo(const Expr& x, DType dtype);

// A gradient that is zero but for some rows, as that of a gather is: TensorFlow's IndexedSlices.
// It is no input for an op, so whoever receives a gradient from a tape must call Dense first.
class RowsGradient final : public AbstractValue {
 public:
  // Row i of `values` is added at the place indices[i] of zeros that have the int32 `dense_shape`.
  // `shape` is what is known of that.
  static Value Make(Expr values, Expr indices, Expr dense_shape, Shape shape);
  // The sum of at least one, all for the same tensor.
  static Value Sum(std::span<const Value> terms);
  // Null for a dense gradient, and for none.
  static const RowsGradient* Of(const Value& gradient);

  RowsGradient(Expr values, Expr indices, Expr dense_shape, Shape shape);
  Operand operand() const override { return spec; }

  const Expr values, indices, dense_shape;
  const TensorSpec spec;
};

// The same gradient as an ordinary value. Null stays null.
Value Dense(const Value& gradient);
Values Dense(Values gradients);

// An op that was applied: what its gradient is computed from.
struct AppliedOp {
  OpCall call;
  Values inputs;
  Values outputs;
};

class GradientContext {
 public:
  // `output_grads` has a null for each output that the target does not depend on.
  GradientContext(Emitter& emitter, const AppliedOp& applied, Values output_grads,
                  std::vector<bool> needed);
  ~GradientContext();

  int num_inputs() const { return static_cast<int>(applied_.inputs.size()); }
  int num_outputs() const { return static_cast<int>(applied_.outputs.size()); }
  const AttrValue& attr(std::string_view name) const { return applied_.call.attr(name); }
  Expr input(int i = 0) const;
  Expr output(int i = 0) const;

  bool has_grad(int output) const { return output_grads_[output] != nullptr; }
  // The gradient of the target with respect to an output; zeros if it has none. It is dense.
  Expr grad(int output = 0) const;
  // The same as it came: it may be null or a RowsGradient.
  const Value& raw_grad(int output = 0) const { return output_grads_[output]; }

  // Whether anybody wants the gradient of this input. If not, setting it is harmless.
  bool needs(int input) const { return needed_[input]; }
  void Set(int input, const Expr& gradient);
  void SetRaw(int input, Value gradient);

  // Runs the op's gradient function, and returns a gradient or null for each input.
  Values Run();

 private:
  Emitter& emitter_;
  const AppliedOp& applied_;
  mutable Values output_grads_;  // Each is made dense only once.
  std::vector<bool> needed_;
  Values input_grads_;
};

// The gradient function of an op through which no gradient flows.
void NoGradient(GradientContext&);

}  // namespace tf

#endif  // TENSORFLOW_CORE_FRAMEWORK_GRADIENT_H_

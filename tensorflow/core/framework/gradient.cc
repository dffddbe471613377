#include "tensorflow/core/framework/gradient.h"

#include <utility>

#include "tensorflow/core/platform/error.h"

namespace tf {

Expr::Expr(Emitter& emitter, Value value) : emitter_(&emitter), value_(std::move(value)) {}
Expr::Expr(const Expr&) = default;
Expr& Expr::operator=(const Expr&) = default;
Expr::~Expr() = default;

DType Expr::dtype() const { return value_->operand().dtype; }

const Shape& Expr::shape() const { return *value_->operand().shape; }

Expr Expr::Scalar(double number) const {
  return {*emitter_, emitter_->Constant(Tensor::Scalar(dtype(), number))};
}

Expr Expr::Indices(const Ints& numbers) const {
  return {*emitter_, emitter_->Constant(Tensor::FromInts(DType::kInt64, numbers))};
}

std::vector<Expr> EmitAll(std::string_view op, std::span<const Expr> inputs, const Attrs& attrs) {
  Emitter& emitter = inputs.front().emitter();
  Values values;
  values.reserve(inputs.size());
  for (const Expr& input : inputs) values.push_back(input.value());
  std::vector<Expr> outputs;
  for (Value& output : emitter.Emit(FindOp(op), values, attrs)) {
    outputs.emplace_back(emitter, std::move(output));
  }
  return outputs;
}

Expr Emit(std::string_view op, std::initializer_list<Expr> inputs, const Attrs& attrs) {
  return EmitAll(op, inputs, attrs).front();
}

Expr operator+(const Expr& x, const Expr& y) { return Emit("AddV2", {x, y}); }
Expr operator-(const Expr& x, const Expr& y) { return Emit("Sub", {x, y}); }
Expr operator*(const Expr& x, const Expr& y) { return Emit("Mul", {x, y}); }
Expr operator/(const Expr& x, const Expr& y) { return Emit("RealDiv", {x, y}); }
Expr operator-(const Expr& x) { return Emit("Neg", {x}); }

GradientContext::GradientContext(Emitter& emitter, const AppliedOp& applied, Values output_grads,
                                 std::vector<bool> needed)
    : emitter_(emitter),
      applied_(applied),
      output_grads_(std::move(output_grads)),
      needed_(std::move(needed)),
      input_grads_(applied.inputs.size()) {}

GradientContext::~GradientContext() = default;

Expr GradientContext::input(int i) const { return {emitter_, applied_.inputs[i]}; }

Expr GradientContext::output(int i) const { return {emitter_, applied_.outputs[i]}; }

Expr GradientContext::grad(int i) const {
  return has_grad(i) ? Expr(emitter_, output_grads_[i]) : Emit("ZerosLike", {output(i)});
}

void GradientContext::Set(int input, const Expr& gradient) {
  if (needs(input)) input_grads_[input] = gradient.value();
}

Values GradientContext::Run() {
  const Op& op = applied_.call.op();
  if (op.gradient == nullptr) {
    Throw(Code::kNotFound, Cause::kNoGradient, {"No gradient defined for op ", op.name});
  }
  op.gradient(*this);
  return std::move(input_grads_);
}

void NoGradient(GradientContext&) {}

}  // namespace tf

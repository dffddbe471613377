#include "tensorflow/core/framework/gradient.h"

#include <utility>

#include "tensorflow/core/framework/selection.h"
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

Expr CastTo(const Expr& x, DType dtype) {
  return x.dtype() == dtype ? x : Emit("Cast", {x}, {{"DstT", dtype}});
}

RowsGradient::RowsGradient(Expr values, Expr indices, Expr dense_shape, Shape shape)
    : values(values),
      indices(indices),
      dense_shape(dense_shape),
      spec{values.dtype(), std::move(shape)} {}

Value RowsGradient::Make(Expr values, Expr indices, Expr dense_shape, Shape shape) {
  return std::make_shared<RowsGradient>(values, indices, dense_shape, std::move(shape));
}

const RowsGradient* RowsGradient::Of(const Value& gradient) {
  return dynamic_cast<const RowsGradient*>(gradient.get());
}

Value RowsGradient::Sum(std::span<const Value> terms) {
  if (terms.size() == 1) return terms.front();
  const RowsGradient& first = *Of(terms.front());
  DType index_type = DType::kInt32;
  for (const Value& term : terms) {
    if (Of(term)->indices.dtype() == DType::kInt64) index_type = DType::kInt64;
  }
  std::vector<Expr> values, indices;
  for (const Value& term : terms) {
    values.push_back(Of(term)->values);
    indices.push_back(CastTo(Of(term)->indices, index_type));
  }
  const auto join = [&](std::vector<Expr>& parts) {
    parts.push_back(first.dense_shape.Scalar(0));  // The axis.
    return EmitAll("ConcatV2", parts, {}).front();
  };
  const Expr all_values = join(values), all_indices = join(indices);
  return Make(all_values, all_indices, first.dense_shape, first.spec.shape);
}

Value Dense(const Value& gradient) {
  const RowsGradient* rows = RowsGradient::Of(gradient);
  if (rows == nullptr) return gradient;
  const Expr places = Emit("ExpandDims", {rows->indices, rows->indices.Scalar(-1)});
  const Expr shape = rows->spec.shape.fully_defined() ? places.Indices(rows->spec.shape.dims())
                                                      : CastTo(rows->dense_shape, DType::kInt64);
  return Emit("ScatterNd", {CastTo(places, DType::kInt64), rows->values, shape}).value();
}

Values Dense(Values gradients) {
  for (Value& gradient : gradients) gradient = Dense(gradient);
  return gradients;
}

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
  if (!has_grad(i)) return Emit("ZerosLike", {output(i)});
  output_grads_[i] = Dense(output_grads_[i]);
  return {emitter_, output_grads_[i]};
}

void GradientContext::Set(int input, const Expr& gradient) { SetRaw(input, gradient.value()); }

void GradientContext::SetRaw(int input, Value gradient) {
  if (needs(input)) input_grads_[input] = std::move(gradient);
}

Values GradientContext::Run() {
  const Op& op = applied_.call.op();
  if (op.gradient == nullptr) {
    Throw(Code::kNotFound, Cause::kNoGradient,
          {"No gradient defined for op ", op.name,
           IsMobile() ? ": gradients are not supported on mobile" : ""});
  }
  op.gradient(*this);
  return std::move(input_grads_);
}

void NoGradient(GradientContext&) {}

}  // namespace tf

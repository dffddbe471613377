#include "tensorflow/core/framework/op_call.h"

#include <algorithm>
#include <utility>

#include "tensorflow/core/framework/variable.h"
#include "tensorflow/core/platform/error.h"

namespace tf {
namespace {

constexpr int64_t kMaxListLength = 1 << 24;

void CheckAllowed(const AttrDef& attr, DType dtype) {
  if (attr.allowed_types.empty() || std::ranges::count(attr.allowed_types, dtype) > 0) return;
  std::string names;
  for (const DType allowed : attr.allowed_types)
    names += Join({names.empty() ? "" : ", ", allowed});
  Throw(Code::kInvalidArgument, Cause::kType,
        {"'", attr.name, "' cannot be ", dtype, "; the allowed types are ", names});
}

}  // namespace

Operand::Operand(const Tensor& tensor)
    : dtype(tensor.dtype()),
      shape(&tensor.shape()),
      held_shape(dtype == DType::kResource ? &Variable::FromHandle(tensor).shape() : nullptr),
      value(&tensor) {}

Operand::Operand(const TensorSpec& spec, const Tensor* constant)
    : dtype(spec.dtype), shape(&spec.shape), held_shape(&spec.held_shape), value(constant) {}

OpCall::OpCall(const OpCall&) = default;
OpCall::OpCall(OpCall&&) noexcept = default;
OpCall::~OpCall() = default;

OpCall::OpCall(const Op& op, Operands inputs, const Attrs& attrs)
    : op_(&op), attrs_(op.attrs.size()) {
  try {
    for (const auto& [name, value] : attrs) {
      const int index = op.FindAttr(name);
      Require(value.kind() == op.attrs[index].kind, "attr '", name, "' must be of kind ",
              AttrKindName(op.attrs[index].kind), ", not ", AttrKindName(value.kind()));
      attrs_[index] = value;
    }
    BindInputs(inputs);
    CompleteAttrs();
  } catch (Error& error) {
    error.AddContext(op.name);
    throw;
  }
}

void OpCall::BindInputs(Operands inputs) {
  const int64_t given = inputs.size(), declared = op_->inputs.size();
  const bool has_list =
      std::ranges::any_of(op_->inputs, [](const ArgDef& arg) { return arg.count_attr >= 0; });
  Require(has_list ? given >= declared : given == declared, "expected ",
          has_list ? "at least " : "", declared, " inputs, but got ", given);
  const Operand* input = inputs.data();
  for (const ArgDef& arg : op_->inputs) {
    // An op has at most one list among its inputs, which takes all that the others leave.
    const int64_t count = arg.count_attr >= 0 ? given - declared + 1 : 1;
    if (arg.count_attr >= 0) {
      AttrValue& length = attrs_[arg.count_attr];
      Require(length.kind() == AttrKind::kUnset || length.AsInt() == count, "attr '",
              op_->attrs[arg.count_attr].name, "' must be ", count, ", the length of ", arg.name);
      length = count;
    }
    if (arg.type_attr >= 0 && attrs_[arg.type_attr].kind() == AttrKind::kUnset) {
      attrs_[arg.type_attr] = input->dtype;
    }
    const DType expected = arg.type_attr >= 0 ? attrs_[arg.type_attr].AsType() : arg.dtype;
    for (const Operand* end = input + count; input != end; ++input) {
      if (input->dtype == expected) continue;
      Throw(Code::kInvalidArgument, Cause::kType,
            {"input '", arg.name, "' must be ", expected, ", but is ", input->dtype,
             "; types are never promoted, so cast it"});
    }
  }
}

void OpCall::CompleteAttrs() {
  for (size_t i = 0; i < attrs_.size(); ++i) {
    const AttrDef& def = op_->attrs[i];
    if (attrs_[i].kind() == AttrKind::kUnset) attrs_[i] = def.default_value;
    Require(attrs_[i].kind() != AttrKind::kUnset, "attr '", def.name, "' is missing");
    if (def.kind == AttrKind::kType) CheckAllowed(def, attrs_[i].AsType());
  }
}

Attrs OpCall::attrs() const {
  Attrs named;
  for (size_t i = 0; i < attrs_.size(); ++i) named.push_back({op_->attrs[i].name, attrs_[i]});
  return named;
}

std::vector<TensorSpec> OpCall::InferOutputs(Operands inputs) const {
  std::vector<TensorSpec> outputs;
  try {
    for (const ArgDef& arg : op_->outputs) {
      const int64_t count = arg.count_attr >= 0 ? attrs_[arg.count_attr].AsInt() : 1;
      Require(count >= 0 && count <= kMaxListLength, "cannot have ", count, " outputs");
      const DType dtype = arg.type_attr >= 0 ? attrs_[arg.type_attr].AsType() : arg.dtype;
      for (int64_t i = 0; i < count; ++i) outputs.emplace_back().dtype = dtype;
    }
    ShapeContext context(*this, inputs, outputs);
    op_->shape(context);
  } catch (Error& error) {
    error.AddContext(op_->name);
    throw;
  }
  return outputs;
}

Shape ShapeContext::InputOfRank(int i, int rank) const {
  if (!input(i).has_rank()) return Shape::OfRank(rank);
  Require(input(i).rank() == rank, "input ", i, " must have rank ", rank, ", but has shape ",
          input(i));
  return input(i);
}

Shape ShapeContext::held_shape(int i) const {
  return inputs_[i].held_shape != nullptr ? *inputs_[i].held_shape : Shape::Unknown();
}

void ShapeContext::set_output(int i, Shape shape) { outputs_[i].shape = std::move(shape); }

void ShapeContext::set_held_shape(int i, Shape shape) { outputs_[i].held_shape = std::move(shape); }

}  // namespace tf

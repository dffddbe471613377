#include "tensorflow/core/framework/op_call.h"

#include <algorithm>
#include <utility>

#include "tensorflow/core/platform/error.h"

namespace tf {
namespace {

constexpr int64_t kMaxListLength = 1 << 24;

void CheckAllowed(const AttrDef& attr, DType dtype) {
  if (attr.allowed_types.empty() || std::ranges::count(attr.allowed_types, dtype) > 0) return;
  if (IsComplex(dtype)) Fail(Code::kUnimplemented, "the type ", dtype, " is not supported");
  std::string names;
  for (const DType allowed : attr.allowed_types)
    names += Join({names.empty() ? "" : ", ", allowed});
  Throw(Code::kInvalidArgument, Cause::kType,
        {"'", attr.name, "' cannot be ", dtype, "; the allowed types are ", names});
}

DType TypeOf(const ArgDef& arg, size_t i, const std::vector<AttrValue>& attrs) {
  if (arg.types_attr >= 0) return attrs[arg.types_attr].AsTypes()[i];
  return arg.type_attr >= 0 ? attrs[arg.type_attr].AsType() : arg.dtype;
}

}  // namespace

Operand::Operand(const Tensor& tensor)
    : dtype(tensor.dtype()),
      shape(&tensor.shape()),
      contents(IsOpaque(dtype) ? tensor.buffer()->contents() : nullptr),
      ints(nullptr),
      value(&tensor) {}

Operand::Operand(const TensorSpec& spec)
    : dtype(spec.dtype),
      shape(&spec.shape),
      contents(&spec.contents),
      ints(spec.ints.get()),
      value(spec.value.get()) {}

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

int64_t OpCall::Length(const ArgDef& arg) const {
  if (arg.types_attr >= 0) return std::ssize(attrs_[arg.types_attr].AsTypes());
  if (arg.count_attr < 0) return 1;
  const int64_t count = attrs_[arg.count_attr].AsInt();
  Require(count >= 0 && count <= kMaxListLength, "'", arg.name, "' cannot be ", count, " tensors");
  return count;
}

void OpCall::BindInputs(Operands inputs) {
  const auto is_open = [&](const ArgDef& arg) {
    return arg.is_list() &&
           attrs_[std::max(arg.count_attr, arg.types_attr)].kind() == AttrKind::kUnset;
  };
  // Lists of unsettled length share one attr, and take equal parts of what the others leave.
  int64_t settled = 0, open = 0;
  for (const ArgDef& arg : op_->inputs) is_open(arg) ? ++open : settled += Length(arg);
  const int64_t given = std::ssize(inputs);
  Require(open > 0 ? given >= settled : given == settled, "expected ", open > 0 ? "at least " : "",
          settled, " inputs, but got ", given);
  for (const ArgDef& arg : op_->inputs) {
    const size_t count = is_open(arg) ? (given - settled) / open : Length(arg);
    BindInput(arg, inputs.first(count));
    inputs = inputs.subspan(count);
  }
  Require(inputs.empty(), "the lists among the inputs must be equally long");
}

void OpCall::BindInput(const ArgDef& arg, Operands tensors) {
  const auto is_unset = [&](int attr) {
    return attr >= 0 && attrs_[attr].kind() == AttrKind::kUnset;
  };
  if (is_unset(arg.count_attr)) attrs_[arg.count_attr] = int64_t{std::ssize(tensors)};
  if (is_unset(arg.type_attr) && !tensors.empty()) attrs_[arg.type_attr] = tensors[0].dtype;
  if (is_unset(arg.types_attr)) {
    std::vector<DType> types;
    for (const Operand& tensor : tensors) types.push_back(tensor.dtype);
    attrs_[arg.types_attr] = std::move(types);
  }
  // Shape functions count on the first tensor of a list that gives the op its type.
  Require(arg.type_attr < 0 || !tensors.empty(), "'", arg.name, "' needs at least one tensor");
  for (size_t i = 0; i < tensors.size(); ++i) {
    const DType expected = TypeOf(arg, i, attrs_);
    if (tensors[i].dtype == expected) continue;
    Throw(Code::kInvalidArgument, Cause::kType,
          {"input '", arg.name, "' must be ", expected, ", but is ", tensors[i].dtype,
           "; types are never promoted, so cast it"});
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

std::vector<TensorSpec> OpCall::InferOutputs(Operands inputs, bool for_graph) const {
  std::vector<TensorSpec> outputs;
  try {
    for (const ArgDef& arg : op_->outputs) {
      for (int64_t i = 0, count = Length(arg); i < count; ++i) {
        outputs.emplace_back().dtype = TypeOf(arg, i, attrs_);
      }
    }
    ShapeContext context(*this, inputs, outputs, for_graph);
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

std::optional<PartialInts> ShapeContext::ints(int i) const {
  if (value(i) != nullptr) {
    const Ints known = value(i)->ToInts();
    return PartialInts(known.begin(), known.end());
  }
  if (inputs_[i].ints != nullptr) return *inputs_[i].ints;
  const int64_t count = input(i).num_elements();
  if (count < 0 || count > 2 * kMaxRank) return std::nullopt;
  return PartialInts(count);
}

Shape ShapeContext::ValueAsShape(int i) const {
  InputOfRank(i, 1);
  const std::optional<PartialInts> sizes = ints(i);
  if (!sizes) return Shape::Unknown();
  Ints dims;
  for (const std::optional<int64_t> size : *sizes) {
    Require(size.value_or(0) >= 0, "a size must not be negative, but one is ", size.value_or(0));
    dims.push_back(size.value_or(kUnknownDim));
  }
  return Shape(std::move(dims));
}

Contents ShapeContext::contents(int i) const {
  return inputs_[i].contents != nullptr ? *inputs_[i].contents : Contents();
}

void ShapeContext::set_output(int i, Shape shape) { outputs_[i].shape = std::move(shape); }

void ShapeContext::set_contents(int i, Contents contents) {
  outputs_[i].contents = std::move(contents);
}

void ShapeContext::set_ints(int i, PartialInts ints) {
  TensorSpec& spec = outputs_[i];
  const bool is_index = spec.dtype == DType::kInt32 || spec.dtype == DType::kInt64;
  if (!for_graph_ || !is_index || spec.shape.num_elements() != std::ssize(ints)) return;
  Ints known;
  for (std::optional<int64_t>& item : ints) {
    if (item && spec.dtype == DType::kInt32 && !std::in_range<int32_t>(*item)) item.reset();
    if (item) known.push_back(*item);
  }
  if (known.size() == ints.size()) {
    set_value(i, Tensor::FromInts(spec.dtype, known).Reshaped(spec.shape));
  } else {
    spec.ints = std::make_shared<PartialInts>(std::move(ints));
  }
}

void ShapeContext::set_value(int i, Tensor value) {
  if (for_graph_) outputs_[i].value = std::make_shared<Tensor>(std::move(value));
}

}  // namespace tf

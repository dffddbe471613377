#include "tensorflow/c/call_builder.h"

#include <algorithm>
#include <string>
#include <tuple>
#include <utility>

namespace tf {

FunctionPtr SharedFunctions::Get(std::string_view name) {
  const std::lock_guard lock(mutex);
  Allowance allowance;
  return library.Get(name, allowance);
}

void CallBuilder::Start(std::string_view name, SharedFunctions& functions) {
  op_ = FindOpOrNull(name);
  if (op_ != nullptr) return;
  const std::lock_guard lock(functions.mutex);
  if (!functions.library.Has(name)) FindOp(name);  // It fails.
  Allowance allowance;
  std::tie(op_, given_) = functions.library.CallOf(name, allowance);
}

void CallBuilder::Start(const OpCall& call) {
  op_ = &call.op();
  given_ = call.attrs();
}

void CallBuilder::Try(FunctionRef<void()> step) noexcept {
  if (first_error_) return;
  try {
    step();
  } catch (...) {
    first_error_ = std::current_exception();
  }
}

void CallBuilder::Set(const char* name, FunctionRef<AttrValue()> make, TF_Status* status) noexcept {
  Try([&] {
    if (IsPrivateAttr(name)) return;
    const std::string_view key = op_->attrs[op_->FindAttr(name)].name;
    std::erase_if(given_, [&](const Attr& attr) { return attr.name == key; });
    given_.push_back({key, make()});
  });
  Guard(status, [&] { op(); });
}

void CallBuilder::AddAttrsOf(const CallBuilder& other) noexcept {
  Try([&] {
    const Attrs added = other.attrs();
    given_.insert(given_.begin(), added.begin(), added.end());
  });
}

void CallBuilder::NoteInputList(std::vector<DType> types) {
  if (next_input_ >= op_->inputs.size()) return;
  const ArgDef& arg = op_->inputs[next_input_++];
  if (arg.count_attr >= 0)
    inferred_.push_back({op_->attrs[arg.count_attr].name, int64_t{std::ssize(types)}});
  if (arg.types_attr >= 0) inferred_.push_back({op_->attrs[arg.types_attr].name, std::move(types)});
}

void CallBuilder::ForgetInputs() {
  inferred_.clear();
  next_input_ = 0;
}

const Op& CallBuilder::op() const {
  if (first_error_) std::rethrow_exception(first_error_);
  return *op_;
}

Attrs CallBuilder::attrs() const {
  Attrs attrs = inferred_;  // Of two with one name, the later counts.
  attrs.insert(attrs.end(), given_.begin(), given_.end());
  return attrs;
}

AttrValue StringsFromC(const void* const* values, const size_t* lengths, int count) {
  std::vector<std::string> strings;
  for (const void* value : SpanFromC(values, count))
    strings.emplace_back(BytesFromC(value, *lengths++));
  return strings;
}

AttrValue IntsFromC(const int64_t* values, int count) {
  const std::span items = SpanFromC(values, count);
  return Ints(items.begin(), items.end());
}

AttrValue FloatsFromC(const float* values, int count) {
  const std::span items = SpanFromC(values, count);
  return std::vector<float>(items.begin(), items.end());
}

AttrValue TypesFromC(const TF_DataType* values, int count) {
  std::vector<DType> types;
  for (const TF_DataType type : SpanFromC(values, count)) types.push_back(DTypeFromNumber(type));
  return types;
}

AttrValue ShapesFromC(const int64_t* const* dims, const int* ranks, int count) {
  std::vector<Shape> shapes;
  for (const int rank : SpanFromC(ranks, count)) shapes.push_back(ShapeFromC(*dims++, rank));
  return shapes;
}

AttrValue ConstantFromC(const TF_Tensor* tensor) {
  const Tensor value = TensorFromC(tensor);
  Require(!IsOpaque(value.dtype()), "an attr cannot be a ", value.dtype(), " tensor");
  return value.dtype() == DType::kString ? value : value.Clone();
}

AttrValue FailOnKind(const char* name, const char* kind) {
  Fail(Code::kInvalidArgument, "attr '", name, "' is not of kind ", kind);
}

KindInC KindToC(AttrKind kind) {
  switch (kind) {
    case AttrKind::kBool:
      return {TF_ATTR_BOOL, false};
    case AttrKind::kTensor:
      return {TF_ATTR_TENSOR, false};
    case AttrKind::kInt:
    case AttrKind::kInts:
      return {TF_ATTR_INT, kind == AttrKind::kInts};
    case AttrKind::kFloat:
    case AttrKind::kFloats:
      return {TF_ATTR_FLOAT, kind == AttrKind::kFloats};
    case AttrKind::kType:
    case AttrKind::kTypes:
      return {TF_ATTR_TYPE, kind == AttrKind::kTypes};
    case AttrKind::kString:
    case AttrKind::kStrings:
      return {TF_ATTR_STRING, kind == AttrKind::kStrings};
    case AttrKind::kShape:
    case AttrKind::kShapes:
      return {TF_ATTR_SHAPE, kind == AttrKind::kShapes};
    default:
      return {TF_ATTR_FUNC, kind == AttrKind::kFunctions};
  }
}

int LengthOf(const OpCall& call, const std::vector<ArgDef>& args, std::string_view name) {
  const auto arg = std::ranges::find(args, name, &ArgDef::name);
  Require(arg != args.end(), call.op().name, " has no argument '", name, "'");
  return static_cast<int>(call.Length(*arg));
}

}  // namespace tf

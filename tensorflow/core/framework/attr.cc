#include "tensorflow/core/framework/attr.h"

#include <bit>
#include <utility>

#include "tensorflow/core/platform/error.h"

namespace tf {

const char* AttrKindName(AttrKind kind) {
  constexpr const char* kNames[] = {"unset",        "bool",        "int",         "float",
                                    "type",         "string",      "list(int)",   "shape",
                                    "tensor",       "func",        "list(float)", "list(type)",
                                    "list(string)", "list(shape)", "list(func)"};
  return kNames[static_cast<int>(kind)];
}

AttrValue::AttrValue(float value)
    : kind_(AttrKind::kFloat), number_(std::bit_cast<int32_t>(value)) {}

template <typename T>
AttrValue::AttrValue(AttrKind kind, T object)
    : kind_(kind), object_(std::make_shared<T>(std::move(object))) {}

AttrValue::AttrValue(std::string value) : AttrValue(AttrKind::kString, std::move(value)) {}
AttrValue::AttrValue(Ints value) : AttrValue(AttrKind::kInts, std::move(value)) {}
AttrValue::AttrValue(Shape value) : AttrValue(AttrKind::kShape, std::move(value)) {}
// Whoever prints, compares or serializes an attr reads it on the CPU.
AttrValue::AttrValue(Tensor value)
    : AttrValue(AttrKind::kTensor, value.valid() ? value.On(Device::kCpu) : value) {}
AttrValue::AttrValue(FunctionPtr value) : AttrValue(AttrKind::kFunction, std::move(value)) {}
AttrValue::AttrValue(std::vector<float> value) : AttrValue(AttrKind::kFloats, std::move(value)) {}
AttrValue::AttrValue(std::vector<DType> value) : AttrValue(AttrKind::kTypes, std::move(value)) {}
AttrValue::AttrValue(std::vector<std::string> value)
    : AttrValue(AttrKind::kStrings, std::move(value)) {}
AttrValue::AttrValue(std::vector<Shape> value) : AttrValue(AttrKind::kShapes, std::move(value)) {}
AttrValue::AttrValue(std::vector<FunctionPtr> value)
    : AttrValue(AttrKind::kFunctions, std::move(value)) {}

AttrValue AttrValue::EmptyList(AttrKind kind) {
  if (kind == AttrKind::kInts) return Ints();
  if (kind == AttrKind::kFloats) return std::vector<float>();
  if (kind == AttrKind::kTypes) return std::vector<DType>();
  if (kind == AttrKind::kStrings) return std::vector<std::string>();
  if (kind == AttrKind::kShapes) return std::vector<Shape>();
  if (kind == AttrKind::kFunctions) return std::vector<FunctionPtr>();
  Fail(Code::kInvalidArgument, "a ", AttrKindName(kind), " is not a list");
}

const AttrValue& AttrValue::Expect(AttrKind kind) const {
  if (kind_ != kind) {
    Fail(Code::kInternal, "a ", AttrKindName(kind_), " attr was read as ", AttrKindName(kind));
  }
  return *this;
}

bool AttrValue::AsBool() const { return Expect(AttrKind::kBool).number_ != 0; }

int64_t AttrValue::AsInt() const { return Expect(AttrKind::kInt).number_; }

float AttrValue::AsFloat() const {
  return std::bit_cast<float>(static_cast<int32_t>(Expect(AttrKind::kFloat).number_));
}

DType AttrValue::AsType() const { return static_cast<DType>(Expect(AttrKind::kType).number_); }

template <typename T>
const T& AttrValue::Object(AttrKind kind) const {
  return *static_cast<const T*>(Expect(kind).object_.get());
}

const std::string& AttrValue::AsString() const { return Object<std::string>(AttrKind::kString); }
const Ints& AttrValue::AsInts() const { return Object<Ints>(AttrKind::kInts); }
const Shape& AttrValue::AsShape() const { return Object<Shape>(AttrKind::kShape); }
const Tensor& AttrValue::AsTensor() const { return Object<Tensor>(AttrKind::kTensor); }
const FunctionPtr& AttrValue::AsFunction() const {
  return Object<FunctionPtr>(AttrKind::kFunction);
}
const std::vector<float>& AttrValue::AsFloats() const {
  return Object<std::vector<float>>(AttrKind::kFloats);
}
const std::vector<DType>& AttrValue::AsTypes() const {
  return Object<std::vector<DType>>(AttrKind::kTypes);
}
const std::vector<std::string>& AttrValue::AsStrings() const {
  return Object<std::vector<std::string>>(AttrKind::kStrings);
}
const std::vector<Shape>& AttrValue::AsShapes() const {
  return Object<std::vector<Shape>>(AttrKind::kShapes);
}
const std::vector<FunctionPtr>& AttrValue::AsFunctions() const {
  return Object<std::vector<FunctionPtr>>(AttrKind::kFunctions);
}

}  // namespace tf

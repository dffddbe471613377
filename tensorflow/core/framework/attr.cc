#include "tensorflow/core/framework/attr.h"

#include <bit>
#include <utility>

#include "tensorflow/core/platform/error.h"

namespace tf {

const char* AttrKindName(AttrKind kind) {
  constexpr const char* kNames[] = {"unset",  "bool",      "int",   "float", "type",
                                    "string", "list(int)", "shape", "tensor"};
  return kNames[static_cast<int>(kind)];
}

AttrValue::AttrValue(float value)
    : kind_(AttrKind::kFloat), number_(std::bit_cast<int32_t>(value)) {}
AttrValue::AttrValue(std::string value)
    : kind_(AttrKind::kString), object_(std::make_shared<std::string>(std::move(value))) {}
AttrValue::AttrValue(Ints value)
    : kind_(AttrKind::kInts), object_(std::make_shared<Ints>(std::move(value))) {}
AttrValue::AttrValue(Shape value)
    : kind_(AttrKind::kShape), object_(std::make_shared<Shape>(std::move(value))) {}
AttrValue::AttrValue(Tensor value)
    : kind_(AttrKind::kTensor), object_(std::make_shared<Tensor>(std::move(value))) {}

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

const std::string& AttrValue::AsString() const {
  return *static_cast<const std::string*>(Expect(AttrKind::kString).object_.get());
}

const Ints& AttrValue::AsInts() const {
  return *static_cast<const Ints*>(Expect(AttrKind::kInts).object_.get());
}

const Shape& AttrValue::AsShape() const {
  return *static_cast<const Shape*>(Expect(AttrKind::kShape).object_.get());
}

const Tensor& AttrValue::AsTensor() const {
  return *static_cast<const Tensor*>(Expect(AttrKind::kTensor).object_.get());
}

}  // namespace tf

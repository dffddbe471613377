#ifndef TENSORFLOW_CORE_FRAMEWORK_ATTR_H_
#define TENSORFLOW_CORE_FRAMEWORK_ATTR_H_

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "tensorflow/core/framework/tensor.h"

namespace tf {

struct FunctionBody;
using FunctionPtr = std::shared_ptr<const FunctionBody>;

enum class AttrKind {
  kUnset,
  kBool,
  kInt,
  kFloat,
  kType,
  kString,
  kInts,
  kShape,
  kTensor,
  kFunction,
  kFloats,
  kTypes,
  kStrings,
  kShapes,
  kFunctions,
};
inline constexpr int kAttrKindCount = static_cast<int>(AttrKind::kFunctions) + 1;

// The kind as op definitions spell it, such as "list(int)".
const char* AttrKindName(AttrKind kind);

// A parameter of an op that is fixed when the op is built. Immutable, and cheap to copy.
class AttrValue {
 public:
  AttrValue() = default;
  AttrValue(bool value) : kind_(AttrKind::kBool), number_(value) {}
  AttrValue(int value) : kind_(AttrKind::kInt), number_(value) {}
  AttrValue(int64_t value) : kind_(AttrKind::kInt), number_(value) {}
  AttrValue(DType value) : kind_(AttrKind::kType), number_(static_cast<int>(value)) {}
  AttrValue(float value);
  AttrValue(std::string value);
  AttrValue(const char*) = delete;  // It would become a bool.
  AttrValue(Ints value);
  AttrValue(Shape value);
  AttrValue(Tensor value);
  AttrValue(FunctionPtr value);
  AttrValue(std::vector<float> value);
  AttrValue(std::vector<DType> value);
  AttrValue(std::vector<std::string> value);
  AttrValue(std::vector<Shape> value);
  AttrValue(std::vector<FunctionPtr> value);

  // An empty list of the given kind. Fails if that is not a list's.
  static AttrValue EmptyList(AttrKind kind);

  AttrKind kind() const { return kind_; }

  // Each of these fails if the value is of another kind.
  bool AsBool() const;
  int64_t AsInt() const;
  float AsFloat() const;
  DType AsType() const;
  const std::string& AsString() const;
  const Ints& AsInts() const;
  const Shape& AsShape() const;
  const Tensor& AsTensor() const;
  const FunctionPtr& AsFunction() const;
  const std::vector<float>& AsFloats() const;
  const std::vector<DType>& AsTypes() const;
  const std::vector<std::string>& AsStrings() const;
  const std::vector<Shape>& AsShapes() const;
  const std::vector<FunctionPtr>& AsFunctions() const;

 private:
  template <typename T>
  AttrValue(AttrKind kind, T object);
  template <typename T>
  const T& Object(AttrKind kind) const;
  const AttrValue& Expect(AttrKind kind) const;

  AttrKind kind_ = AttrKind::kUnset;
  int64_t number_ = 0;
  std::shared_ptr<const void> object_;
};

struct Attr {
  std::string_view name;
  AttrValue value;
};

using Attrs = std::vector<Attr>;

}  // namespace tf

#endif  // TENSORFLOW_CORE_FRAMEWORK_ATTR_H_

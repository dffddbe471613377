// Shapes, tensors and attrs, to and from their messages. A null message reads as an empty one.

#ifndef TENSORFLOW_CORE_EXCHANGE_VALUES_H_
#define TENSORFLOW_CORE_EXCHANGE_VALUES_H_

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "tensorflow/core/framework/attr.h"
#include "tensorflow/core/platform/function_ref.h"
#include "tensorflow/core/protos/message.h"

struct tensorflow_AttrValue;
struct tensorflow_TensorProto;
struct tensorflow_TensorShapeProto;

namespace tf {

// A few bytes of a message can stand for any amount of memory, such as one value for all elements
// of a tensor. This caps what one input may add that way.
class Allowance {
 public:
  // Fails with kResourceExhausted once 2 GiB are spent.
  void Spend(int64_t count, int64_t bytes_each);

 private:
  int64_t left_ = int64_t{1} << 31;
};

Shape ShapeFromProto(const tensorflow_TensorShapeProto* proto);
tensorflow_TensorShapeProto* ShapeToProto(const Shape& shape, Arena& arena);

Tensor TensorFromProto(const tensorflow_TensorProto* proto, Allowance& allowance);
// The message borrows the elements of `tensor`.
tensorflow_TensorProto* TensorToProto(const Tensor& tensor, Arena& arena);

// The same, from and to the bytes of a TensorProto.
Tensor ParseTensor(std::string_view bytes);
std::string SerializeTensor(const Tensor& tensor);

using FindFunction = FunctionRef<FunctionPtr(std::string_view name)>;
using NameFunction = FunctionRef<std::string(const FunctionPtr&)>;

// Fails unless the message holds a value of that kind.
AttrValue AttrFromProto(const tensorflow_AttrValue* proto, AttrKind kind, FindFunction find,
                        Allowance& allowance);
// The message borrows from `value`.
tensorflow_AttrValue* AttrToProto(const AttrValue& value, NameFunction name, Arena& arena);
tensorflow_AttrValue* ShapesToProto(const std::vector<Shape>& shapes, Arena& arena);

// The bytes of an AttrValue message, in which a function has its own name.
std::string SerializeAttr(const AttrValue& value);
// The same for a NameAttrList.
std::string SerializeAttrs(std::string_view name, const Attrs& attrs);

// Whether an attr that an op declares is this library's own, and stays out of messages.
inline bool IsPrivateAttr(std::string_view name) { return name.starts_with('_'); }

}  // namespace tf

#endif  // TENSORFLOW_CORE_EXCHANGE_VALUES_H_

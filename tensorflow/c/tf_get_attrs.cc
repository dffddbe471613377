#include <algorithm>
#include <string>
#include <vector>

#include "tensorflow/c/call_builder.h"
#include "tensorflow/c/tf_attrs.h"
#include "tensorflow/core/protos/framework/tensor_shape.upb.h"

namespace tf {
namespace {

using Value = const AttrValue&;

void Read(TF_Operation* oper, const char* name, TF_Status* status, FunctionRef<void(Value)> use) {
  Guard(status, [&] {
    const Node& node = *NodeFromC(oper);
    const bool exists = std::ranges::count(node.call.op().attrs, name, &AttrDef::name) > 0;
    Require(exists && !IsPrivateAttr(name), "Operation '", node.name, "' has no attr named '", name,
            "'.");
    try {
      use(node.call.attr(name));
    } catch (const Error& error) {
      // Asking for the wrong kind is a bug within the runtime, but here it is the caller's mistake.
      if (error.code() != Code::kInternal) throw;
      Fail(Code::kInvalidArgument, "attr '", name, "' is of kind ",
           AttrKindName(node.call.attr(name).kind()));
    }
  });
}

template <typename T>
std::span<const T> AtMost(const std::vector<T>& items, int count) {
  return std::span(items).first(std::clamp<int64_t>(count, 0, items.size()));
}

// Null if there are not so many.
const std::string* NameOfAttr(TF_Operation* oper, int i) {
  for (const AttrDef& attr : NodeFromC(oper)->call.op().attrs) {
    if (!IsPrivateAttr(attr.name) && i-- == 0) return &attr.name;
  }
  return nullptr;
}

std::string SerializeShape(const Shape& shape) {
  Arena arena;
  return TF_SERIALIZE(TensorShapeProto, ShapeToProto(shape, arena));
}

TF_AttrMetadata MetadataOf(Value value) {
  const auto [type, is_list] = KindToC(value.kind());
  TF_AttrMetadata metadata{is_list, -1, type, -1};
  switch (value.kind()) {
    case AttrKind::kString:
      metadata.total_size = value.AsString().size();
      break;
    case AttrKind::kShape:
      metadata.total_size = value.AsShape().rank();
      break;
    case AttrKind::kInts:
      metadata.list_size = value.AsInts().size();
      break;
    case AttrKind::kFloats:
      metadata.list_size = value.AsFloats().size();
      break;
    case AttrKind::kTypes:
      metadata.list_size = value.AsTypes().size();
      break;
    case AttrKind::kFunctions:
      metadata.list_size = value.AsFunctions().size();
      break;
    case AttrKind::kStrings:
      metadata = {true, std::ssize(value.AsStrings()), type, 0};
      for (const std::string& item : value.AsStrings()) metadata.total_size += item.size();
      break;
    case AttrKind::kShapes:
      metadata = {true, std::ssize(value.AsShapes()), type, 0};
      for (const Shape& item : value.AsShapes()) metadata.total_size += item.dims().size();
      break;
    default:
      break;
  }
  return metadata;
}

}  // namespace
}  // namespace tf

using tf::AtMost;
using tf::Read;
using tf::Value;

TF_AttrMetadata TF_OperationGetAttrMetadata(TF_Operation* oper, const char* name,
                                            TF_Status* status) {
  TF_AttrMetadata metadata{};
  Read(oper, name, status, [&](Value attr) { metadata = tf::MetadataOf(attr); });
  return metadata;
}

void TF_OperationGetAttrString(TF_Operation* oper, const char* name, void* value, size_t max_length,
                               TF_Status* status) {
  Read(oper, name, status,
       [&](Value attr) { attr.AsString().copy(static_cast<char*>(value), max_length); });
}

void TF_OperationGetAttrStringList(TF_Operation* oper, const char* name, void** values,
                                   size_t* lengths, int max_values, void* storage,
                                   size_t storage_size, TF_Status* status) {
  Read(oper, name, status, [&](Value attr) {
    char* next = static_cast<char*>(storage);
    for (const std::string& item : AtMost(attr.AsStrings(), max_values)) {
      tf::Require(item.size() <= storage_size, "the storage is too small for the strings");
      *values++ = next;
      *lengths++ = item.size();
      next += item.copy(next, item.size());
      storage_size -= item.size();
    }
  });
}

void TF_OperationGetAttrInt(TF_Operation* oper, const char* name, int64_t* value,
                            TF_Status* status) {
  Read(oper, name, status, [&](Value attr) { *value = attr.AsInt(); });
}

void TF_OperationGetAttrIntList(TF_Operation* oper, const char* name, int64_t* values,
                                int max_values, TF_Status* status) {
  Read(oper, name, status,
       [&](Value attr) { std::ranges::copy(AtMost(attr.AsInts(), max_values), values); });
}

void TF_OperationGetAttrFloat(TF_Operation* oper, const char* name, float* value,
                              TF_Status* status) {
  Read(oper, name, status, [&](Value attr) { *value = attr.AsFloat(); });
}

void TF_OperationGetAttrFloatList(TF_Operation* oper, const char* name, float* values,
                                  int max_values, TF_Status* status) {
  Read(oper, name, status,
       [&](Value attr) { std::ranges::copy(AtMost(attr.AsFloats(), max_values), values); });
}

void TF_OperationGetAttrBool(TF_Operation* oper, const char* name, unsigned char* value,
                             TF_Status* status) {
  Read(oper, name, status, [&](Value attr) { *value = attr.AsBool(); });
}

void TF_OperationGetAttrBoolList(TF_Operation* oper, const char* name, unsigned char*, int,
                                 TF_Status* status) {
  Read(oper, name, status, [&](Value) { tf::FailOnKind(name, "list(bool)"); });
}

void TF_OperationGetAttrType(TF_Operation* oper, const char* name, TF_DataType* value,
                             TF_Status* status) {
  Read(oper, name, status, [&](Value attr) { *value = static_cast<TF_DataType>(attr.AsType()); });
}

void TF_OperationGetAttrTypeList(TF_Operation* oper, const char* name, TF_DataType* values,
                                 int max_values, TF_Status* status) {
  Read(oper, name, status, [&](Value attr) {
    for (const tf::DType item : AtMost(attr.AsTypes(), max_values))
      *values++ = static_cast<TF_DataType>(item);
  });
}

void TF_OperationGetAttrShape(TF_Operation* oper, const char* name, int64_t* value, int num_dims,
                              TF_Status* status) {
  Read(oper, name, status,
       [&](Value attr) { std::ranges::copy(AtMost(attr.AsShape().dims(), num_dims), value); });
}

void TF_OperationGetAttrShapeList(TF_Operation* oper, const char* name, int64_t** dims,
                                  int* num_dims, int num_shapes, int64_t* storage, int storage_size,
                                  TF_Status* status) {
  Read(oper, name, status, [&](Value attr) {
    for (const tf::Shape& item : AtMost(attr.AsShapes(), num_shapes)) {
      storage_size -= static_cast<int>(item.dims().size());
      tf::Require(storage_size >= 0, "the storage is too small for the shapes");
      *num_dims++ = item.rank();
      *dims++ = storage;
      storage = std::ranges::copy(item.dims(), storage).out;
    }
  });
}

void TF_OperationGetAttrTensorShapeProto(TF_Operation* oper, const char* name, TF_Buffer* value,
                                         TF_Status* status) {
  Read(oper, name, status,
       [&](Value attr) { tf::FillBuffer(value, tf::SerializeShape(attr.AsShape())); });
}

void TF_OperationGetAttrTensorShapeProtoList(TF_Operation* oper, const char* name,
                                             TF_Buffer** values, int max_values,
                                             TF_Status* status) {
  Read(oper, name, status, [&](Value attr) {
    for (const tf::Shape& item : AtMost(attr.AsShapes(), max_values))
      *values++ = tf::NewBuffer(tf::SerializeShape(item));
  });
}

void TF_OperationGetAttrTensor(TF_Operation* oper, const char* name, TF_Tensor** value,
                               TF_Status* status) {
  *value = nullptr;
  Read(oper, name, status, [&](Value attr) { *value = tf::TensorToC(attr.AsTensor()).release(); });
}

void TF_OperationGetAttrTensorList(TF_Operation* oper, const char* name, TF_Tensor**, int,
                                   TF_Status* status) {
  Read(oper, name, status, [&](Value) { tf::FailOnKind(name, "list(tensor)"); });
}

void TF_OperationGetAttrValueProto(TF_Operation* oper, const char* name, TF_Buffer* output,
                                   TF_Status* status) {
  Read(oper, name, status, [&](Value attr) { tf::FillBuffer(output, tf::SerializeAttr(attr)); });
}

int TF_OperationGetNumAttrs(TF_Operation* oper) {
  int count = 0;
  while (tf::NameOfAttr(oper, count) != nullptr) ++count;
  return count;
}

int TF_OperationGetAttrNameLength(TF_Operation* oper, int i) {
  const std::string* name = tf::NameOfAttr(oper, i);
  return name != nullptr ? static_cast<int>(name->size()) : -1;
}

void TF_OperationGetAttrName(TF_Operation* oper, int i, char* output, TF_Status* status) {
  tf::Guard(status, [&] {
    const std::string* name = tf::NameOfAttr(oper, i);
    if (name == nullptr) tf::Fail(tf::Code::kOutOfRange, "the operation has no attr ", i);
    name->copy(output, name->size());
  });
}

#include <string>
#include <vector>

#include "tensorflow/c/graph_state.h"
#include "tensorflow/c/tf_attrs.h"
#include "tensorflow/core/protos/framework/attr_value.upb.h"
#include "tensorflow/core/protos/framework/tensor_shape.upb.h"

namespace {

using Desc = TF_OperationDescription;
using tf::AttrValue;

tf::Shape ParseShape(const void* proto, size_t length) {
  tf::Arena arena;
  return tf::ShapeFromProto(TF_PARSE(TensorShapeProto, tf::BytesFromC(proto, length), arena));
}

}  // namespace

void TF_SetAttrString(Desc* desc, const char* name, const void* value, size_t length) {
  desc->builder.Set(name, [&] { return AttrValue(std::string(tf::BytesFromC(value, length))); });
}

void TF_SetAttrStringList(Desc* desc, const char* name, const void* const* values,
                          const size_t* lengths, int count) {
  desc->builder.Set(name, [&] { return tf::StringsFromC(values, lengths, count); });
}

void TF_SetAttrInt(Desc* desc, const char* name, int64_t value) {
  desc->builder.Set(name, [&] { return AttrValue(value); });
}

void TF_SetAttrIntList(Desc* desc, const char* name, const int64_t* values, int count) {
  desc->builder.Set(name, [&] { return tf::IntsFromC(values, count); });
}

void TF_SetAttrFloat(Desc* desc, const char* name, float value) {
  desc->builder.Set(name, [&] { return AttrValue(value); });
}

void TF_SetAttrFloatList(Desc* desc, const char* name, const float* values, int count) {
  desc->builder.Set(name, [&] { return tf::FloatsFromC(values, count); });
}

void TF_SetAttrBool(Desc* desc, const char* name, unsigned char value) {
  desc->builder.Set(name, [&] { return AttrValue(value != 0); });
}

void TF_SetAttrBoolList(Desc* desc, const char* name, const unsigned char*, int) {
  desc->builder.Set(name, [&] { return tf::FailOnKind(name, "list(bool)"); });
}

void TF_SetAttrType(Desc* desc, const char* name, TF_DataType value) {
  desc->builder.Set(name, [&] { return AttrValue(tf::DTypeFromNumber(value)); });
}

void TF_SetAttrTypeList(Desc* desc, const char* name, const TF_DataType* values, int count) {
  desc->builder.Set(name, [&] { return tf::TypesFromC(values, count); });
}

void TF_SetAttrFuncName(Desc* desc, const char* name, const char* value, size_t length) {
  desc->builder.Set(name,
                    [&] { return AttrValue(desc->state->Get(tf::BytesFromC(value, length))); });
}

void TF_SetAttrShape(Desc* desc, const char* name, const int64_t* dims, int num_dims) {
  desc->builder.Set(name, [&] { return AttrValue(tf::ShapeFromC(dims, num_dims)); });
}

void TF_SetAttrShapeList(Desc* desc, const char* name, const int64_t* const* dims,
                         const int* num_dims, int count) {
  desc->builder.Set(name, [&] { return tf::ShapesFromC(dims, num_dims, count); });
}

void TF_SetAttrTensorShapeProto(Desc* desc, const char* name, const void* proto, size_t length,
                                TF_Status* status) {
  desc->builder.Set(name, [&] { return AttrValue(ParseShape(proto, length)); }, status);
}

void TF_SetAttrTensorShapeProtoList(Desc* desc, const char* name, const void* const* protos,
                                    const size_t* lengths, int count, TF_Status* status) {
  const auto make = [&] {
    std::vector<tf::Shape> shapes;
    for (const void* proto : tf::SpanFromC(protos, count))
      shapes.push_back(ParseShape(proto, *lengths++));
    return AttrValue(std::move(shapes));
  };
  desc->builder.Set(name, make, status);
}

void TF_SetAttrTensor(Desc* desc, const char* name, TF_Tensor* value, TF_Status* status) {
  desc->builder.Set(name, [&] { return tf::ConstantFromC(value); }, status);
}

void TF_SetAttrTensorList(Desc* desc, const char* name, TF_Tensor* const*, int, TF_Status* status) {
  desc->builder.Set(name, [&] { return tf::FailOnKind(name, "list(tensor)"); }, status);
}

void TF_SetAttrValueProto(Desc* desc, const char* name, const void* proto, size_t length,
                          TF_Status* status) {
  const auto make = [&] {
    tf::Arena arena;
    tf::Allowance allowance;
    const tf::Op& op = desc->builder.op();
    return tf::AttrFromProto(
        TF_PARSE(AttrValue, tf::BytesFromC(proto, length), arena), op.attrs[op.FindAttr(name)].kind,
        [&](std::string_view function) { return desc->state->Get(function); }, allowance);
  };
  desc->builder.Set(name, make, status);
}

#include <string>
#include <vector>

#include "tensorflow/c/eager/objects.h"
#include "tensorflow/core/exchange/values.h"

using tf::AttrValue;

void TFE_OpSetAttrString(TFE_Op* op, const char* name, const void* value, size_t length) {
  op->builder.Set(name, [&] { return AttrValue(std::string(tf::BytesFromC(value, length))); });
}

void TFE_OpSetAttrInt(TFE_Op* op, const char* name, int64_t value) {
  op->builder.Set(name, [&] { return AttrValue(value); });
}

void TFE_OpSetAttrFloat(TFE_Op* op, const char* name, float value) {
  op->builder.Set(name, [&] { return AttrValue(value); });
}

void TFE_OpSetAttrBool(TFE_Op* op, const char* name, unsigned char value) {
  op->builder.Set(name, [&] { return AttrValue(value != 0); });
}

void TFE_OpSetAttrType(TFE_Op* op, const char* name, TF_DataType value) {
  op->builder.Set(name, [&] { return AttrValue(tf::DTypeFromNumber(value)); });
}

void TFE_OpSetAttrShape(TFE_Op* op, const char* name, const int64_t* dims, int num_dims,
                        TF_Status* status) {
  op->builder.Set(name, [&] { return AttrValue(tf::ShapeFromC(dims, num_dims)); }, status);
}

void TFE_OpSetAttrTensor(TFE_Op* op, const char* name, TF_Tensor* tensor, TF_Status* status) {
  op->builder.Set(name, [&] { return tf::ConstantFromC(tensor); }, status);
}

void TFE_OpSetAttrFunction(TFE_Op* op, const char* name, const TFE_Op* value) {
  TFE_OpSetAttrFunctionName(op, name, value->name.data(), value->name.size());
}

void TFE_OpSetAttrFunctionName(TFE_Op* op, const char* name, const char* data, size_t length) {
  op->builder.Set(
      name, [&] { return AttrValue(op->context->functions.Get(tf::BytesFromC(data, length))); });
}

void TFE_OpSetAttrStringList(TFE_Op* op, const char* name, const void* const* values,
                             const size_t* lengths, int count) {
  op->builder.Set(name, [&] { return tf::StringsFromC(values, lengths, count); });
}

void TFE_OpSetAttrIntList(TFE_Op* op, const char* name, const int64_t* values, int count) {
  op->builder.Set(name, [&] { return tf::IntsFromC(values, count); });
}

void TFE_OpSetAttrFloatList(TFE_Op* op, const char* name, const float* values, int count) {
  op->builder.Set(name, [&] { return tf::FloatsFromC(values, count); });
}

void TFE_OpSetAttrBoolList(TFE_Op* op, const char* name, const unsigned char*, int) {
  op->builder.Set(name, [&] { return tf::FailOnKind(name, "list(bool)"); });
}

void TFE_OpSetAttrTypeList(TFE_Op* op, const char* name, const TF_DataType* values, int count) {
  op->builder.Set(name, [&] { return tf::TypesFromC(values, count); });
}

void TFE_OpSetAttrShapeList(TFE_Op* op, const char* name, const int64_t** dims, const int* num_dims,
                            int count, TF_Status* status) {
  op->builder.Set(name, [&] { return tf::ShapesFromC(dims, num_dims, count); }, status);
}

void TFE_OpSetAttrFunctionList(TFE_Op* op, const char* name, const TFE_Op** values, int count) {
  op->builder.Set(name, [&] {
    std::vector<tf::FunctionPtr> functions;
    for (const TFE_Op* value : tf::SpanFromC(values, count))
      functions.push_back(op->context->functions.Get(value->name));
    return AttrValue(std::move(functions));
  });
}

// A TFE_OpAttrs is its op under another name.
const TFE_OpAttrs* TFE_OpGetAttrs(const TFE_Op* op) {
  return reinterpret_cast<const TFE_OpAttrs*>(op);
}

void TFE_OpAddAttrs(TFE_Op* op, const TFE_OpAttrs* attrs) {
  op->builder.AddAttrsOf(reinterpret_cast<const TFE_Op*>(attrs)->builder);
}

void TFE_OpAttrsSerialize(const TFE_OpAttrs* attrs, TF_Buffer* buf, TF_Status* status) {
  tf::Guard(status, [&] {
    const TFE_Op& op = *reinterpret_cast<const TFE_Op*>(attrs);
    tf::FillBuffer(buf, tf::SerializeAttrs(op.name, op.builder.attrs()));
  });
}

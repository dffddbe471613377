#include "tensorflow/core/framework/dtype.h"

#include "tensorflow/core/platform/error.h"

namespace tf {
namespace {

struct Description {
  DType dtype;
  std::string_view name;
  size_t size;
};

constexpr Description kTypes[] = {
    {DType::kFloat32, "float32", 4},
    {DType::kFloat64, "float64", 8},
    {DType::kInt32, "int32", 4},
    {DType::kInt64, "int64", 8},
    {DType::kBool, "bool", 1},
    {DType::kResource, "resource", 0},
    {DType::kUint8, "uint8", 1},
    {DType::kInt8, "int8", 1},
    {DType::kUint16, "uint16", 2},
    {DType::kInt16, "int16", 2},
    {DType::kUint32, "uint32", 4},
    {DType::kUint64, "uint64", 8},
    {DType::kFloat16, "float16", 2},
    {DType::kBfloat16, "bfloat16", 2},
    {DType::kComplex64, "complex64", 8},
    {DType::kComplex128, "complex128", 16},
    {DType::kString, "string", sizeof(std::string_view)},
    {DType::kVariant, "variant", 0},
};

Description Describe(DType dtype) {
  for (const Description& type : kTypes) {
    if (type.dtype == dtype) return type;
  }
  return {DType::kInvalid, "invalid", 0};
}

}  // namespace

DType DTypeFromNumber(int64_t number) {
  for (const Description& type : kTypes) {
    if (static_cast<int>(type.dtype) == number) return type.dtype;
  }
  Fail(Code::kUnimplemented, "data type number ", number,
       " is not supported; use a floating, complex or integer type, bool or string");
}

DType DTypeFromName(std::string_view name) {
  for (const Description& type : kTypes) {
    if (type.name == name) return type.dtype;
  }
  return DType::kInvalid;
}

size_t SizeOf(DType dtype) { return Describe(dtype).size; }

void AppendTo(std::string& out, DType dtype) { out += Describe(dtype).name; }

void FailOnDType(DType dtype) { Fail(Code::kUnimplemented, "there is no kernel for ", dtype); }

}  // namespace tf

#ifndef TENSORFLOW_CORE_FRAMEWORK_DTYPE_H_
#define TENSORFLOW_CORE_FRAMEWORK_DTYPE_H_

#include <cstddef>
#include <cstdint>
#include <limits>
#include <string>
#include <string_view>

namespace tf {

// The numbers are those of TF_DataType.
enum class DType : int {
  kInvalid = 0,
  kFloat32 = 1,
  kFloat64 = 2,
  kInt32 = 3,
  kUint8 = 4,
  kInt16 = 5,
  kInt8 = 6,
  kString = 7,  // An element is a std::string_view.
  kComplex64 = 8,
  kInt64 = 9,
  kBool = 10,
  kBfloat16 = 14,
  kUint16 = 17,
  kComplex128 = 18,
  kFloat16 = 19,
  kResource = 20,  // A scalar whose buffer is some mutable object, such as a variable.
  kVariant = 21,   // A scalar whose buffer is some immutable object, such as a dataset.
  kUint32 = 22,
  kUint64 = 23,
};

// Converts a TF_DataType; fails with kUnimplemented if this library lacks that type.
DType DTypeFromNumber(int64_t number);

// Returns kInvalid for an unknown name.
DType DTypeFromName(std::string_view name);

// Bytes an element, or 0 for kResource and kVariant.
size_t SizeOf(DType dtype);

constexpr bool IsFloating(DType dtype) {
  return dtype == DType::kFloat32 || dtype == DType::kFloat64 || dtype == DType::kFloat16 ||
         dtype == DType::kBfloat16;
}

constexpr bool IsComplex(DType dtype) {
  return dtype == DType::kComplex64 || dtype == DType::kComplex128;
}

// A complex element is its real part and then its imaginary part, both of this type. Any other type
// is its own.
constexpr DType PartType(DType dtype) {
  if (dtype == DType::kComplex64) return DType::kFloat32;
  return dtype == DType::kComplex128 ? DType::kFloat64 : dtype;
}

constexpr bool IsUnsigned(DType dtype) {
  return dtype == DType::kUint8 || dtype == DType::kUint16 || dtype == DType::kUint32 ||
         dtype == DType::kUint64;
}

constexpr bool IsInteger(DType dtype) {
  return dtype == DType::kInt32 || dtype == DType::kInt64 || dtype == DType::kInt8 ||
         dtype == DType::kInt16 || IsUnsigned(dtype);
}

// The largest finite value of a floating type.
constexpr double LargestFloat(DType dtype) {
  if (dtype == DType::kFloat16) return 65504;
  if (dtype == DType::kBfloat16) return 0x1.fep127;
  return dtype == DType::kFloat32 ? std::numeric_limits<float>::max()
                                  : std::numeric_limits<double>::max();
}

// Whether the buffer is an object, and not an array of elements.
constexpr bool IsOpaque(DType dtype) {
  return dtype == DType::kResource || dtype == DType::kVariant;
}

// The type in which kernels compute on `dtype`: float32 for the 16-bit floats, int32 or int64 for
// every integer, and otherwise `dtype` itself. Few instantiations keep the library small.
constexpr DType ComputeType(DType dtype) {
  if (dtype == DType::kFloat16 || dtype == DType::kBfloat16) return DType::kFloat32;
  if (dtype == DType::kUint32 || dtype == DType::kUint64) return DType::kInt64;
  return IsInteger(dtype) && dtype != DType::kInt64 ? DType::kInt32 : dtype;
}

void AppendTo(std::string& out, DType dtype);

[[noreturn]] void FailOnDType(DType dtype);

// These call `f` with a zero of the C++ type for `dtype`, which must be its own ComputeType:
//
//   VisitFloating(x.dtype(), [&]<typename T>(T) { Compute(x.data<T>()); });
template <typename F>
decltype(auto) VisitFloating(DType dtype, const F& f) {
  if (dtype == DType::kFloat32) return f(float{});
  if (dtype == DType::kFloat64) return f(double{});
  FailOnDType(dtype);
}

template <typename F>
decltype(auto) VisitInteger(DType dtype, const F& f) {
  if (dtype == DType::kInt32) return f(int32_t{});
  if (dtype == DType::kInt64) return f(int64_t{});
  FailOnDType(dtype);
}

template <typename F>
decltype(auto) VisitNumeric(DType dtype, const F& f) {
  return IsFloating(dtype) ? VisitFloating(dtype, f) : VisitInteger(dtype, f);
}

template <typename F>
decltype(auto) VisitPlain(DType dtype, const F& f) {
  return dtype == DType::kBool ? f(bool{}) : VisitNumeric(dtype, f);
}

}  // namespace tf

#endif  // TENSORFLOW_CORE_FRAMEWORK_DTYPE_H_

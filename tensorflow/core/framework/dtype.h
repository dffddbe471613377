#ifndef TENSORFLOW_CORE_FRAMEWORK_DTYPE_H_
#define TENSORFLOW_CORE_FRAMEWORK_DTYPE_H_

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

namespace tf {

// The numbers are those of TF_DataType.
enum class DType : int {
  kInvalid = 0,
  kFloat32 = 1,
  kFloat64 = 2,
  kInt32 = 3,
  kInt64 = 9,
  kBool = 10,
  kResource = 20,
};

// Converts a TF_DataType; fails with kUnimplemented if this library lacks that type.
DType DTypeFromNumber(int64_t number);

// Returns kInvalid for an unknown name.
DType DTypeFromName(std::string_view name);

// Bytes an element, or 0 for a type that is not plain data.
size_t SizeOf(DType dtype);

constexpr bool IsFloating(DType dtype) {
  return dtype == DType::kFloat32 || dtype == DType::kFloat64;
}

void AppendTo(std::string& out, DType dtype);

[[noreturn]] void FailOnDType(DType dtype);

// These call `f` with a zero of the C++ type for `dtype`:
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

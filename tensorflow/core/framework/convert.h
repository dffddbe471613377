// Conversions between the numeric types and bool.

#ifndef TENSORFLOW_CORE_FRAMEWORK_CONVERT_H_
#define TENSORFLOW_CORE_FRAMEWORK_CONVERT_H_

#include <cstdint>

#include "tensorflow/core/framework/tensor.h"

namespace tf {

// Converts `count` elements. Floats round to nearest, and lose their fraction on the way to an
// integer. Integers wrap. Fails with kUnimplemented if a type is not a number or bool, or if an
// imaginary part would be lost.
void ConvertElements(DType from, const void* in, DType to, void* out, int64_t count);

// `x` itself if it has that type. It must be on the CPU.
Tensor Convert(const Tensor& x, DType dtype);

// `x` in its ComputeType. Fails with kUnimplemented on a uint64 that int64 cannot hold.
Tensor Widen(const Tensor& x);

}  // namespace tf

#endif  // TENSORFLOW_CORE_FRAMEWORK_CONVERT_H_

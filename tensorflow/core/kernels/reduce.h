// The parts of the reductions that other kernels use.

#ifndef TENSORFLOW_CORE_KERNELS_REDUCE_H_
#define TENSORFLOW_CORE_KERNELS_REDUCE_H_

#include "tensorflow/core/framework/tensor.h"

namespace tf {

// Sums each run of `length` elements of `x`, which is not empty, and returns a vector.
Tensor SumRows(const Tensor& x, int64_t length);

// The lowest or the highest finite value of a numeric type, as a scalar of its ComputeType.
Tensor FiniteBound(DType dtype, bool lowest);

}  // namespace tf

#endif  // TENSORFLOW_CORE_KERNELS_REDUCE_H_

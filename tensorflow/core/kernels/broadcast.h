// Broadcasting that keeps the vectors full when the last axis is short.

#ifndef TENSORFLOW_CORE_KERNELS_BROADCAST_H_
#define TENSORFLOW_CORE_KERNELS_BROADCAST_H_

#include "tensorflow/core/framework/tensor.h"
#include "tensorflow/core/kernels/loops.h"

namespace tf {

// Fills `out` like ApplyBinary. It may be the memory of an input of its own size.
void Combine(BinaryLoop loop, const Tensor& x, const Tensor& y, const Tensor& out);

}  // namespace tf

#endif  // TENSORFLOW_CORE_KERNELS_BROADCAST_H_

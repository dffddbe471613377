// Matrix products by cuBLAS, which is opened when the first one is needed.

#ifndef TENSORFLOW_CORE_GPU_CUBLAS_H_
#define TENSORFLOW_CORE_GPU_CUBLAS_H_

#include <cstdint>

#include "tensorflow/core/framework/dtype.h"

namespace tf::gpu {

// Whether the library could be opened. If not, the first call says so on the standard error stream.
bool HasCublas();

// Row-major matrices, `stride` elements apart.
struct Factor {
  const void* data;
  bool transposed;
  int64_t stride;
};

// Queues out[i] = a[i] b[i] for `batch` products of [m, k] by [k, n]. No size may be 0.
// Products of float16 are summed in float32.
void Multiply(DType dtype, int batch, int m, int n, int k, Factor a, Factor b, void* out);

}  // namespace tf::gpu

#endif  // TENSORFLOW_CORE_GPU_CUBLAS_H_

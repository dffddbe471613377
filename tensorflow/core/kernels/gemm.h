// Matrix products for other kernels, in float32, float64, int32 or int64.

#ifndef TENSORFLOW_CORE_KERNELS_GEMM_H_
#define TENSORFLOW_CORE_KERNELS_GEMM_H_

#include <cstdint>

#include "tensorflow/core/framework/tensor.h"

namespace tf {

// A product of [m, k] and [k, n], once the inputs are transposed. No size is 0. A stride is the
// number of elements from one stored row to the next.
struct Product {
  int64_t m, n, k;
  bool transpose_a = false, transpose_b = false;
  int64_t a_stride = transpose_a ? m : k, b_stride = transpose_b ? k : n, out_stride = n;
  bool accumulate = false;  // Adds to the output.

  int64_t OffsetInA(int64_t row, int64_t i) const {
    return transpose_a ? i * a_stride + row : row * a_stride + i;
  }
  int64_t OffsetInB(int64_t i, int64_t col) const {
    return transpose_b ? col * b_stride + i : i * b_stride + col;
  }
};

// For a part of a kernel's work, which it has shared out among the threads already.
void Gemm(DType dtype, const Product& product, const void* a, const void* b, void* out);

// Fills `out` as BatchMatMulV2 would, in parallel. The three shapes must fit, and may be empty.
void MultiplyMatrices(const Tensor& a, const Tensor& b, bool transpose_a, bool transpose_b,
                      const Tensor& out);

}  // namespace tf

#endif  // TENSORFLOW_CORE_KERNELS_GEMM_H_

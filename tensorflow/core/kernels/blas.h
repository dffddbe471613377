// The floating-point products beneath gemm.h. blas.cc asks OpenBLAS or Apple's Accelerate, and
// blas_mobile.cc does without either.

#ifndef TENSORFLOW_CORE_KERNELS_BLAS_H_
#define TENSORFLOW_CORE_KERNELS_BLAS_H_

#include <algorithm>
#include <cstdint>

#include "tensorflow/core/kernels/gemm.h"

namespace tf {

// Every size and stride fits in 31 bits.
void BlasProduct(const Product& product, const float* a, const float* b, float* out);
void BlasProduct(const Product& product, const double* a, const double* b, double* out);

// The same by our own vector loops.
void HighwayProduct(const Product& product, const float* a, const float* b, float* out);

// The same by plain loops, which multiply and add in the type `Sum`.
template <typename Sum, typename T>
void PlainProduct(const Product& p, const T* a, const T* b, T* out) {
  for (int64_t row = 0; row < p.m; ++row, out += p.out_stride) {
    if (!p.accumulate) std::fill_n(out, p.n, 0);
    for (int64_t i = 0; i < p.k; ++i) {
      const Sum factor = a[p.OffsetInA(row, i)];
      for (int64_t col = 0; col < p.n; ++col) out[col] += factor * b[p.OffsetInB(i, col)];
    }
  }
}

}  // namespace tf

#endif  // TENSORFLOW_CORE_KERNELS_BLAS_H_

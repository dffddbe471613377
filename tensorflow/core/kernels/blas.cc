#include "tensorflow/core/kernels/blas.h"

#include <cblas.h>

namespace tf {
namespace {

template <typename T>
void Multiply(auto gemm, auto gemv, const Product& p, const T* a, const T* b, T* out) {
  if (p.m == 1) {  // gemm would spend most of its time on packing `b`.
    if (!p.accumulate) std::fill_n(out, p.n, 0);
    return gemv(CblasRowMajor, p.transpose_b ? CblasNoTrans : CblasTrans, p.transpose_b ? p.n : p.k,
                p.transpose_b ? p.k : p.n, 1, b, p.b_stride, a, p.transpose_a ? p.a_stride : 1, 1,
                out, 1);
  }
  gemm(CblasRowMajor, p.transpose_a ? CblasTrans : CblasNoTrans,
       p.transpose_b ? CblasTrans : CblasNoTrans, p.m, p.n, p.k, 1, a, p.a_stride, b, p.b_stride,
       p.accumulate, out, p.out_stride);
}

}  // namespace

void BlasProduct(const Product& product, const float* a, const float* b, float* out) {
  Multiply(cblas_sgemm, cblas_sgemv, product, a, b, out);
}

void BlasProduct(const Product& product, const double* a, const double* b, double* out) {
  Multiply(cblas_dgemm, cblas_dgemv, product, a, b, out);
}

}  // namespace tf

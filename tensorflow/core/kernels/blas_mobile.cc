#include "tensorflow/core/kernels/blas.h"

namespace tf {

void BlasProduct(const Product& product, const float* a, const float* b, float* out) {
  HighwayProduct(product, a, b, out);
}

// Models for phones hardly use float64, so it gets no vector code.
void BlasProduct(const Product& product, const double* a, const double* b, double* out) {
  PlainProduct<double>(product, a, b, out);
}

}  // namespace tf

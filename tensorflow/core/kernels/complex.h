#ifndef TENSORFLOW_CORE_KERNELS_COMPLEX_H_
#define TENSORFLOW_CORE_KERNELS_COMPLEX_H_

#include "tensorflow/core/framework/kernel.h"

namespace tf {

// Of a complex tensor.
Tensor RealPart(const Tensor& x);
Tensor IsNonzero(const Tensor& x);

// The kernel of Sign for a complex input.
void ComplexSign(KernelContext& c);

}  // namespace tf

#endif  // TENSORFLOW_CORE_KERNELS_COMPLEX_H_

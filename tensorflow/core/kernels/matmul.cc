// Matrix products.

#include "tensorflow/core/framework/convert.h"
#include "tensorflow/core/framework/kernel.h"
#include "tensorflow/core/kernels/gemm.h"

namespace tf {
namespace {

void MatMul(KernelContext& c) {
  MultiplyMatrices(c.input(0), c.input(1), c.attr("transpose_a").AsBool(),
                   c.attr("transpose_b").AsBool(), c.Allocate(0));
}

void BatchMatMul(KernelContext& c) {
  const Tensor& out = c.Allocate(0);
  MultiplyMatrices(Convert(c.input(0), out.dtype()), Convert(c.input(1), out.dtype()),
                   c.attr("adj_x").AsBool(), c.attr("adj_y").AsBool(), out);
}

TF_REGISTER_KERNEL(MatMul, kCpu, MatMul);
TF_REGISTER_KERNEL(BatchMatMul, kCpu, BatchMatMul);
TF_REGISTER_KERNEL(BatchMatMulV2, kCpu, BatchMatMul);
TF_REGISTER_KERNEL(BatchMatMulV3, kCpu, BatchMatMul);

}  // namespace
}  // namespace tf

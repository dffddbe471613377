// Matrix products. Constant float32 weights are packed once; all else goes to BLAS.

#include "tensorflow/core/framework/convert.h"
#include "tensorflow/core/framework/kernel.h"
#include "tensorflow/core/kernels/epilogue.h"
#include "tensorflow/core/kernels/gemm.h"
#include "tensorflow/core/kernels/packed_product.h"

namespace tf {
namespace {

void Multiply(KernelContext& c, bool transpose_a, bool transpose_b, const Epilogue& epilogue) {
  const Tensor& out = c.Allocate(0);
  if (out.size() == 0) return;
  const Tensor a = Convert(c.input(0), out.dtype()), b = Convert(c.input(1), out.dtype());
  const int64_t k = a.shape()[a.shape().rank() - 1 - transpose_a], n = out.shape().dims().back();
  if (out.dtype() != DType::kFloat32 || !c.is_constant(1) || transpose_a || k == 0 ||
      b.size() != k * n) {
    MultiplyMatrices(a, b, transpose_a, transpose_b, out);
    return epilogue.Apply(out);
  }
  const auto weights = c.State<PackedWeights>([&] {
    return std::make_shared<PackedWeights>(b.data<float>(), k, n, transpose_b ? 1 : n,
                                           transpose_b ? k : 1);
  });
  MultiplyPacked({.data = a.data<float>(), .pixels = {out.size() / n, k}, .runs = {{0, k}}},
                 *weights, epilogue, out);
}

void MatMul(KernelContext& c, const Epilogue& epilogue) {
  Multiply(c, c.attr("transpose_a").AsBool(), c.attr("transpose_b").AsBool(), epilogue);
}

void BatchMatMul(KernelContext& c) {
  Multiply(c, c.attr("adj_x").AsBool(), c.attr("adj_y").AsBool(), {});
}

TF_REGISTER_KERNEL(MatMul, kCpu, [](KernelContext& c) { MatMul(c, {}); });
TF_REGISTER_KERNEL(_FusedMatMul, kCpu, [](KernelContext& c) { MatMul(c, Epilogue::Of(c)); });
TF_REGISTER_KERNEL(BatchMatMul, kCpu, BatchMatMul);
TF_REGISTER_KERNEL(BatchMatMulV2, kCpu, BatchMatMul);
TF_REGISTER_KERNEL(BatchMatMulV3, kCpu, BatchMatMul);

}  // namespace
}  // namespace tf

// Matrix products.

#include <algorithm>
#include <climits>

#include "tensorflow/core/gpu/cublas.h"
#include "tensorflow/core/gpu/launch.h"

namespace tf::gpu {
namespace {

// cuBLAS steps through a batch evenly, so a factor that repeats only in part is written out.
Tensor WithBatchOf(const Tensor& x, const Shape& out) {
  const int rank = x.shape().rank();
  if (x.shape().Product(0, rank - 2) == 1) return x;
  Ints dims = out.dims();
  std::copy_n(x.shape().dims().end() - 2, 2, dims.end() - 2);
  return Expanded(x, Shape(dims));
}

void Product(KernelContext& c, bool transpose_a, bool transpose_b) {
  const Tensor& out = c.Allocate(0);
  if (out.size() == 0 || c.input(0).size() == 0) return FillWithZeros(out);
  const Shape& shape = out.shape();
  const int rank = shape.rank();
  const Tensor a = WithBatchOf(c.input(0), shape), b = WithBatchOf(c.input(1), shape);
  const int64_t batch = shape.Product(0, rank - 2), m = shape[rank - 2], n = shape[rank - 1];
  const int64_t k = a.shape()[a.shape().rank() - (transpose_a ? 2 : 1)];
  Require(batch <= INT_MAX, "cuBLAS takes at most ", INT_MAX, " products at once");
  const Factor left = {a.data(), transpose_a, a.size() == m * k ? 0 : m * k};
  const Factor right = {b.data(), transpose_b, b.size() == k * n ? 0 : k * n};
  // A batch times one matrix is one tall product.
  const bool is_tall = right.stride == 0 && !transpose_a && batch * m <= INT_MAX;
  Multiply(out.dtype(), is_tall ? 1 : batch, is_tall ? batch * m : m, n, k, left, right,
           out.data());
}

void MatMul(KernelContext& c) {
  Product(c, c.attr("transpose_a").AsBool(), c.attr("transpose_b").AsBool());
}

void BatchMatMul(KernelContext& c) {
  Product(c, c.attr("adj_x").AsBool(), c.attr("adj_y").AsBool());
}

bool CublasCan(const OpCall& call, Operands inputs) {
  const auto fits = [&](const Operand& x) {
    return x.dtype == inputs[0].dtype && std::ranges::max(x.shape->dims()) <= INT_MAX;
  };
  const bool keeps_type =
      call.op().name != "BatchMatMulV3" || call.attr("Tout").AsType() == inputs[0].dtype;
  return keeps_type && Floats(call, inputs) && std::ranges::all_of(inputs, fits) && HasCublas();
}

TF_REGISTER_KERNEL(MatMul, kGpu, MatMul, {.float16 = true, .accepts = CublasCan});
TF_REGISTER_KERNEL(BatchMatMul, kGpu, BatchMatMul, {.float16 = true, .accepts = CublasCan});
TF_REGISTER_KERNEL(BatchMatMulV2, kGpu, BatchMatMul, {.float16 = true, .accepts = CublasCan});
TF_REGISTER_KERNEL(BatchMatMulV3, kGpu, BatchMatMul, {.float16 = true, .accepts = CublasCan});

}  // namespace
}  // namespace tf::gpu

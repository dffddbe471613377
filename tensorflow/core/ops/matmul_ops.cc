// Matrix products.

#include <utility>

#include "tensorflow/core/framework/fusion.h"
#include "tensorflow/core/ops/shape_fns.h"

namespace tf {
namespace {

Shape BatchOf(const Shape& x) { return Shape(Ints(x.dims().begin(), x.dims().end() - 2)); }

Shape ProductShape(const Shape& a, const Shape& b, bool transpose_a, bool transpose_b) {
  if (!a.has_rank() || !b.has_rank()) return Shape::Unknown();
  Require(a.rank() >= 2 && b.rank() >= 2, "both inputs need at least 2 axes, but have shapes ", a,
          " and ", b);
  const int a_batch = a.rank() - 2, b_batch = b.rank() - 2;
  const int64_t a_depth = a[a_batch + !transpose_a], b_depth = b[b_batch + transpose_b];
  Require(a_depth == b_depth || a_depth == kUnknownDim || b_depth == kUnknownDim,
          "Matrix size-incompatible: In[0]: ", a, ", In[1]: ", b);
  Ints dims = Broadcast(BatchOf(a), BatchOf(b)).dims();
  dims.insert(dims.end(), {a[a_batch + transpose_a], b[b_batch + !transpose_b]});
  return Shape(std::move(dims));
}

Shape MatrixProductShape(ShapeContext& c) {
  return ProductShape(c.InputOfRank(0, 2), c.InputOfRank(1, 2), c.attr("transpose_a").AsBool(),
                      c.attr("transpose_b").AsBool());
}

void BatchMatMulShape(ShapeContext& c) {
  c.set_output(
      0, ProductShape(c.input(0), c.input(1), c.attr("adj_x").AsBool(), c.attr("adj_y").AsBool()));
}

void EqualBatchesShape(ShapeContext& c) {
  const Shape &x = c.input(0), &y = c.input(1);
  Require(x.rank() < 2 || y.rank() < 2 || BatchOf(x).CompatibleWith(BatchOf(y)),
          "the batch axes must be the same, but the shapes are ", x, " and ", y);
  BatchMatMulShape(c);
}

// The attrs `grad_*` only tell compilers where a product came from.
#define TRANSPOSE_ATTRS "transpose_a: bool = false; transpose_b: bool = false"
#define ADJOINT_ATTRS \
  "adj_x: bool = false; adj_y: bool = false; grad_x: bool = false; grad_y: bool = false"

TF_REGISTER_OP(
    MatMul, .inputs = "a: T; b: T", .outputs = "product: T",
    .attrs = TRANSPOSE_ATTRS "; T: numeric; grad_a: bool = false; grad_b: bool = false",
    .shape = [](ShapeContext& c) { c.set_output(0, MatrixProductShape(c)); },
    .doc = "Multiplies two matrices.");

TF_REGISTER_OP(
    _FusedMatMul, .inputs = "a: T; b: T; args: num_args * T", .outputs = "product: T",
    .attrs = TRANSPOSE_ATTRS
    "; T: floating; num_args: int; fused_ops: list(string) = []; "
    "epsilon: float = 0.0001; leakyrelu_alpha: float = 0.2",
    .shape = [](ShapeContext& c) { SetFusedOutput(c, MatrixProductShape(c), 1); },
    .doc = "Computes MatMul and then the `fused_ops`.");

TF_REGISTER_OP(BatchMatMul, .inputs = "x: T; y: T", .outputs = "output: T",
               .attrs = "T: numeric; " ADJOINT_ATTRS, .shape = EqualBatchesShape,
               .doc = "Multiplies the matrices in the last two axes.");

TF_REGISTER_OP(BatchMatMulV2, .inputs = "x: T; y: T", .outputs = "output: T",
               .attrs = "T: numeric; " ADJOINT_ATTRS, .shape = BatchMatMulShape,
               .doc = "Multiplies the matrices in the last two axes, and broadcasts the others.");

TF_REGISTER_OP(BatchMatMulV3, .inputs = "x: Ta; y: Tb", .outputs = "output: Tout",
               .attrs = "Ta: numeric; Tb: numeric; Tout: numeric; " ADJOINT_ATTRS,
               .shape = BatchMatMulShape,
               .doc = "Computes BatchMatMulV2 of the inputs, converted to the output's type.");

}  // namespace
}  // namespace tf

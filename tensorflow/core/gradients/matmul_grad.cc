// Gradients of matrix products.

#include "tensorflow/core/gradients/helpers.h"

namespace tf {
namespace {

// `op` multiplies matrices, and its attrs `flag_a` and `flag_b` transpose them first.
void ProductGrad(GradientContext& c, const char* op, const char* flag_a, const char* flag_b) {
  const Expr g = c.grad();
  const auto convert = [](const Expr& x, const Expr& like) {
    return x.dtype() == like.dtype() ? x : CastLike(x, like);
  };
  const Expr a = convert(c.input(0), g), b = convert(c.input(1), g);
  const bool ta = c.attr(flag_a).AsBool(), tb = c.attr(flag_b).AsBool();
  const auto set = [&](int i, const Expr& x, bool tx, const Expr& y, bool ty) {
    if (!c.needs(i)) return;
    const Expr product = Emit(op, {x, y}, {{flag_a, tx}, {flag_b, ty}});
    const bool batched = product.shape().rank() != 2;
    c.Set(i, convert(batched ? Unbroadcast(product, c.input(i)) : product, c.input(i)));
  };
  ta ? set(0, b, tb, g, true) : set(0, g, false, b, !tb);
  tb ? set(1, g, true, a, ta) : set(1, a, !ta, g, false);
}

void BatchMatMulGrad(GradientContext& c) { ProductGrad(c, "BatchMatMulV2", "adj_x", "adj_y"); }

TF_REGISTER_GRADIENT(MatMul, [](GradientContext& c) {
  ProductGrad(c, "MatMul", "transpose_a", "transpose_b");
});
TF_REGISTER_GRADIENT(BatchMatMul, BatchMatMulGrad);
TF_REGISTER_GRADIENT(BatchMatMulV2, BatchMatMulGrad);
TF_REGISTER_GRADIENT(BatchMatMulV3, BatchMatMulGrad);

}  // namespace
}  // namespace tf

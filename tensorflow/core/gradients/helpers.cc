#include "tensorflow/core/gradients/helpers.h"

namespace tf {
namespace {

bool SameKnownShape(const Expr& a, const Expr& b) {
  return a.shape().fully_defined() && a.shape() == b.shape();
}

}  // namespace

Expr ShapeOf(const Expr& x) {
  if (x.shape().fully_defined()) return x.Indices(x.shape().dims());
  return Emit("Shape", {x}, {{"out_type", DType::kInt64}});
}

Expr ReshapeLike(const Expr& x, const Expr& like) {
  return SameKnownShape(x, like) ? x : Emit("Reshape", {x, ShapeOf(like)});
}

Expr BroadcastLike(const Expr& x, const Expr& like) {
  return SameKnownShape(x, like) ? x : Emit("BroadcastTo", {x, ShapeOf(like)});
}

Expr Unbroadcast(const Expr& grad, const Expr& like) {
  if (SameKnownShape(grad, like)) return grad;
  const Shape &from = grad.shape(), &to = like.shape();
  if (!from.has_rank() || !to.fully_defined()) {
    const Expr axes = Emit("BroadcastGradientArgs", {ShapeOf(like), ShapeOf(grad)});
    return ReshapeLike(Emit("Sum", {grad, axes}), like);
  }
  Ints axes;
  const int added = from.rank() - to.rank();
  for (int i = 0; i < from.rank(); ++i) {
    if (i < added || to[i - added] == 1) axes.push_back(i);
  }
  return ReshapeLike(Emit("Sum", {grad, grad.Indices(axes)}), like);
}

Expr ReduceKeepingDims(const char* op, const Expr& x, const Expr& axes) {
  return Emit(op, {x, axes}, {{"keep_dims", true}});
}

Expr CastLike(const Expr& x, const Expr& like) {
  return Emit("Cast", {x}, {{"DstT", like.dtype()}});
}

Expr Select(const Expr& condition, const Expr& yes, const Expr& no) {
  return Emit("SelectV2", {condition, yes, no});
}

void PassGradient(GradientContext& c) { c.Set(0, c.grad()); }

}  // namespace tf

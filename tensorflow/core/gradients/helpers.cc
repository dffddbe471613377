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

Expr ShapeOf(const Expr& x, DType dtype) {
  if (!x.shape().fully_defined()) return Emit("Shape", {x}, {{"out_type", dtype}});
  return Sizes(x, x.shape(), dtype);
}

Expr Sizes(const Expr& any, const Shape& shape, DType dtype) {
  return {any.emitter(), any.emitter().Constant(Tensor::FromInts(dtype, shape.dims()))};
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

Expr CastLike(const Expr& x, const Expr& like) { return CastTo(x, like.dtype()); }

Expr Select(const Expr& condition, const Expr& yes, const Expr& no) {
  return Emit("SelectV2", {condition, yes, no});
}

Expr ProductOfOthers(const Expr& x, int axis) {
  const Expr along = x.Indices({}).Scalar(axis);
  const Expr before = Emit("Cumprod", {x, along}, {{"exclusive", true}});
  return before * Emit("Cumprod", {x, along}, {{"exclusive", true}, {"reverse", true}});
}

Expr ScatterAdd(const Expr& indices, const Expr& updates, const Expr& shape) {
  const Expr wide = CastLike(indices, shape);
  if (indices.shape().rank() >= 2) return Emit("ScatterNd", {wide, updates, shape});
  // TensorFlow's ScatterNd takes no single index.
  const Expr zero = shape.Scalar(0);
  return Emit("ScatterNd",
              {Emit("ExpandDims", {wide, zero}), Emit("ExpandDims", {updates, zero}), shape});
}

Expr GatherGradient(const Expr& grad, const Expr& shape, const Expr& indices, const Expr& axis,
                    int64_t batch_dims) {
  const Expr zero = shape.Scalar(0), one = shape.Scalar(1), last = shape.Scalar(-1);
  const Tensor* known = axis.value()->operand().value;
  if (known != nullptr && known->ToInt() == 0) {
    return ScatterAdd(Emit("ExpandDims", {indices, last}), grad, shape);
  }
  // With the axes up to `axis` merged, the same gather on their row numbers says where rows go.
  const Expr rank = Emit("Size", {shape}, {{"out_type", DType::kInt64}});
  const Expr split = Emit("Pack", {Emit("FloorMod", {CastLike(axis, shape), rank}) + one});
  const Expr outer = Emit("Slice", {shape, shape.Indices({0}), split});
  const Expr inner = Emit("Slice", {shape, split, shape.Indices({-1})});
  const Expr count = Emit("Prod", {outer, zero});
  const Expr numbers = Emit("Reshape", {Emit("Range", {zero, count, one}), outer});
  const Expr rows = Emit("GatherV2", {numbers, indices, last}, {{"batch_dims", batch_dims}});
  const Expr merged = Emit("ConcatV2", {Emit("Pack", {count}), inner, zero});
  return Emit("Reshape", {ScatterAdd(Emit("ExpandDims", {rows, last}), grad, merged), shape});
}

Value GatheredRows(const Expr& grad, const Expr& indices, const Expr& dense_shape,
                   const Shape& shape) {
  if (indices.shape().rank() == 1) return RowsGradient::Make(grad, indices, dense_shape, shape);
  const Expr all = indices.Indices({-1}), flat = Emit("Reshape", {indices, all});
  const Expr row = Emit("Slice", {dense_shape, indices.Indices({1}), all});
  const Expr sizes = Emit("ConcatV2", {ShapeOf(flat, DType::kInt32), row, row.Scalar(0)});
  return RowsGradient::Make(Emit("Reshape", {grad, sizes}), flat, dense_shape, shape);
}

void PassGradient(GradientContext& c) { c.SetRaw(0, c.raw_grad()); }

}  // namespace tf

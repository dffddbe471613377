// The gradient of a list is a list of the same length.

#include "tensorflow/core/gradients/helpers.h"

namespace tf {
namespace {

Attrs Typed(const GradientContext& c) { return {{"element_dtype", c.attr("element_dtype")}}; }

Expr Int32(const Expr& any, const Tensor& value) {
  return {any.emitter(), any.emitter().Constant(value)};
}

Expr AnyShape(const Expr& any) { return Int32(any, Tensor::Scalar(DType::kInt32, -1)); }

Expr Sizes(const Expr& x) { return IsOpaque(x.dtype()) ? AnyShape(x) : Emit("Shape", {x}); }

Expr RowSizes(const Expr& x) { return Emit("Slice", {Sizes(x), x.Indices({1}), x.Indices({-1})}); }

Expr ResizeLike(const Expr& list, const Expr& like) {
  return Emit("TensorListResize", {list, Emit("TensorListLength", {like})});
}

TF_REGISTER_GRADIENT(TensorListSetItem, [](GradientContext& c) {
  const Expr index = c.input(1), item = c.input(2);
  if (c.needs(2)) c.Set(2, Emit("TensorListGetItem", {c.grad(), index, Sizes(item)}, Typed(c)));
  if (!c.needs(0)) return;
  const Expr rest = Emit("TensorListSetItem", {c.grad(), index, Emit("ZerosLike", {item})});
  c.Set(0, c.attr("resize_if_index_out_of_bounds").AsBool() ? ResizeLike(rest, c.input(0)) : rest);
});

TF_REGISTER_GRADIENT(TensorListGetItem, [](GradientContext& c) {
  c.Set(0, Emit("TensorListSetItem", {Emit("ZerosLike", {c.input(0)}), c.input(1), c.grad()}));
});

TF_REGISTER_GRADIENT(TensorListPushBack, [](GradientContext& c) {
  const std::vector<Expr> popped =
      EmitAll("TensorListPopBack", std::vector{c.grad(), Sizes(c.input(1))}, Typed(c));
  c.Set(0, popped[0]);
  c.Set(1, popped[1]);
});

TF_REGISTER_GRADIENT(TensorListPopBack, [](GradientContext& c) {
  c.Set(0, Emit("TensorListPushBack", {c.grad(0), c.grad(1)}));
});

TF_REGISTER_GRADIENT(TensorListResize,
                     [](GradientContext& c) { c.Set(0, ResizeLike(c.grad(), c.input(0))); });

TF_REGISTER_GRADIENT(TensorListStack, [](GradientContext& c) {
  c.Set(0, Emit("TensorListFromTensor", {c.grad(), AnyShape(c.grad())}));
});

TF_REGISTER_GRADIENT(TensorListFromTensor, [](GradientContext& c) {
  c.Set(0, ReshapeLike(Emit("TensorListStack", {c.grad(), RowSizes(c.input(0))}, Typed(c)),
                       c.input(0)));
});

TF_REGISTER_GRADIENT(TensorListGather, [](GradientContext& c) {
  const Expr rows =
      Emit("UnsortedSegmentSum", {c.grad(), c.input(1), Emit("TensorListLength", {c.input(0)})});
  c.Set(0, Emit("TensorListFromTensor", {rows, AnyShape(rows)}));
});

TF_REGISTER_GRADIENT(TensorListScatterIntoExistingList, [](GradientContext& c) {
  const Expr rows = c.input(1), indices = c.input(2);
  if (c.needs(1)) c.Set(1, Emit("TensorListGather", {c.grad(), indices, RowSizes(rows)}, Typed(c)));
  if (!c.needs(0)) return;
  const Expr zeros = Emit("ZerosLike", {rows});
  c.Set(0, ResizeLike(Emit("TensorListScatterIntoExistingList", {c.grad(), zeros, indices}),
                      c.input(0)));
});

TF_REGISTER_GRADIENT(TensorListConcatV2, [](GradientContext& c) {
  c.Set(0, Emit("TensorListSplit", {c.grad(0), AnyShape(c.input(0)), c.output(1)}));
});

TF_REGISTER_GRADIENT(TensorListSplit, [](GradientContext& c) {
  const Expr x = c.input(0), any_rows = Int32(x, Tensor::FromInts(DType::kInt32, {-1}));
  const Expr sizes =
      Emit("ConcatV2", {any_rows, RowSizes(x), Int32(x, Tensor::Scalar(DType::kInt32, 0))});
  c.Set(0, ReshapeLike(Emit("TensorListConcatV2", {c.grad(), sizes, c.input(2)}, Typed(c)), x));
});

}  // namespace
}  // namespace tf

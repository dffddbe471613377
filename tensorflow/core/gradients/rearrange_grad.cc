// Gradients of the ops that reorder elements: each is the op that undoes the order.

#include "tensorflow/core/gradients/helpers.h"

namespace tf {
namespace {

void ReverseSequenceGrad(GradientContext& c) {
  c.Set(0, Emit("ReverseSequence", {c.grad(), c.input(1)},
                {{"seq_dim", c.attr("seq_dim")}, {"batch_dim", c.attr("batch_dim")}}));
}

template <bool to_depth>
void DepthGrad(GradientContext& c) {
  c.Set(0, Emit(to_depth ? "DepthToSpace" : "SpaceToDepth", {c.grad()},
                {{"block_size", c.attr("block_size")}}));
}

template <bool to_batch>
void BatchGrad(GradientContext& c) {
  c.Set(0,
        Emit(to_batch ? "BatchToSpaceND" : "SpaceToBatchND", {c.grad(), c.input(1), c.input(2)}));
}

void SelectGrad(GradientContext& c) {
  const Expr grad = c.grad(), zeros = Emit("ZerosLike", {grad});
  c.Set(1, Emit("Select", {c.input(0), grad, zeros}));
  c.Set(2, Emit("Select", {c.input(0), zeros, grad}));
}

TF_REGISTER_GRADIENT(ReverseV2, [](GradientContext& c) {
  c.Set(0, Emit("ReverseV2", {c.grad(), c.input(1)}));
});
TF_REGISTER_GRADIENT(ReverseSequence, ReverseSequenceGrad);
TF_REGISTER_GRADIENT(Roll, [](GradientContext& c) {
  c.Set(0, Emit("Roll", {c.grad(), -c.input(1), c.input(2)}));
});
TF_REGISTER_GRADIENT(SpaceToDepth, DepthGrad<true>);
TF_REGISTER_GRADIENT(DepthToSpace, DepthGrad<false>);
TF_REGISTER_GRADIENT(SpaceToBatchND, BatchGrad<true>);
TF_REGISTER_GRADIENT(BatchToSpaceND, BatchGrad<false>);
TF_REGISTER_GRADIENT(EnsureShape, PassGradient);
TF_REGISTER_GRADIENT(Select, SelectGrad);

}  // namespace
}  // namespace tf

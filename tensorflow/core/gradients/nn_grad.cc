// Gradients of activations and losses.

#include "tensorflow/core/gradients/helpers.h"

namespace tf {
namespace {

Expr SumOverClasses(const Expr& x) { return ReduceKeepingDims("Sum", x, x.Indices({-1})); }

Expr ThroughSoftmax(const Expr& grad, const Expr& softmax) {
  return (grad - SumOverClasses(grad * softmax)) * softmax;
}

void ReluGradGrad(GradientContext& c) {
  if (c.needs(0)) c.Set(0, Emit("ReluGrad", {c.grad(), c.input(1)}));
  if (c.needs(1)) c.Set(1, Emit("ZerosLike", {c.input(1)}));
}

void LogSoftmaxGrad(GradientContext& c) {
  c.Set(0, c.grad() - SumOverClasses(c.grad()) * Emit("Exp", {c.output()}));
}

// The second output is softmax - labels. It has a gradient of its own in second derivatives.
void CrossEntropyGrad(GradientContext& c) {
  const Expr loss_grad = Emit("ExpandDims", {c.grad(0), c.grad(0).Indices({1})});
  const auto logits = [&] { return BroadcastLike(c.input(0), c.output(1)); };
  if (c.needs(0)) {
    Expr grad = loss_grad * c.output(1);
    if (c.has_grad(1)) grad = grad + ThroughSoftmax(c.grad(1), Emit("Softmax", {logits()}));
    c.Set(0, Unbroadcast(grad, c.input(0)));
  }
  if (c.needs(1)) {
    Expr grad = -loss_grad * Emit("LogSoftmax", {logits()});
    if (c.has_grad(1)) grad = grad - c.grad(1);
    c.Set(1, Unbroadcast(grad, c.input(1)));
  }
}

TF_REGISTER_GRADIENT(Relu, [](GradientContext& c) {
  c.Set(0, Emit("ReluGrad", {c.grad(), c.output()}));
});
TF_REGISTER_GRADIENT(ReluGrad, ReluGradGrad);
TF_REGISTER_GRADIENT(Softmax,
                     [](GradientContext& c) { c.Set(0, ThroughSoftmax(c.grad(), c.output())); });
TF_REGISTER_GRADIENT(LogSoftmax, LogSoftmaxGrad);
TF_REGISTER_GRADIENT(SoftmaxCrossEntropyWithLogits, CrossEntropyGrad);
TF_REGISTER_GRADIENT(SparseSoftmaxCrossEntropyWithLogits, CrossEntropyGrad);

}  // namespace
}  // namespace tf

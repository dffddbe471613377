// Gradients of activations, losses and rankings.

#include "tensorflow/core/gradients/helpers.h"
#include "tensorflow/core/platform/error.h"

namespace tf {
namespace {

Expr SumOverClasses(const Expr& x) { return ReduceKeepingDims("Sum", x, x.Indices({-1})); }

Expr ThroughSoftmax(const Expr& grad, const Expr& softmax) {
  return (grad - SumOverClasses(grad * softmax)) * softmax;
}

// The op NAME##Grad is linear in its first input. `curvature` multiplies by the derivative of its
// slope by the second.
#define SLOPE_GRADIENT(name, attrs, curvature)                          \
  TF_REGISTER_GRADIENT(name##Grad, [](GradientContext& c) {             \
    const Expr x = c.input(1);                                          \
    if (c.needs(0)) c.Set(0, Emit(#name "Grad", {c.grad(), x}, attrs)); \
    if (c.needs(1)) c.Set(1, curvature(c.grad() * c.input(0), x));      \
  })

// That second input is the activation's input or output, as `given` says.
#define ACTIVATION_GRADIENTS(name, given, attrs, curvature)     \
  TF_REGISTER_GRADIENT(name, [](GradientContext& c) {           \
    c.Set(0, Emit(#name "Grad", {c.grad(), c.given()}, attrs)); \
  });                                                           \
  SLOPE_GRADIENT(name, attrs, curvature)

Expr Flat(const Expr&, const Expr& x) { return Emit("ZerosLike", {x}); }

Expr BelowZero(const Expr& g, const Expr& y) {
  return Select(Emit("Less", {y, y.Scalar(0)}), g, g.Scalar(0));
}

Expr SoftplusCurvature(const Expr& g, const Expr& x) {
  return g * Emit("Sigmoid", {x}) * Emit("Sigmoid", {-x});
}

Expr SoftsignCurvature(const Expr& g, const Expr& x) {
  const Expr base = x.Scalar(1) + Emit("Abs", {x});
  return x.Scalar(-2) * g * Emit("Sign", {x}) / (base * base * base);
}

Attrs AlphaOf(GradientContext& c) { return {{"alpha", c.attr("alpha")}}; }

ACTIVATION_GRADIENTS(Relu, output, {}, Flat);
ACTIVATION_GRADIENTS(Relu6, output, {}, Flat);
ACTIVATION_GRADIENTS(LeakyRelu, input, AlphaOf(c), Flat);
ACTIVATION_GRADIENTS(Softplus, input, {}, SoftplusCurvature);
ACTIVATION_GRADIENTS(Softsign, input, {}, SoftsignCurvature);
SLOPE_GRADIENT(Elu, {}, BelowZero);
SLOPE_GRADIENT(Selu, {}, BelowZero);

// It comes from the input, since far below 0 the output has rounded to its limit.
Expr EluSlope(const Expr& x) { return Emit("Exp", {Emit("Minimum", {x, x.Scalar(0)})}); }

void SeluGrad(GradientContext& c) {
  const Expr x = c.input(), above = x.Scalar(1.0507009873554805);
  const Expr below = x.Scalar(1.7580993408473768) * EluSlope(x);
  c.Set(0, c.grad() * Select(Emit("GreaterEqual", {x, x.Scalar(0)}), above, below));
}

// The values were gathered along the last axis, with all other axes as the batch.
void TopKGrad(GradientContext& c) {
  if (!c.has_grad(0)) return;
  const Expr x = c.input(0);
  if (!x.shape().has_rank()) Fail(Code::kUnimplemented, "the gradient of top_k needs a known rank");
  const Expr sizes = ShapeOf(x);
  const int last = x.shape().rank() - 1;
  c.Set(0, ReshapeLike(GatherGradient(c.grad(), sizes, CastLike(c.output(1), sizes),
                                      sizes.Scalar(last), last),
                       x));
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

TF_REGISTER_GRADIENT(Elu, [](GradientContext& c) { c.Set(0, c.grad() * EluSlope(c.input())); });
TF_REGISTER_GRADIENT(Selu, SeluGrad);
TF_REGISTER_GRADIENT(TopKV2, TopKGrad);
TF_REGISTER_GRADIENT(L2Loss, [](GradientContext& c) { c.Set(0, c.input() * c.grad()); });
TF_REGISTER_GRADIENT(Softmax,
                     [](GradientContext& c) { c.Set(0, ThroughSoftmax(c.grad(), c.output())); });
TF_REGISTER_GRADIENT(LogSoftmax, LogSoftmaxGrad);
TF_REGISTER_GRADIENT(SoftmaxCrossEntropyWithLogits, CrossEntropyGrad);
TF_REGISTER_GRADIENT(SparseSoftmaxCrossEntropyWithLogits, CrossEntropyGrad);

}  // namespace
}  // namespace tf

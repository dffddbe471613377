// Gradients of the array ops, and of reading a variable.

#include "tensorflow/core/gradients/helpers.h"
#include "tensorflow/core/platform/error.h"

namespace tf {
namespace {

void ReshapeGrad(GradientContext& c) { c.Set(0, ReshapeLike(c.grad(), c.input())); }

void TransposeGrad(GradientContext& c) {
  const Expr perm = c.input(1);
  if (const Tensor* known = perm.value()->operand().value) {
    const Ints axes = known->ToInts();
    Ints inverse(axes.size());
    for (size_t i = 0; i < axes.size(); ++i) inverse[CanonicalAxis(axes[i], axes.size())] = i;
    return c.Set(0, Emit("Transpose", {c.grad(), perm.Indices(inverse)}));
  }
  const Expr rank = Emit("Size", {perm}, {{"out_type", perm.dtype()}});
  const Expr inverse = Emit("InvertPermutation", {Emit("FloorMod", {perm, rank})});
  c.Set(0, Emit("Transpose", {c.grad(), inverse}));
}

void PackGrad(GradientContext& c) {
  const Expr grad = c.grad();
  const std::vector<Expr> parts =
      EmitAll("Unpack", {&grad, 1}, {{"num", c.num_inputs()}, {"axis", c.attr("axis")}});
  for (int i = 0; i < c.num_inputs(); ++i) c.Set(i, parts[i]);
}

void UnpackGrad(GradientContext& c) {
  std::vector<Expr> parts;
  for (int i = 0; i < c.num_outputs(); ++i) parts.push_back(c.grad(i));
  c.Set(0, EmitAll("Pack", parts, {{"axis", c.attr("axis")}}).front());
}

void SelectGrad(GradientContext& c) {
  const Expr grad = c.grad(), zero = grad.Scalar(0);
  if (c.needs(1)) c.Set(1, Unbroadcast(Select(c.input(0), grad, zero), c.input(1)));
  if (c.needs(2)) c.Set(2, Unbroadcast(Select(c.input(0), zero, grad), c.input(2)));
}

template <int input>
void BroadcastGrad(GradientContext& c) {
  c.Set(input, Unbroadcast(c.grad(), c.input(input)));
}

TF_REGISTER_GRADIENT(Identity, PassGradient);
TF_REGISTER_GRADIENT(Range, NoGradient);
TF_REGISTER_GRADIENT(Squeeze, ReshapeGrad);
TF_REGISTER_GRADIENT(ReadVariableOp, PassGradient);
TF_REGISTER_GRADIENT(PreventGradient, [](GradientContext& c) {
  Throw(Code::kUnimplemented, Cause::kNoGradient,
        {"Gradient explicitly disabled. Reason: ", c.attr("message").AsString()});
});
TF_REGISTER_GRADIENT(StopGradient, NoGradient);
TF_REGISTER_GRADIENT(ZerosLike, NoGradient);
TF_REGISTER_GRADIENT(OnesLike, NoGradient);
TF_REGISTER_GRADIENT(Reshape, ReshapeGrad);
TF_REGISTER_GRADIENT(ExpandDims, ReshapeGrad);
TF_REGISTER_GRADIENT(Transpose, TransposeGrad);
TF_REGISTER_GRADIENT(BroadcastTo, BroadcastGrad<0>);
TF_REGISTER_GRADIENT(Fill, BroadcastGrad<1>);
TF_REGISTER_GRADIENT(Pack, PackGrad);
TF_REGISTER_GRADIENT(Unpack, UnpackGrad);
TF_REGISTER_GRADIENT(SelectV2, SelectGrad);

}  // namespace
}  // namespace tf

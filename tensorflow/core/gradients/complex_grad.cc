// Gradients of the ops between real and complex numbers. The gradient of a real loss by x + y * 1j
// is its derivative by x, plus 1j times its derivative by y.

#include "tensorflow/core/gradients/helpers.h"

namespace tf {
namespace {

Expr Part(const char* op, const Expr& z) { return Emit(op, {z}, {{"Tout", PartType(z.dtype())}}); }

// A number of the type of the op's input.
Expr Joined(GradientContext& c, const Expr& real, const Expr& imaginary) {
  return Emit("Complex", {real, imaginary}, {{"Tout", c.input().dtype()}});
}

Expr AsReal(GradientContext& c, const Expr& x) { return Joined(c, x, x.Scalar(0)); }

Expr AsImaginary(GradientContext& c, const Expr& x) { return Joined(c, x.Scalar(0), x); }

TF_REGISTER_GRADIENT(Complex, [](GradientContext& c) {
  if (c.needs(0)) c.Set(0, Unbroadcast(Part("Real", c.grad()), c.input(0)));
  if (c.needs(1)) c.Set(1, Unbroadcast(Part("Imag", c.grad()), c.input(1)));
});
TF_REGISTER_GRADIENT(Real, [](GradientContext& c) { c.Set(0, AsReal(c, c.grad())); });
TF_REGISTER_GRADIENT(Imag, [](GradientContext& c) { c.Set(0, AsImaginary(c, c.grad())); });
TF_REGISTER_GRADIENT(Conj, [](GradientContext& c) { c.Set(0, Emit("Conj", {c.grad()})); });
TF_REGISTER_GRADIENT(ComplexAbs, [](GradientContext& c) {
  const Expr z = c.input(), zero = z.Scalar(0);
  c.Set(0, Select(Emit("Equal", {z, zero}), zero, AsReal(c, c.grad()) * Emit("Sign", {z})));
});
TF_REGISTER_GRADIENT(Angle, [](GradientContext& c) {
  c.Set(0, AsImaginary(c, c.grad()) / Emit("Conj", {c.input()}));
});

}  // namespace
}  // namespace tf

// Gradients of Fourier transforms. Each is the other transform, with a scale.

#include "tensorflow/core/gradients/helpers.h"

namespace tf {
namespace {

// An int64 scalar.
Expr LastSize(const Expr& x) {
  const Expr sizes = ShapeOf(x);
  const Expr last = Emit("Size", {sizes}, {{"out_type", DType::kInt64}}) - sizes.Scalar(1);
  return Emit("GatherV2", {sizes, last, sizes.Scalar(0)});
}

// Appends zeros to the last axis, until it has that size.
Expr PadTo(const Expr& x, const Expr& size) {
  const Expr zero = size.Scalar(0), rank = CastLike(Emit("Rank", {x}), size);
  const Expr at = Emit(
      "Equal", {Emit("Range", {zero, rank + rank, size.Scalar(1)}), rank + rank - size.Scalar(1)});
  const Expr paddings = Select(at, size - LastSize(x), zero);
  return Emit("Pad", {x, Emit("Reshape", {paddings, size.Indices({-1, 2})})});
}

Expr LengthOf(const GradientContext& c) {
  return CastTo(Emit("Reshape", {c.input(1), c.input(1).Indices({})}), DType::kInt64);
}

void RealGrad(GradientContext& c) {
  const Expr length = LengthOf(c);
  const Expr back = Emit("IFFT", {PadTo(c.grad(), length)});
  const Expr real = Emit("Real", {back}, {{"Tout", c.input().dtype()}});
  c.Set(0, PadTo(real * CastLike(length, real), LastSize(c.input())));
}

void InverseRealGrad(GradientContext& c) {
  const Expr length = LengthOf(c), one = length.Scalar(1), zero = length.Scalar(0);
  const Expr spectrum = Emit("RFFT", {c.grad(), c.input(1)}, {{"Tcomplex", c.input().dtype()}});
  // A frequency counts twice, for its mirror image, unless it is that itself.
  const Expr bins = Emit("Range", {zero, LastSize(spectrum), one});
  const Expr is_single =
      Emit("LogicalOr", {Emit("Equal", {bins, zero}), Emit("Equal", {bins + bins, length})});
  const Expr weights =
      CastLike(Select(is_single, one, one + one), c.grad()) / CastLike(length, c.grad());
  c.Set(0, PadTo(spectrum * CastLike(weights, spectrum), LastSize(c.input())));
}

TF_REGISTER_GRADIENT(FFT, [](GradientContext& c) {
  c.Set(0, Emit("IFFT", {c.grad()}) * CastLike(LastSize(c.grad()), c.grad()));
});
TF_REGISTER_GRADIENT(IFFT, [](GradientContext& c) {
  c.Set(0, Emit("FFT", {c.grad()}) / CastLike(LastSize(c.grad()), c.grad()));
});
TF_REGISTER_GRADIENT(RFFT, RealGrad);
TF_REGISTER_GRADIENT(IRFFT, InverseRealGrad);

}  // namespace
}  // namespace tf

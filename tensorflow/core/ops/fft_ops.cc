// Discrete Fourier transforms along the last axis.

#include "tensorflow/core/ops/shape_fns.h"

namespace tf {
namespace {

void ComplexShape(ShapeContext& c) {
  Require(c.input(0).rank() != 0, "the input must have at least one axis");
  SameShape(c);
}

// A real signal of n samples has n / 2 + 1 frequencies that do not follow from others.
void RealShape(ShapeContext& c, bool is_inverse) {
  Require(PartType(c.attr("Tcomplex").AsType()) == c.attr("Treal").AsType(),
          "Treal and Tcomplex must have the same precision");
  Require(c.input(0).rank() != 0, "the input must have at least one axis");
  Merge(c.input(1), {1});
  const Shape given = c.ValueAsShape(1);
  if (!c.input(0).has_rank()) return;
  const int64_t samples = given.has_rank() ? given[0] : kUnknownDim;
  const int64_t bins = samples > 0 ? samples / 2 + 1 : samples;
  Ints dims = c.input(0).dims();
  const int64_t needed = is_inverse ? bins : samples;
  Require(dims.back() <= 0 || dims.back() >= needed, "the last axis must have at least ", needed,
          " elements, but has ", dims.back());
  dims.back() = is_inverse ? samples : bins;
  c.set_output(0, Shape(std::move(dims)));
}

#define COMPLEX_OP(name, summary)                                                  \
  TF_REGISTER_OP(name, .inputs = "input: Tcomplex", .outputs = "output: Tcomplex", \
                 .attrs = "Tcomplex: complex = complex64", .shape = ComplexShape, .doc = summary)

COMPLEX_OP(FFT, "Returns the Fourier transform along the last axis.");
COMPLEX_OP(IFFT, "Returns the inverse Fourier transform along the last axis.");

#define REAL_ATTRS "Treal: float32|float64 = float32; Tcomplex: complex = complex64"

TF_REGISTER_OP(
    RFFT, .inputs = "input: Treal; fft_length: int32", .outputs = "output: Tcomplex",
    .attrs = REAL_ATTRS, .shape = [](ShapeContext& c) { RealShape(c, false); },
    .doc = "Returns the first half of the Fourier transform of real signals.");
TF_REGISTER_OP(
    IRFFT, .inputs = "input: Tcomplex; fft_length: int32", .outputs = "output: Treal",
    .attrs = REAL_ATTRS, .shape = [](ShapeContext& c) { RealShape(c, true); },
    .doc = "Returns the real signals that have the given first halves of Fourier transforms.");

}  // namespace
}  // namespace tf

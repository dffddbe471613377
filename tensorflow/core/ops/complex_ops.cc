// Ops that make complex numbers from real ones, and take them apart.

#include "tensorflow/core/ops/shape_fns.h"

namespace tf {
namespace {

void RequireParts(DType whole, DType part) {
  Require(PartType(whole) == part, "the parts of a ", whole, " are ", PartType(whole), ", not ",
          part);
}

void JoinShape(ShapeContext& c) {
  RequireParts(c.attr("Tout").AsType(), c.input_type(0));
  BroadcastShape(c);
}

void PartShape(ShapeContext& c) {
  RequireParts(c.input_type(0), c.attr("Tout").AsType());
  SameShape(c);
}

TF_REGISTER_OP(Complex, .inputs = "real: T; imag: T", .outputs = "out: Tout",
               .attrs = "T: float32|float64 = float32; Tout: complex = complex64",
               .shape = JoinShape, .doc = "Returns real + imag * 1j, with broadcasting.");

#define PART_OP(name, input, output, summary)                                        \
  TF_REGISTER_OP(name, .inputs = input ": T", .outputs = output ": Tout",            \
                 .attrs = "T: complex = complex64; Tout: float32|float64 = float32", \
                 .shape = PartShape, .doc = "Returns " summary " of each complex number.")

PART_OP(Real, "input", "output", "the real part");
PART_OP(Imag, "input", "output", "the imaginary part");
PART_OP(Angle, "input", "output", "the angle");
PART_OP(ComplexAbs, "x", "y", "the absolute value");

TF_REGISTER_OP(Conj, .inputs = "input: T", .outputs = "output: T",
               .attrs = "T: complex = complex64", .shape = SameShape,
               .doc = "Negates the imaginary part of each complex number.");

}  // namespace
}  // namespace tf

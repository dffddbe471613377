// Makes complex numbers from real ones, and takes them apart.

#include "tensorflow/core/kernels/complex.h"

#include <complex>

#include "tensorflow/core/kernels/elementwise.h"

namespace tf {
namespace {

template <auto f>
Tensor Mapped(const Tensor& x, DType dtype) {
  const Tensor out(dtype, x.shape());
  ApplyUnary(x.dtype() == DType::kComplex64 ? ScalarUnary<std::complex<float>, f>
                                            : ScalarUnary<std::complex<double>, f>,
             x, out);
  return out;
}

template <auto f>
void Map(KernelContext& c) {
  c.set_output(0, Mapped<f>(c.input(0), c.output_spec(0).dtype));
}

constexpr auto kJoin = [](auto real, auto imaginary) { return std::complex(real, imaginary); };
constexpr auto kReal = [](auto z) { return z.real(); };
constexpr auto kImag = [](auto z) { return z.imag(); };
constexpr auto kSize = [](auto z) { return std::abs(z); };
constexpr auto kAngle = [](auto z) { return std::arg(z); };
constexpr auto kConj = [](auto z) { return std::conj(z); };
constexpr auto kSign = []<typename T>(T z) { return z == T() ? T() : z / std::abs(z); };
constexpr auto kIsNonzero = []<typename T>(T z) { return z != T(); };

TF_REGISTER_KERNEL(Complex, kCpu, FloatingBinary<kJoin>);
TF_REGISTER_KERNEL(Real, kCpu, Map<kReal>);
TF_REGISTER_KERNEL(Imag, kCpu, Map<kImag>);
TF_REGISTER_KERNEL(ComplexAbs, kCpu, Map<kSize>);
TF_REGISTER_KERNEL(Angle, kCpu, Map<kAngle>);
TF_REGISTER_KERNEL(Conj, kCpu, Map<kConj>);

}  // namespace

Tensor RealPart(const Tensor& x) { return Mapped<kReal>(x, PartType(x.dtype())); }

Tensor IsNonzero(const Tensor& x) { return Mapped<kIsNonzero>(x, DType::kBool); }

void ComplexSign(KernelContext& c) { Map<kSign>(c); }

}  // namespace tf

// Arithmetic on complex numbers, one element at a time.

#include <complex>

#include "tensorflow/core/kernels/loops.h"
#include "tensorflow/core/platform/error.h"

namespace tf {
namespace {

template <typename T>
struct Complex {
  static T Neg(T x) { return -x; }
  static T Square(T x) { return x * x; }
  static T Sqrt(T x) { return std::sqrt(x); }
  static T Reciprocal(T x) { return T(1) / x; }
  static T Exp(T x) { return std::exp(x); }
  static T Log(T x) { return std::log(x); }
  static T Add(T x, T y) { return x + y; }
  static T Sub(T x, T y) { return x - y; }
  static T Mul(T x, T y) { return x * y; }
  static T Div(T x, T y) { return x / y; }
  static bool Equal(T x, T y) { return x == y; }
  static bool NotEqual(T x, T y) { return x != y; }
};

template <typename... Arguments>
void Refuse(Arguments...) {
  Fail(Code::kUnimplemented, "this is not supported for complex numbers");
}

template <typename T>
constexpr Loops MakeLoops() {
  using C = Complex<T>;
  Loops loops{};
  loops.neg = ScalarUnary<T, C::Neg>;
  loops.square = ScalarUnary<T, C::Square>;
  loops.sqrt = ScalarUnary<T, C::Sqrt>;
  loops.reciprocal = ScalarUnary<T, C::Reciprocal>;
  loops.exp = ScalarUnary<T, C::Exp>;
  loops.log = ScalarUnary<T, C::Log>;
  loops.add = ScalarBinary<T, C::Add>;
  loops.sub = ScalarBinary<T, C::Sub>;
  loops.mul = ScalarBinary<T, C::Mul>;
  loops.div = ScalarBinary<T, C::Div>;
  loops.equal = ScalarBinary<T, C::Equal>;
  loops.not_equal = ScalarBinary<T, C::NotEqual>;
  loops.fold_add = ScalarFold<T, C::Add>;
  // An op that updates a variable learns the type only when it runs, and may ask for these.
  loops.max = loops.min = Refuse;
  return loops;
}

template <typename Part>
constexpr Loops kLoops = MakeLoops<std::complex<Part>>();

}  // namespace

const Loops& ComplexLoops(DType dtype) {
  return dtype == DType::kComplex64 ? kLoops<float> : kLoops<double>;
}

}  // namespace tf

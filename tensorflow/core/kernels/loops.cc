#include "tensorflow/core/kernels/loops.h"

#include <type_traits>

namespace tf {
namespace {

// Arithmetic goes through the unsigned type, so that overflow wraps and is not undefined.
template <typename T, typename U = std::make_unsigned_t<T>>
struct Integer {
  static T Neg(T x) { return -U(x); }
  static T Abs(T x) { return x < 0 ? Neg(x) : x; }
  static T Square(T x) { return Mul(x, x); }
  static T Relu(T x) { return Max(x, 0); }
  static T ReluGrad(T g, T x) { return x > 0 ? g : 0; }
  static T Add(T x, T y) { return U(x) + U(y); }
  static T Sub(T x, T y) { return U(x) - U(y); }
  static T Mul(T x, T y) { return U(x) * U(y); }
  static T Max(T x, T y) { return x < y ? y : x; }
  static T Min(T x, T y) { return y < x ? y : x; }
  static T SquaredDifference(T x, T y) { return Square(Sub(x, y)); }
  static bool Equal(T x, T y) { return x == y; }
  static bool NotEqual(T x, T y) { return x != y; }
  static bool Less(T x, T y) { return x < y; }
  static bool LessEqual(T x, T y) { return x <= y; }
};

template <typename T>
constexpr Loops IntegerLoops() {
  using I = Integer<T>;
  Loops loops{};
  loops.neg = ScalarUnary<T, I::Neg>;
  loops.abs = ScalarUnary<T, I::Abs>;
  loops.square = ScalarUnary<T, I::Square>;
  loops.relu = ScalarUnary<T, I::Relu>;
  loops.relu_grad = ScalarBinary<T, I::ReluGrad>;
  loops.add = ScalarBinary<T, I::Add>;
  loops.sub = ScalarBinary<T, I::Sub>;
  loops.mul = ScalarBinary<T, I::Mul>;
  loops.max = ScalarBinary<T, I::Max>;
  loops.min = ScalarBinary<T, I::Min>;
  loops.squared_difference = ScalarBinary<T, I::SquaredDifference>;
  loops.equal = ScalarBinary<T, I::Equal>;
  loops.not_equal = ScalarBinary<T, I::NotEqual>;
  loops.less = ScalarBinary<T, I::Less>;
  loops.less_equal = ScalarBinary<T, I::LessEqual>;
  loops.fold_add = ScalarFold<T, I::Add>;
  loops.fold_mul = ScalarFold<T, I::Mul>;
  loops.fold_max = ScalarFold<T, I::Max>;
  loops.fold_min = ScalarFold<T, I::Min>;
  return loops;
}

template <typename T>
constexpr Loops kIntegerLoops = IntegerLoops<T>();

}  // namespace

const Loops& LoopsFor(DType dtype) {
  if (dtype == DType::kFloat32) return Float32Loops();
  if (dtype == DType::kFloat64) return Float64Loops();
  if (IsComplex(dtype)) return ComplexLoops(dtype);
  return *VisitInteger(dtype, []<typename T>(T) { return &kIntegerLoops<T>; });
}

}  // namespace tf
